"""One side-by-side: its answers as they arrive, then its figures and downloads."""

from functools import partial

import streamlit as st

from sip_bench.api import side_by_side
from sip_bench.api.side_by_side import ModelAnswer, SideBySide
from sip_bench.core.durations import wait
from sip_bench.core.money import dollars
from sip_bench.prompts import templates
from sip_bench.runs.workspace import Workspace
from sip_bench.side_by_side import exports
from sip_bench.side_by_side.context import is_used_by
from sip_bench.ui import markup, notices, once, url
from sip_bench.ui.document import download_buttons
from sip_bench.ui.side_by_side.blind import ask_for_choice, names_hidden, show_choice
from sip_bench.ui.side_by_side.cards import cards
from sip_bench.ui.side_by_side.measures import show_measures
from sip_bench.ui.transcript import show_tool_calls

_UNDER_WAY = {
    "waiting": "Waiting…",
    "retrying": "The provider is busy; trying again…",
    "thinking": "Thinking…",
    "writing": "Writing…",
}


def show_result(ws: Workspace, side_by_side_id: str) -> None:
    url.link("New message", url.view("side_by_side"), ":material/arrow_back:")
    found = side_by_side.find(ws, side_by_side_id)
    with st.chat_message("user", avatar=":material/person:"):
        st.text(found.message)
    if found.context.source == "sample" and is_used_by(found.prompt):
        notices.note(found.context.note)
    if not found.ended:
        _watch(ws, found.id)
    elif names_hidden(ws, found):
        ask_for_choice(ws, found)
    else:
        _show_ended(ws, found)


@st.fragment(run_every=0.3)
def _watch(ws: Workspace, side_by_side_id: str) -> None:
    with notices.problems_shown():
        found = side_by_side.find(ws, side_by_side_id)
        if found.ended:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Stop", icon=":material/stop:", on_click=side_by_side.stop, args=[ws, found.id]
            )
            st.caption("This goes on if you close the tab.")
        if found.blind:
            notices.note("The answers appear together, since speed would give a model away.")
        else:
            _show_answers(found)


def _show_ended(ws: Workspace, found: SideBySide) -> None:
    show_choice(ws, found)
    (notices.success if found.good_answers else notices.problem)(exports.summary(found))
    _show_answers(found)
    if len(found.good_answers) > 1:
        ballot = url.view("review", side_by_side=found.id)
        url.button("Vote blind", ballot, icon=":material/how_to_vote:")
    show_measures(found)
    with st.expander("The prompt as it was sent", icon=":material/visibility:"):
        user = found.context.note if is_used_by(found.prompt) else ""
        st.text(f"Prompt: {found.prompt.name}. Temperature: {found.temperature:g}. {user}")
        st.code(templates.transcript(found.messages), language=None, wrap_lines=True)
    _offer_downloads(ws, found)


def _show_answers(found: SideBySide) -> None:
    for card, answer in zip(cards(len(found.answers)), found.answers, strict=True):
        with card:
            markup.show(markup.tag("span.title", answer.model))
            _show_state(answer)
            show_tool_calls(answer.transcript)
            for text in filter(None, [answer.error, answer.response]):
                st.text(text)
            for note in answer.notes:
                notices.warning(note)


def _show_state(answer: ModelAnswer) -> None:
    if answer.status == "error":
        st.badge("ERROR", icon=":material/error:", color="red")
    elif answer.status == "ok":
        cost = "cost unknown" if answer.cost_usd is None else dollars(answer.cost_usd)
        st.caption(f"{wait(answer.latency_ms)} · {cost}".replace("$", r"\$"))
    else:
        st.caption(_UNDER_WAY[answer.status])


def _offer_downloads(ws: Workspace, found: SideBySide) -> None:
    with_context = found.context.source == "database" and st.checkbox(
        "Put this user's context in the downloads",
        help="It is a real person's data. Even without it, the answers may quote it.",
    )
    with st.container(horizontal=True):
        document = partial(exports.document, found, with_context=with_context)
        download_buttons(f"side-by-side-{found.id}", document)
        question = "Its message, context, answers, calls and votes go with it, for good."
        delete = partial(_delete, ws, found)
        once.confirmed(
            "Delete", question, "Delete this side-by-side", delete, icon=":material/delete:"
        )


def _delete(ws: Workspace, found: SideBySide) -> url.View:
    side_by_side.delete(ws, found.id)
    return url.view("side_by_side")
