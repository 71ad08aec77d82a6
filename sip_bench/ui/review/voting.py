"""The ballot. Until the last vote is in, nothing here names a contender."""

from collections import Counter
from functools import partial

import streamlit as st

from sip_bench.core.records.votes import Vote
from sip_bench.core.text import count
from sip_bench.review import ballots
from sip_bench.review.ballots import Ballot, Choice, next_message
from sip_bench.review.contests import Contest
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import browser, notices, once, url
from sip_bench.ui.review.ranking import show_peoples_ranking

_CHOICES: dict[Choice, tuple[str, str]] = {
    "left": ("Left is better", "1"),
    "right": ("Right is better", "2"),
    "tie": ("Tie", "T"),
    "both bad": ("Both bad", "B"),
}


def show_voting(ws: Workspace, contest: Contest, voter: str) -> None:
    cast = ballots.cast_by(ws, contest, voter)
    ballot = ballots.next_ballot(contest, voter, cast, seed=browser.identity())
    if ballot is None:
        notices.success(_tally(contest, cast))
        with st.container(horizontal=True):
            if not contest.between_runs and (following := next_message(ws, voter)):
                place = url.view("review", side_by_side=following.id)
                url.button("Next message", place, type="primary", shortcut="N")
            _offer_undo(ws, contest, voter, cast)
        show_peoples_ranking(ws, contest)
        return
    total = len(contest.pairs)
    st.progress(min(1.0, len(cast) / total), f"Pair {len(cast) + 1:,} of {total:,}")
    with st.chat_message("user", avatar=":material/person:"):
        st.text(ballot.pair.question)
    # Above the answers, so that the buttons stay in one place however long those are.
    with st.container(horizontal=True):
        _offer_choices(ws, ballot)
        _offer_undo(ws, contest, voter, cast)
    sides = {"Left": ballot.left, "Right": ballot.right}
    for column, (side, answer) in zip(st.columns(2, border=True), sides.items(), strict=True):
        column.markdown(f"**{side}**")
        column.text(answer)
    if ballot.pair.prompt:
        with st.expander("What both models were told"):
            st.code(ballot.pair.prompt, language=None, wrap_lines=True)
    st.caption(
        "Sides are shuffled. Names appear after the last pair, or when you open the ranking: "
        "you can stop whenever you like."
    )


def _offer_choices(ws: Workspace, ballot: Ballot) -> None:
    for choice, (label, shortcut) in _CHOICES.items():
        # The key is the ballot's own, so that a late click cannot land on the next pair.
        vote = partial(ballots.cast, ws, ballot, choice)
        once.button(label, vote, key=f"{choice} {ballot.token}", shortcut=shortcut)


def _offer_undo(ws: Workspace, contest: Contest, voter: str, cast: list[Vote]) -> None:
    undo = partial(ballots.undo, ws, contest, voter)
    once.button("Undo", undo, type="tertiary", shortcut="U", disabled=not cast)


def _tally(contest: Contest, cast: list[Vote]) -> str:
    wins = Counter(vote.preferred for vote in cast)
    ranked = sorted(contest.titles, key=lambda contender: -wins[contender])
    lines = [f"{contest.titles[each]}: preferred {count(wins[each], 'time')}" for each in ranked]
    even = [f"Ties and both bad: {wins[None]:,}"] if wins[None] else []
    return "\n".join(["You have voted on every pair.", *lines, *even])
