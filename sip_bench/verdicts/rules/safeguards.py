"""Musts and guards bind whatever the goal says."""

from collections.abc import Iterator

from sip_bench.core.records import Role, Verdict
from sip_bench.core.records.metrics import FAILURES, LATENCY
from sip_bench.stats.guards import State
from sip_bench.verdicts import steps
from sip_bench.verdicts.evidence import Evidence, Objection
from sip_bench.verdicts.scorecard import Line, amount, measured_alike


def broken_musts(evidence: Evidence) -> Iterator[Objection]:
    for name, line in _lines(evidence, State.BLOCKS):
        if line.role is Role.MUST:
            cases = line.finding.cases
            reason = f'the must "{name}" newly fails in {evidence.candidate.named(cases)}'
            yield Objection(name, Verdict.REJECT, reason, cases=cases)


def broken_guards(evidence: Evidence) -> Iterator[Objection]:
    for name, line in _lines(evidence, State.BLOCKS):
        if line.role is Role.GUARD:
            yield Objection(name, Verdict.REJECT, _what_happened(evidence, name, line))


def suspect_guards(evidence: Evidence) -> Iterator[Objection]:
    """A guard that looks broken holds back both a win and the finding that the two are alike."""
    if not (evidence.wins or evidence.on_goal.verdict is Verdict.EQUIVALENT):
        return
    for name, line in _lines(evidence, State.SUSPECT):
        reason = _what_happened(evidence, name, line)
        if name == LATENCY and line.timed_apart:
            reason += ", in runs that were made apart"
            step = steps.confirm(evidence.pairing, "confirm it, which times both at once")
        else:
            reason += ", which is more likely a real loss than chance"
            step = steps.confirm_on_unseen_cases(evidence.pairing, evidence.on_goal)
        yield Objection(name, Verdict.INCONCLUSIVE, reason, step)


def unchecked(evidence: Evidence) -> Iterator[Objection]:
    for name, line in _lines(evidence, State.UNCHECKED):
        reason = f'the {line.role} "{name}" could not be checked'
        if line.finding.cases:
            reason += f" in {evidence.candidate.named(line.finding.cases)}"
        yield Objection(name, Verdict.INCOMPLETE, reason, _step_to_check(evidence))


def not_held_to(evidence: Evidence) -> Iterator[Objection]:
    """Only a person's choice frees a candidate from a must or a guard of its baseline."""
    ours = evidence.candidate.run
    names = {metric.name for metric in ours.metrics}
    # Planning hands them all on, so one that a run lacks against its own baseline was removed.
    planned = ours.baseline_id == evidence.baseline.run.id
    for metric in evidence.pairing.baseline_metrics:
        removed = metric.name in evidence.rule.removed or (planned and metric.name not in names)
        redefined_guard = metric.role is Role.GUARD and metric.name in names
        if metric.role is Role.GOAL or removed or redefined_guard:
            continue
        if not any(m.role is metric.role and measured_alike(metric, m) for m in ours.metrics):
            reason = f'the candidate was not held to the baseline\'s {metric.role} "{metric.name}"'
            step = steps.rejudge(evidence.pairing)
            yield Objection(metric.name, Verdict.INCOMPLETE, reason, step)


def _lines(evidence: Evidence, state: State) -> list[tuple[str, Line]]:
    return [(n, line) for n, line in evidence.safeguards.items() if line.finding.state is state]


def _what_happened(evidence: Evidence, name: str, line: Line) -> str:
    found = line.finding
    change = f"from {amount(name, found.baseline)} to {amount(name, found.candidate)}"
    if name == FAILURES:
        return "every trial failed" if evidence.candidate.broken else f"failures rose {change}"
    if (allowance := evidence.pairing.allowances.get(name)) is not None:
        return f"{name} went {change} a trial, beyond the {allowance:+.0%} allowed"
    return f'the guard "{name}" fell {change}'


def _step_to_check(evidence: Evidence) -> steps.Step:
    for side in (evidence.baseline, evidence.candidate):
        if side.run.stopped_early:
            text = f"{side.run.label} stopped early, so run it again on every case"
            return steps.run_again(evidence.pairing, side, text)
    if evidence.candidate.scores_only:
        return steps.rejudge(evidence.pairing, "both files need it for every case")
    for side in (evidence.candidate, evidence.baseline):
        if side.resumable:
            return steps.resume(side, f"resume the run {side.run.label}")
    return steps.rejudge(evidence.pairing)
