"""Blind voting. Nothing that a voter is shown here tells who wrote an answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sip_bench.core.records.votes import Vote, Winner
from sip_bench.core.text import fingerprint
from sip_bench.llm.providers import Model
from sip_bench.review.contests import Contest, Pair, of_all_side_by_sides
from sip_bench.runs.workspace import Workspace
from sip_bench.store import votes

Choice = Literal["left", "right", "tie", "both bad"]

HIDDEN = "[name hidden]"
# What models call themselves and their makers.
_BRANDS = (
    *("Anthropic", "ChatGPT", "Claude", "DeepMind", "DeepSeek", "Gemini", "Gemma", "GPT", "Grok"),
    *("Llama", "Mistral", "OpenAI", "Qwen", "SmolLM", "xAI"),
)


@dataclass(frozen=True, kw_only=True)
class Ballot:
    pair: Pair
    voter: str
    token: str
    """The ballot's name in the browser, which says nothing about it."""
    swapped: bool
    left: str
    right: str

    def vote(self, choice: Choice) -> Vote:
        winner: Winner
        if choice == "left" or choice == "right":
            winner = "first" if (choice == "left") != self.swapped else "second"
        else:
            winner = choice
        return Vote(**dict(self.pair.match), voter=self.voter, winner=winner)


def cast_by(ws: Workspace, contest: Contest, voter: str) -> list[Vote]:
    return [vote for vote in votes.of_contest(ws.db, contest.id) if vote.voter == voter]


def cast(ws: Workspace, ballot: Ballot, choice: Choice) -> None:
    votes.add(ws.db, [ballot.vote(choice)])


def undo(ws: Workspace, contest: Contest, voter: str) -> None:
    votes.undo(ws.db, contest.id, voter)


def count_votes(ws: Workspace, voter: str) -> int:
    return votes.count_by(ws.db, voter)


def claim_votes(ws: Workspace, nameless: str, voter: str) -> None:
    votes.rename_voter(ws.db, nameless, voter)


def next_message(ws: Workspace, voter: str) -> Contest | None:
    """Return the newest side-by-side that still has a pair for this voter."""
    done = {vote.key for vote in votes.of_contest(ws.db, None) if vote.voter == voter}
    waiting = (c for c in of_all_side_by_sides(ws) if any(p.match.key not in done for p in c.pairs))
    return next(waiting, None)


def next_ballot(
    contest: Contest, voter: str, cast_so_far: list[Vote], seed: str = ""
) -> Ballot | None:
    """Order and sides are random, but fixed for a seed or else a voter: undo brings one back."""
    done = {vote.key for vote in cast_so_far}
    waiting = {
        fingerprint(contest.salt, seed or voter, pair.match.key): pair
        for pair in contest.pairs
        if pair.match.key not in done
    }
    if not waiting:
        return None
    lot = min(waiting)
    pair, swapped = waiting[lot], int(lot[-1], 16) % 2 == 1
    sides = [unsigned(contest, pair, text) for text in (pair.first_answer, pair.second_answer)]
    left, right = reversed(sides) if swapped else sides
    return Ballot(pair=pair, voter=voter, token=lot[:16], swapped=swapped, left=left, right=right)


def line_up(contest: Contest) -> dict[str, str]:
    """Return a side-by-side's answers by contender, in random order and with no names in them."""
    answers = {}
    for pair in contest.pairs:
        answers[pair.match.first] = unsigned(contest, pair, pair.first_answer)
        answers[pair.match.second] = unsigned(contest, pair, pair.second_answer)
    return dict(sorted(answers.items(), key=lambda item: fingerprint(contest.salt, item[0])))


def choose_best(ws: Workspace, contest: Contest, voter: str, best: str) -> None:
    """Cast one vote against each other answer, and none on how those others compare."""
    matches = [pair.match for pair in contest.pairs]
    votes.add(
        ws.db,
        [
            Vote(**dict(match), voter=voter, winner="first" if match.first == best else "second")
            for match in matches
            if best in (match.first, match.second)
        ],
    )


def call_even(
    ws: Workspace, contest: Contest, voter: str, winner: Literal["tie", "both bad"]
) -> None:
    votes.add(
        ws.db, [Vote(**dict(pair.match), voter=voter, winner=winner) for pair in contest.pairs]
    )


def favourite(given: list[Vote]) -> str | None:
    """Return the contender that won every one of these votes, if there is one."""
    preferred = {vote.preferred for vote in given}
    return preferred.pop() if len(preferred) == 1 else None


def unsigned(contest: Contest, pair: Pair, answer: str) -> str:
    return hide_names(answer, contest.models, pair.question)


def hide_names(answer: str, models: Sequence[str], question: str) -> str:
    """Hide a model's signature. A name that the question itself uses is its topic, and stays."""
    ids = [Model.named(name).id for name in models]
    names = {*models, *ids, *(each.rpartition("/")[2] for each in ids), *_BRANDS}
    for name in sorted(names, key=len, reverse=True):
        signature = re.compile(rf"(?<![^\W_]){re.escape(name)}(?:-?\d[\w.-]*\w|-?\d|\b)", re.I)
        if not signature.search(question):
            answer = signature.sub("\0", answer)  # Stored text holds no NUL.
    return answer.replace("\0", HIDDEN)
