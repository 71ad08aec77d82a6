"""Typing new ideas for a tested channel, and reading their ranking."""

import streamlit as st

from sip_bench.api import youtube
from sip_bench.api.background import Task
from sip_bench.core.errors import InputError
from sip_bench.core.records import Suite
from sip_bench.core.text import fingerprint
from sip_bench.llm.providers import default_model
from sip_bench.reports.cells import number
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import once, tasks, typed, url
from sip_bench.ui.channels.form import choose_model
from sip_bench.ui.document import download_buttons
from sip_bench.ui.improve.paying import choose_cap
from sip_bench.ui.notices import note, problem, warning
from sip_bench.youtube.rating import formats, rater
from sip_bench.youtube.rating.plan import MOST_IDEAS, RatingPlan, plan_rating
from sip_bench.youtube.rating.records import RatedIdea, Rating
from sip_bench.youtube.sources.videos import Channel

_VERDICTS = {
    "go": ":green[:material/thumb_up: Go]",
    "revise": ":orange[:material/edit: Revise]",
    "skip": ":red[:material/thumb_down: Skip]",
    None: ":gray[:material/remove: Not rated]",
}


def show_rating_form(ws: Workspace, report: Report) -> None:
    suite = report.results.suite
    if not (channels := _channels(ws, suite.id)):
        note(
            'This suite did not keep its channel. Press "Test another channel", and test it again.'
        )
        return
    channel = channels[0]
    if len(channels) > 1:
        places = range(len(channels))
        bound = url.bound("channel", 0, places)
        channel = channels[
            st.selectbox("Channel", places, format_func=lambda n: channels[n].title, **bound)
        ]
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
        _show_rating(rating)


def _offer(
    ws: Workspace, suite: Suite, channel: Channel, ideas: list[str], model: str | None
) -> None:
    def plan(ideas: list[str]) -> RatingPlan:
        return plan_rating(ws, channel, ideas, model=model, tiers=suite.recipe["tiers"])

    cap = choose_cap(f"rate for {suite.id}") if model else None

    def work(task: Task) -> Rating:
        return rater.rate(
            ws, plan(ideas), task.progress, task.leave, max_cost=cap, suite_id=suite.id
        )

    if model:
        # For the most ideas, since the button can be pressed straight after typing.
        try:
            largest = plan([str(n) for n in range(MOST_IDEAS)])
        except InputError as error:
            problem(str(error))
        else:
            st.text(
                f"{largest.estimate} That is for {MOST_IDEAS} ideas and a track record of "
                f"{len(largest.track)} videos. Later ratings reuse that record's calls."
            )
    key = fingerprint("rating", suite.id, channel.title, ideas, model)
    once.button("Rate ideas", tasks.starter(key, work), type="primary", icon=":material/star:")


def _show_rating(rating: Rating) -> None:
    with st.container(border=True):
        st.text(rating.headline)
        st.text(rating.record_in_words)
    if rating.warning:
        warning(rating.warning)
    with st.container(horizontal=True):
        download_buttons(f"ideas-{rating.id}", lambda: formats.document(rating))
    for rank, idea in enumerate(rating.ideas, 1):
        _show_idea(rank, idea)
    st.text("\n".join(f"• {line}" for line in [formats.PERCENTILE, *rating.caveats]))


def _show_idea(rank: int, idea: RatedIdea) -> None:
    with st.container(border=True, horizontal=True):
        with st.container(width=150, gap=None):
            st.metric("Predicted percentile", number(idea.predicted_percentile, ".0f"))
            st.markdown(_VERDICTS[idea.verdict])
        with st.container(width="stretch"):
            st.text(f"{rank}. {idea.idea}")
            for heading, lines in formats.details(idea).items():
                with st.container(gap=None):
                    st.caption(heading)
                    st.text("\n".join(f"• {line}" for line in lines))


@st.cache_resource(max_entries=4, show_spinner=False)
def _channels(_ws: Workspace, suite_id: str) -> list[Channel]:
    return youtube.kept_channels(_ws, suite_id)
