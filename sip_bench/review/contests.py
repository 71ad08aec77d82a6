"""The pairs of answers that people and a judge choose between."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from sip_bench.core.errors import InputError
from sip_bench.core.records import Outcome, Run
from sip_bench.core.records.votes import Match, Winner
from sip_bench.core.text import fingerprint, one_line
from sip_bench.llm.providers import Model
from sip_bench.prompts.templates import transcript
from sip_bench.runs.workspace import Workspace
from sip_bench.store import runs, side_by_side, suites, trials, votes

SWAPPED: dict[str, Winner] = {"first": "second", "second": "first", "tie": "tie"}


@dataclass(frozen=True, kw_only=True)
class Pair:
    match: Match
    question: str
    prompt: str | None = None
    """All that both models were told, where that is more than the question."""
    first_answer: str
    second_answer: str


@dataclass(frozen=True, kw_only=True)
class Contest:
    id: str
    pairs: list[Pair]
    titles: dict[str, str]
    """What each contender is called, once names may be shown."""
    models: list[str]
    """The models behind the answers, whose names a blind voter must not see."""
    salt: str
    between_runs: bool = False
    identical: int = 0
    """How many cases were left out because both runs gave the very same answer."""

    @property
    def pool(self) -> str | None:
        """The contest whose votes its ranking draws on. None stands for every side-by-side."""
        return self.id if self.between_runs else None


def of_side_by_side(ws: Workspace, side_by_side_id: str) -> Contest:
    """Every two of its good answers make a pair."""
    found = side_by_side.find(ws.db, side_by_side_id)
    if not found.ended:
        raise InputError("Its answers are still arriving. Come back when they are all in.")
    answers = {contender(answer.model): answer.response for answer in found.good_answers}
    # The same message sent again is no new evidence about other messages.
    cluster = fingerprint(one_line(found.message).casefold())
    pairs = [
        Pair(
            match=Match(
                contest_id=found.id, case_id="", first=first, second=second, cluster=cluster
            ),
            question=found.message,
            prompt=transcript(found.messages),
            first_answer=answers[first],
            second_answer=answers[second],
        )
        for first, second in combinations(sorted(answers), 2)
    ]
    return Contest(
        id=found.id,
        pairs=pairs,
        titles={name: name for name in answers},
        models=[answer.model for answer in found.answers],
        salt=votes.salt(ws.db, found.id),
    )


def of_all_side_by_sides(ws: Workspace) -> Iterator[Contest]:
    """Yield those that have a pair of answers, newest first."""
    for each in side_by_side.newest_first(ws.db):
        with suppress(InputError):  # Its answers are still arriving.
            if (contest := of_side_by_side(ws, each.id)).pairs:
                yield contest


def of_runs(ws: Workspace, one: str, other: str) -> Contest:
    """Each case that both answered makes a pair; of several repeats, the first answer counts."""
    first, second = sorted((runs.find(ws.db, one), runs.find(ws.db, other)), key=lambda run: run.id)
    if first.id == second.id:
        raise InputError("A vote needs two different runs. Choose another.")
    contest_id = f"{first.id}-{second.id}"
    votes.add_contest(ws.db, contest_id, first.id, second.id)
    firsts, seconds = _answers(ws, first), _answers(ws, second)
    asked = {
        (c.id, c.input_hash) for c in suites.case_summaries(ws.db, suites.of_run(ws.db, second))
    }
    pairs = [
        Pair(
            match=Match(
                contest_id=contest_id,
                case_id=case.id,
                first=first.id,
                second=second.id,
                cluster=case.unit,
            ),
            question=case.text,
            first_answer=firsts[case.id],
            second_answer=seconds[case.id],
        )
        for case in suites.case_summaries(ws.db, suites.of_run(ws.db, first))
        if (case.id, case.input_hash) in asked and case.id in firsts and case.id in seconds
    ]
    differing = [pair for pair in pairs if pair.first_answer != pair.second_answer]
    return Contest(
        id=contest_id,
        pairs=differing,
        titles=_titles(first, second),
        models=[run.variant.model for run in (first, second) if run.variant.model],
        salt=votes.salt(ws.db, contest_id),
        between_runs=True,
        identical=len(pairs) - len(differing),
    )


def contender(model: str) -> str:
    """Two spellings of one model share their votes."""
    return str(Model.named(model))


def _titles(*both: Run) -> dict[str, str]:
    earlier, later = sorted(both, key=lambda run: run.created_at)
    return {
        earlier.id: earlier.label,
        later.id: f"{later.label} (later)" if earlier.label == later.label else later.label,
    }


def _answers(ws: Workspace, run: Run) -> dict[str, str]:
    readable = ws.domain(run).output_text
    answered = [
        trial
        for trial in trials.of_run(ws.db, run.id)
        if trial.output is not None and trial.outcome is not Outcome.FAILED
    ]
    return {trial.case_id: readable(trial.output) for trial in reversed(answered)}
