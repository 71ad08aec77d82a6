"""The form that starts a quick test."""

from collections.abc import Callable

import streamlit as st

from sip_bench.api import youtube
from sip_bench.api.background import Task
from sip_bench.core.errors import InputError
from sip_bench.core.records import Run
from sip_bench.core.text import fingerprint
from sip_bench.llm.providers import default_model
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, names, once, paging, tasks, typed, url
from sip_bench.ui.improve import paying
from sip_bench.ui.notices import note
from sip_bench.ui.uploads import UNREAD, keep_file, read_upload
from sip_bench.youtube.quick_test import expected_cases, forecast, quick_test, suggested_size
from sip_bench.youtube.records import Tiers
from sip_bench.youtube.sources.channel_files import read_channels
from sip_bench.youtube.sources.sample import sample_channel
from sip_bench.youtube.sources.videos import Channel

_FORM = "quick test"
_MOST_PER_TIER = 500


def show_form(ws: Workspace) -> None:
    form, clear = typed.edition(_FORM), typed.clearer(_FORM)
    address, file = st.container(), st.container()
    with file:
        label = "A file of its videos: a YouTube Studio export, CSV, Excel or JSON"
        upload = keep_file(label, f"file of {form}")
    with address:
        pasted = "" if upload else _paste(ws, form)
    read = read_upload(upload, read_channels) if upload else None
    channels = read.channels if read else []
    own: list[str | Channel] = [*filter(None, [pasted]), *channels]
    tiers = _tiers(channels)
    model = choose_model(ws, "quick test", default_model(ws.settings), paid_at_first=True)
    suggested = suggested_size(own, model, tiers)
    row = st.container(horizontal=True)
    per_tier = row.number_input(
        "Cases per tier",
        1,
        _MOST_PER_TIER,
        None,
        placeholder=str(suggested),
        help="This many hits, and as many flops, are tested on. A small channel gives fewer.",
        width=200,
        **typed.kept("quick test size"),
    )
    with row:
        cap = paying.choose_cap(_FORM) if model else None
    st.text(forecast(ws.settings, model, expected_cases(own, per_tier or suggested, tiers)))

    def start(
        sources: Callable[[], list[str | Channel]], tiers: Tiers, *which: object
    ) -> once.Action:
        def work(task: Task) -> Run:
            chosen = sources()
            recipe = youtube.quick_recipe(chosen, model, tiers, per_tier)
            run = quick_test(ws, chosen, recipe, task.progress, task.stop_event, cap)
            clear()
            return run

        return tasks.starter(fingerprint("quick test", *which, model, tiers, per_tier), work)

    def own_sources() -> list[str | Channel]:
        if upload and not read:
            raise InputError(UNREAD)
        if not own:
            raise InputError("Paste a channel or drop a file first, or try the sample channel.")
        return own

    with st.container(horizontal=True):
        once.button(
            "Run quick test",
            start(own_sources, tiers, pasted, upload and upload.file_id),
            type="primary",
            icon=":material/play_arrow:",
        )
        once.button(
            "Try the invented sample channel",
            start(lambda: [sample_channel()], "relative"),
            icon=":material/science:",
        )


def _paste(ws: Workspace, form: str) -> str:
    """The box gives way to a file, so that two channels are never pooled by accident."""
    pasted: str = st.text_input(
        "YouTube channel",
        placeholder="https://www.youtube.com/@handle",
        **typed.kept(f"channel of {form}"),
    )
    if not ws.settings.get("YOUTUBE_API_KEY"):
        st.caption("A pasted channel needs a YouTube key, from Settings. A file needs none.")
    return pasted.strip()


def choose_model(ws: Workspace, form: str, usual: str | None, *, paid_at_first: bool) -> str | None:
    """Give the model's name, or None for the free title baseline."""
    if usual is None:
        st.caption(
            "With no model key, the free title baseline does the predicting. "
            "Add a key under Settings to use the idea agent."
        )
        return None
    label = "Use the idea agent, which calls a model; else the free title baseline"
    if not st.toggle(label, paid_at_first, **typed.kept(f"{form} agent")):
        return None
    return paying.choose_model(ws, "Model", usual, form)


def list_earlier_tests(ws: Workspace) -> None:
    if not (earlier := youtube.quick_tests(ws)):
        return
    st.subheader("Earlier tests", anchor=False)
    st.caption("Open one to read its answer again, or to rate new ideas for its channel.")
    titles = names.of_suites(ws)

    def row(run: Run) -> list[str]:
        link = markup.link(titles[run.suite_id], url.view("quick_test", run=run.id))
        return [link, run.label, markup.when(run.created_at)]

    paging.show_table("Earlier tests", ["Channel", "Predictor", "Started"], earlier, row)


def _tiers(channels: list[Channel]) -> Tiers:
    undated = [channel for channel in channels if not channel.dated]
    if not undated:
        return "relative"
    note(
        f"{undated[0].title} has no upload dates. If the file has them, pick their column under "
        '"Choose the columns". Else its videos can be ranked by plain views, taken as listed from '
        "newest to oldest. Plain views also reflect a video's age."
    )
    return (
        "raw" if st.checkbox("Rank by plain views", **typed.kept("quick test raw")) else "relative"
    )
