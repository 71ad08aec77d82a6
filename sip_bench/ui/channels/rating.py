"""Typing new ideas for a tested channel, and reading their ranking."""

import streamlit as st

from sip_bench.api import youtube
from sip_bench.api.background import Task
from sip_bench.core.document import Lead
from sip_bench.core.records import Suite
from sip_bench.core.text import fingerprint
from sip_bench.llm.providers import default_model
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import once, tasks, typed, url
from sip_bench.ui.channels.form import choose_model
from sip_bench.ui.document import download_buttons, show_blocks
from sip_bench.ui.improve.paying import choose_cap
from sip_bench.ui.notices import note, problems_shown
from sip_bench.youtube.rating import formats, rater
from sip_bench.youtube.rating.plan import MOST_IDEAS, RatingPlan, plan_rating
from sip_bench.youtube.rating.records import Rating
from sip_bench.youtube.sources.videos import Channel


def show_rating_form(ws: Workspace, report: Report) -> None:
    suite = report.results.suite
    if not (channels := _channels(ws, suite.id)):
        note(
            'This suite did not keep its channel. Press "Test another channel", and test it again.'
        )
        return
    titles = dict(enumerate(each.title for each in channels))
    channel = channels[url.select("Channel", "channel", titles, 0) if channels[1:] else 0]
    ideas = st.text_area(
        f"Working titles, one to a line, up to {MOST_IDEAS}",
        height=140,
        **typed.kept(f"ideas {suite.id}"),
    ).splitlines()
    tested = report.run.variant.model
    usual = tested or default_model(ws.settings)
    model = choose_model(ws, f"rating {suite.id}", usual, paid_at_first=tested is not None)
    _offer(ws, suite, channel, ideas, model)
    if rated := tasks.outcome():
        url.go(url.here(rating=rated.id, task=None))
    if rating := youtube.kept_rating(ws, suite.id, url.read("rating", "")):
        document = formats.document(rating)
        show_blocks(Lead(document.title), *document.blocks)
        with st.container(horizontal=True):
            download_buttons(f"ideas-{rating.id}", lambda: document)


def _offer(
    ws: Workspace, suite: Suite, channel: Channel, ideas: list[str], model: str | None
) -> None:
    def plan(ideas: list[str]) -> RatingPlan:
        return plan_rating(ws, channel, ideas, model=model, tiers=suite.recipe["tiers"])

    cap = choose_cap(f"rate for {suite.id}") if model else None

    def work(task: Task) -> Rating:
        return rater.rate(
            ws, plan(ideas), task.progress, task.stop_event, max_cost=cap, suite_id=suite.id
        )

    if model:
        # For the most ideas, since the button can be pressed straight after typing.
        with problems_shown():
            largest = plan([str(n) for n in range(MOST_IDEAS)])
            st.text(
                f"{largest.estimate} That is for {MOST_IDEAS} ideas and a track record of "
                f"{len(largest.track)} videos. Later ratings reuse that record's calls."
            )
    key = fingerprint("rating", suite.id, channel.title, ideas, model)
    once.button("Rate ideas", tasks.starter(key, work), type="primary", icon=":material/star:")


@st.cache_resource(max_entries=4, show_spinner=False)
def _channels(_ws: Workspace, suite_id: str) -> list[Channel]:
    return youtube.kept_channels(_ws, suite_id)
