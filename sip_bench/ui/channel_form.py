"""The form that makes a suite from channels."""

import streamlit as st

from sip_bench.api import suites
from sip_bench.api.background import Task
from sip_bench.core.errors import InputError
from sip_bench.core.records import Suite
from sip_bench.core.text import fingerprint
from sip_bench.llm.providers import default_model
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import once, tasks, typed, url
from sip_bench.ui.improve.paying import choose_cap, choose_model
from sip_bench.ui.new_suite import NEW, choose_name
from sip_bench.ui.notices import note, problems_shown
from sip_bench.ui.uploads import UNREAD, keep_files, read_upload
from sip_bench.youtube.records import Recipe
from sip_bench.youtube.sources.channel_files import read_channels
from sip_bench.youtube.sources.sample import sample_channel
from sip_bench.youtube.sources.videos import Channel
from sip_bench.youtube.suites.builder import build_suite, estimate_setup

_TIERS = {"relative": "Views against nearby uploads", "raw": "Plain views (raw)"}


def from_channels(ws: Workspace) -> None:
    st.caption("A channel's real hits and flops become cases: can an agent tell them apart?")
    start, channels = _starting_point(ws)
    form = f"{typed.edition(NEW)} {url.read('name', '')}"
    pasted = st.text_area(
        "YouTube channels",
        "\n".join(channels),
        placeholder="@handle, a channel's address or a link to a video; one to a line",
        height=80,
        **typed.kept(f"channels of {form}"),
    ).replace(",", " ")
    if not ws.settings.get("YOUTUBE_API_KEY"):
        st.caption("A pasted channel needs a YouTube key, from Settings. Files need no key.")
    uploads = keep_files(
        "Channel files: a YouTube Studio export, a spreadsheet, API replies or yt-dlp's output",
        f"channel files of {form}",
    )
    files = [read_upload(upload, read_channels) for upload in uploads]
    sources: list[str | Channel] = [*pasted.split()]
    sources += [channel for file in files if file for channel in file.channels]
    if st.checkbox("Use the sample channel, which is invented", **typed.kept(f"sample of {form}")):
        sources.append(sample_channel())
    recipe = _recipe(ws, start)
    cap = choose_cap("make a suite") if recipe.model else None
    with problems_shown():
        cases = 2 * recipe.cases_per_tier * max(1, len(sources))
        st.text(str(estimate_setup(ws.settings, recipe.model, cases)))
    first = sources[0] if sources else ""
    to = choose_name(ws, first if isinstance(first, str) else first.title)
    clear = typed.clearer(NEW)

    def work(task: Task) -> Suite:
        if not (sources and all(files)):
            raise InputError("Paste a channel or drop a file first." if all(files) else UNREAD)
        suite = build_suite(ws, to, sources, recipe, task.progress, task.stop_event, cap)
        clear()
        return suite

    key = fingerprint("setup", to, recipe, pasted, [upload.file_id for upload in uploads])
    once.button("Create suite", tasks.starter(key, work), key="channel suite", type="primary")


def _starting_point(ws: Workspace) -> tuple[Recipe, list[str]]:
    """A suite that is to grow gives its own recipe and its channels on YouTube."""
    suite = suites.named(ws, url.read("name", ""))
    if suite is None or "channels" not in suite.recipe:
        return Recipe(cases_per_tier=15, model=default_model(ws.settings)), []
    made_from = suite.recipe["channels"]
    titles = ", ".join(channel["title"] for channel in made_from)
    note(f'This makes "{suite.name}" again with more cases. It was made from {titles}.')
    ids = [channel["youtube_id"] for channel in made_from if channel["youtube_id"]]
    return Recipe(**suite.recipe).grown(suite.case_count, url.read("more", 0)), ids


def _recipe(ws: Workspace, start: Recipe) -> Recipe:
    left, middle, right = st.columns([2, 3, 2])
    of = url.read("name", "")
    per_tier = left.number_input(
        "Cases per tier",
        min_value=1,
        value=start.cases_per_tier,
        help="This many hits and as many flops from each channel. More cases show smaller changes.",
        **typed.kept(f"suite size {of}"),
    )
    tiers = middle.selectbox(
        "Rank videos by",
        _TIERS,
        [*_TIERS].index(start.tiers),
        format_func=_TIERS.__getitem__,
        help="Plain views mostly reflect a video's age. Use them only for a file with no dates.",
        **typed.kept(f"suite tiers {of}"),
    )
    seed = right.number_input(
        "Seed",
        value=start.seed,
        help="Another seed picks other videos.",
        **typed.kept(f"suite seed {of}"),
    )
    model, transcripts = None, False
    if not (default := default_model(ws.settings)):
        st.caption("With no model key, each idea is the video's title and description, for free.")
    elif st.checkbox(
        "Have a model write each video's pitch and rate its comments",
        value=start.model is not None,
        **typed.kept(f"suite pitches {of}"),
    ):
        model = choose_model(ws, "Model", start.model or default, "make a suite")
        transcripts = st.checkbox(
            "Fetch transcripts",
            value=start.transcripts,
            help="This reads YouTube's pages, which its terms forbid.",
            **typed.kept(f"suite transcripts {of}"),
        )
    chosen = {"cases_per_tier": per_tier, "tiers": tiers, "seed": seed, "model": model}
    return start.model_copy(update=chosen | {"transcripts": transcripts, "sources": None})
