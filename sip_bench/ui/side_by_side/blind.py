"""Choosing the best answer before any name, speed or cost is sent to the browser."""

from functools import partial
from string import ascii_uppercase

import streamlit as st

from sip_bench.api.side_by_side import SideBySide
from sip_bench.core.text import count
from sip_bench.review import ballots, contests
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import notices, once
from sip_bench.ui.review.voter import ask_voter, voter
from sip_bench.ui.side_by_side.cards import cards
from sip_bench.ui.transcript import show_tool_calls


def names_hidden(ws: Workspace, found: SideBySide) -> bool:
    """Names are hidden from each voter, so a colleague who gets the link chooses blind too."""
    if not (found.blind and len(found.good_answers) > 1) or st.session_state.get(_peeked(found)):
        return False
    return not ballots.cast_by(ws, contests.of_side_by_side(ws, found.id), voter())


def ask_for_choice(ws: Workspace, found: SideBySide) -> None:
    contest = contests.of_side_by_side(ws, found.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Which answer is best?", anchor=False)
        name = ask_voter(ws)
    answers = ballots.line_up(contest)
    acted = {contests.contender(answer.model): answer.transcript for answer in found.good_answers}
    for place, (card, model) in enumerate(zip(cards(len(answers)), answers, strict=True)):
        with card:
            st.markdown(f"**Answer {_letter(place)}**")
            show_tool_calls(acted[model])
            st.text(answers[model])
            choose = partial(ballots.choose_best, ws, contest, name, model)
            once.button(f"Choose {_letter(place)}", choose)
    if failed := len(found.answers) - len(answers):
        notices.warning(f"{count(failed, 'model')} gave no answer. You will see why afterwards.")
    with st.container(horizontal=True):
        once.button("They are equally good", partial(ballots.call_even, ws, contest, name, "tie"))
        once.button("They are all bad", partial(ballots.call_even, ws, contest, name, "both bad"))
        peek = partial(st.session_state.update, {_peeked(found): True})
        st.button("Just show the names", type="tertiary", on_click=peek)


def show_choice(ws: Workspace, found: SideBySide) -> None:
    """Say which model was behind each letter."""
    if not (found.blind and len(found.good_answers) > 1):
        return
    contest = contests.of_side_by_side(ws, found.id)
    best = ballots.favourite(ballots.cast_by(ws, contest, voter()))
    lines = (
        f"Answer {_letter(place)} was {model}{', your choice' if model == best else ''}."
        for place, model in enumerate(ballots.line_up(contest))
    )
    notices.note("\n".join(lines))


def _peeked(found: SideBySide) -> str:
    return f"peeked at {found.id}"


def _letter(place: int) -> str:
    again, index = divmod(place, len(ascii_uppercase))
    return ascii_uppercase[index] * (again + 1)
