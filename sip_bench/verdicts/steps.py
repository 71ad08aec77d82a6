"""The one step that would settle a verdict: what to do, its command and its price."""

import math
import shlex
from dataclasses import dataclass, replace
from enum import StrEnum

from sip_bench.core.money import dollars, total_cost
from sip_bench.core.records import GOAL, CallRole
from sip_bench.core.text import count
from sip_bench.stats.decision import Decision
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.stats.prediction_powered import USUAL_LOOK
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.results import Results


class Action(StrEnum):
    ADD_CASES = "add_cases"
    CONFIRM = "confirm"
    LABEL = "label"
    REJUDGE = "rejudge"
    RESUME = "resume"
    RUN_AGAIN = "run_again"


@dataclass(frozen=True, kw_only=True)
class Step:
    action: Action
    text: str
    """A clause that can end a sentence, such as "confirm it on the held-out cases"."""
    run_id: str | None = None
    """The run to act on. Another tool's file has none, and so no command."""
    command: str | None = None
    cost_usd: float | None = None
    cases: int | None = None
    """How many cases it adds, runs or labels."""

    def __str__(self) -> str:
        return self.text + _price(self.cost_usd)


def add_cases(pairing: Pairing, decision: Decision, text: str | None = None) -> Step:
    """Without a text, the step says how many more cases would settle the decision."""
    candidate, cases = pairing.candidate, None
    if text is None and len(pairing.added) >= FEWEST_UNITS:
        lacking = count(len(pairing.added), "case")
        return run_again(pairing, pairing.baseline, f"run the baseline on the {lacking} it lacks")
    if text is None and decision.units_needed:
        more = decision.units_needed - decision.units
        cases = math.ceil(more * decision.paired / decision.units)
        text = f"about {count(more, f'more {decision.unit}')} would settle it"
    commands = _adding_cases(candidate)
    if commands and (cases or 0) >= 2 * decision.paired:  # So many can settle it by themselves.
        commands.append(f"confirm --run-id {candidate.run.id}")
    cost = cases and _cost(cases, pairing.baseline, candidate)
    text = text or "add cases before you decide"
    return _step(Action.ADD_CASES, text, candidate, commands, cost_usd=cost, cases=cases)


def confirm(pairing: Pairing, text: str) -> Step:
    """Both sides run afresh at the same time, on the held-out cases if there are any."""
    candidate = pairing.candidate
    cases = len(candidate.held_out or candidate.scores)
    cost = _cost(cases, pairing.baseline, candidate)
    command = f"confirm --run-id {candidate.run.id}"
    return _step(Action.CONFIRM, text, candidate, [command], cost_usd=cost, cases=cases)


def confirm_on_unseen_cases(pairing: Pairing, decision: Decision) -> Step:
    candidate = pairing.candidate
    if len(candidate.held_out) >= FEWEST_UNITS and candidate.confirmation is None:
        return confirm(pairing, f"confirm it on the {len(candidate.held_out):,} held-out cases")
    cases = 2 * decision.paired
    return _step(
        Action.CONFIRM,
        f"add about {count(cases, 'case')} that no try has seen, and confirm it on them",
        candidate,
        [*_adding_cases(candidate), f"confirm --run-id {candidate.run.id}"],
        cost_usd=_cost(cases, pairing.baseline, candidate),
        cases=cases,
    )


def label(pairing: Pairing, total: int = USUAL_LOOK) -> Step:
    """Ask for as many labels as bring the sample to a total of so many pairs."""
    candidate, sampling = pairing.candidate, pairing.sampling
    cases, noun = min(total, len(pairing.after)), "case"
    if sampling and (done := len(sampling.labelled)):
        skipped = len(sampling.look.skipped) if sampling.look else 0
        cases, noun = max(1, min(total, len(sampling.order)) - done, skipped), "more case"
    text = f"have people label both answers to {count(cases, noun)}"
    command = f"labels --run-id {candidate.run.id} --export labels.csv --count {cases}"
    baseline = pairing.baseline.run
    if baseline.suite_id == candidate.run.suite_id and baseline.id != candidate.run.baseline_id:
        command += f" --baseline {baseline.id}"
    return _step(Action.LABEL, text, candidate, [command], cost_usd=0, cases=cases)


def rejudge(pairing: Pairing, text: str = "judge it again against this baseline") -> Step:
    baseline, candidate = pairing.baseline, pairing.candidate
    command = f"rejudge --run-id {candidate.run.confirms or candidate.run.id}"
    if baseline.suite.id == candidate.suite.id:  # A file stays with the run that it was given to.
        command += f" --baseline {baseline.run.confirms or baseline.run.id}"
    cost = total_cost(_judging_cost(side) for side in (baseline, candidate))
    return _step(Action.REJUDGE, text, candidate, [command], cost_usd=cost)


def resume(results: Results, text: str = "resume the run, which pays for nothing twice") -> Step:
    cases = sum(score is None for score in results.scores.values())
    cost = _cost(cases, results) if cases else None
    command = f"resume --run-id {results.run.id}"
    return _step(Action.RESUME, text, results, [command], cost_usd=cost, cases=cases)


def run_again(pairing: Pairing, side: Results, text: str, flags: str = "--reuse") -> Step:
    """A run against this side inherits its variant. Judging again then pairs it with the other."""
    baseline, candidate = pairing.baseline, pairing.candidate
    name, commands = f"again-{side.run.id}", []
    # A try-out is no baseline, and an agent's old code may be gone.
    gone = side is baseline and side.run.variant.agent
    stored = baseline.suite.id == candidate.suite.id
    if (stored or side is baseline) and not (side.run.partial or gone):
        new, old = (candidate.run.id, name) if side is baseline else (name, baseline.run.id)
        source = side.run.id if stored else "BASELINE_FILE"
        commands = [
            f"run --suite {candidate.suite.id} --baseline {source} --label {name} {flags}".strip(),
            f"rejudge --run-id {new} --baseline {old}",
        ]
    cases = candidate.suite.case_count - len(candidate.held_out)
    return _step(Action.RUN_AGAIN, text, side, commands, cost_usd=_cost(cases, side), cases=cases)


def _adding_cases(results: Results) -> list[str]:
    """Only a suite of case files grows by one command that is the same for all."""
    if results.suite.kind != "cases":
        return []
    return [f"setup --name {shlex.quote(results.suite.name)} --cases FILE_WITH_MORE_CASES"]


def _step(
    action: Action,
    text: str,
    results: Results,
    commands: list[str],
    *,
    cost_usd: float | None,
    cases: int | None = None,
) -> Step:
    step = Step(action=action, text=text, cost_usd=cost_usd, cases=cases)
    command = " && ".join(f"sip-benchmark {each}" for each in commands) or None
    return step if results.scores_only else replace(step, run_id=results.run.id, command=command)


def _cost(cases: int, *sides: Results) -> float | None:
    """New cases have nothing to reuse, so reused calls count at the price that they had."""
    per_case = []
    for side in sides:
        rows = zip(side.columns.case_ids, side.columns.costs, side.table.points[GOAL], strict=True)
        ended = [(case, cost) for case, cost, points in rows if points is not None]
        paid = total_cost([*(cost for _, cost in ended), _judging_cost(side)])
        scored = len({case for case, _ in ended})
        per_case.append(paid / scored if scored and paid is not None else None)
    total = total_cost(per_case)
    return total and total * cases


def _judging_cost(results: Results) -> float | None:
    return total_cost(part.full_cost_usd for part in results.spend if part.role is CallRole.JUDGE)


def _price(cost: float | None) -> str:
    if cost is None:
        return ""
    if cost == 0:
        return ", at no cost"
    amount = dollars(cost)
    return f", for about {amount}" if amount.startswith("$") else f", for {amount}"
