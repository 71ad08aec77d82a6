"""Every metric of a comparison but its goal, and what each says about the change."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from sip_bench.core.document import DASH
from sip_bench.core.money import unit_cost
from sip_bench.core.records import GOAL, CallRole, CaseChecks, Metric, Outcome, Role, Scale, Trial
from sip_bench.core.records.metrics import COST, FAILURES, LATENCY
from sip_bench.stats import guards
from sip_bench.stats.guards import Finding, State
from sip_bench.stats.paired import Scores, aligned, only
from sip_bench.verdicts.comparable import Mismatch, judge_mismatch
from sip_bench.verdicts.pairing import Pairing, left_out
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.unseen import blind_metrics

_STARTED_TOGETHER = timedelta(minutes=1)
_FORMS: dict[str, Callable[[float], str]] = {
    COST: unit_cost,
    LATENCY: lambda milliseconds: f"{milliseconds / 1000:.3g} s",
    FAILURES: "{:z.1%}".format,
}


class Line(NamedTuple):
    role: Role | None
    finding: Finding
    timed_apart: bool = False
    """The line is of latency, and the runs were not made at the same time."""


def amount(name: str, value: float | None) -> str:
    """Write a value of the metric that has this name."""
    return DASH if value is None else _FORMS.get(name, "{:z.2f}".format)(value + 0.0)


def safeguards(pairing: Pairing, margin: float) -> dict[str, Line]:
    """Test the candidate's musts and guards, and failures. `margin` is a share of a scale."""
    baseline, candidate, clusters = pairing.baseline, pairing.candidate, pairing.clusters
    run, cases = candidate.run, _compared(pairing)
    guarded = [metric for metric in run.metrics if metric.role is Role.GUARD]
    among = len(guarded) + len(pairing.allowances)
    lines = {
        metric.name: Line(Role.MUST, _must(pairing, metric, cases))
        for metric in run.metrics
        if metric.role is Role.MUST
    }
    for metric in guarded:
        lines[metric.name] = Line(Role.GUARD, _guard(pairing, metric, cases, among, margin))
    for name in blind_metrics(candidate).keys() & lines.keys():
        if lines[name].finding.state in (State.SAFE, State.UNPROVEN):
            lines[name] = lines[name]._replace(finding=Finding(state=State.UNCHECKED))
    for name, allowance in pairing.allowances.items():
        spent = _both(baseline.spent(name), candidate.spent(name), _answered(pairing, cases))
        found = guards.ratio_guard(*spent, allowance, clusters, among=among)
        # A provider's speed drifts, so only runs made side by side are held to their times.
        apart = name == LATENCY and not _at_once(pairing)
        if apart and found.state is State.BLOCKS:
            found = replace(found, state=State.SUSPECT)
        lines[name] = Line(Role.GUARD, found, apart)
    failing = baseline.table.failures, candidate.table.failures
    ended, _ = aligned(cases, *failing)
    found = guards.failure_guard(*_both(*failing, ended), clusters, among=among + 1, margin=margin)
    return lines | {FAILURES: Line(Role.GUARD, found)}


def harms(pairing: Pairing, after: Scores, margin: float) -> dict[str, Finding]:
    """Give the categories that these scores of the candidate harm. `margin` is in points."""
    scale, clusters = pairing.baseline.scale, pairing.clusters
    return guards.harmed(pairing.before, after, scale, pairing.categories, clusters, margin)


def within_margin(pairing: Pairing, lines: Mapping[str, Line], margin: float) -> list[str]:
    """Name the guards whose loss, if any, is no more than their margin or allowance."""
    spans = {m.name: m.judge.scale[1] - m.judge.scale[0] for m in pairing.candidate.run.metrics}

    def within(name: str, found: Finding) -> bool:
        if found.delta is None or found.state not in (State.SAFE, State.UNPROVEN):
            return False
        if name in pairing.allowances:
            return found.delta <= pairing.allowances[name] * (found.baseline or 0)
        return found.delta <= margin if name == FAILURES else -found.delta <= margin * spans[name]

    return [n for n, line in lines.items() if line.role is Role.GUARD and within(n, line.finding)]


def unguarded(pairing: Pairing, guarded: Collection[str]) -> dict[str, Line]:
    """Test what else both runs measured. It is shown, and decides nothing."""
    baseline, candidate, cases = pairing.baseline, pairing.candidate, _compared(pairing)
    named = [n for n in candidate.roles if n in baseline.roles and n not in (GOAL, FAILURES)]
    measured = {name: (_given(baseline, name), _given(candidate, name)) for name in named}
    measured |= {name: (baseline.spent(name), candidate.spent(name)) for name in (COST, LATENCY)}
    lines = {}
    for name, sides in measured.items():
        if name not in guarded and (known := aligned(cases, *sides)[0]):
            before, after = _both(*sides, known)
            scale = _covering((0, 0), before, after)
            lines[name] = Line(None, guards.guard(before, after, scale, pairing.clusters))
    return lines


def _must(pairing: Pairing, metric: Metric, cases: list[str]) -> Finding:
    baseline, candidate = pairing.baseline, pairing.candidate
    must, mark = fitted(pairing, metric), candidate.run.pass_mark
    # What an early stop left out is not known to pass, on either side.
    unreached = [
        case
        for case in candidate.cases
        if case in baseline.cases
        and any(s.run.stopped_early and case not in s.scores for s in (baseline, candidate))
    ]
    before, after = (
        passes(side, must, mark, [*cases, *(c for c in unreached if c in side.scores)])
        | {case: None for case in unreached if case not in side.scores}
        for side in (baseline, candidate)
    )
    if not _scored_alike(pairing, metric):
        before = dict.fromkeys([*cases, *unreached])
    else:  # a score that the baseline has and the candidate lacks is not a pass
        after |= dict.fromkeys(
            c for c in before if c not in after and c in candidate.table.answered
        )
    # The baseline has no say on a case that it lacks, so any failure there is a new one.
    after |= passes(candidate, must, mark, _unpaired(pairing))
    if not after and candidate.table.answered.intersection(cases):
        return Finding(state=State.UNCHECKED)
    found = guards.must(before, after)
    if not isinstance(metric.judge, CaseChecks):
        return found
    # A case that failed one of its checks before can still newly fail another.
    broken = list(found.cases) if found.state is State.BLOCKS else []
    broken += [
        case
        for case in cases
        if before.get(case) is False
        and candidate.failed_parts(case, metric.name) - baseline.failed_parts(case, metric.name)
    ]
    return replace(found, state=State.BLOCKS, cases=broken) if broken else found


def fitted(pairing: Pairing, metric: Metric) -> Metric:
    """Put a must on one scale for both sides."""
    before, after = (side.values(metric.name) for side in (pairing.baseline, pairing.candidate))
    return metric.fitted(pairing.candidate.run.pass_mark, before, after)


def passes(
    results: Results, must: Metric, pass_mark: float, cases: list[str]
) -> dict[str, bool | None]:
    """Whether all of a case's answers pass, or None if one could not be checked.

    A case is left out if it has no answer, or if the check does not apply to it.
    """
    found, given = (
        dict[str, bool | None](),
        results.table.by_case(results.columns.scores(must.name)),
    )
    unjudged = {t.case_id for t in results.notable if _unjudged(t) and must.name not in t.scores}
    for case in cases:
        outcomes: list[bool | None] = [None] if case in unjudged else []
        outcomes += [must.passes(value, pass_mark) for value in given[case] if value is not None]
        if outcomes:
            found[case] = False if False in outcomes else None if None in outcomes else True
    return found


def _guard(
    pairing: Pairing, metric: Metric, cases: list[str], among: int, margin: float
) -> Finding:
    """Test a guard on the answers alone, since a failed trial counts under failures."""
    answered = _answered(pairing, cases)
    before, after = (_given(side, metric.name) for side in (pairing.baseline, pairing.candidate))
    scored = [case for case in answered if before[case] is not None]
    if answered and not (scored and _scored_alike(pairing, metric)):
        return Finding(state=State.UNCHECKED)
    sides = _both(before, after, scored)
    scale = _covering(metric.judge.scale, *sides)
    return guards.guard(*sides, scale, pairing.clusters, among=among, margin=margin)


def measured_alike(one: Metric, other: Metric) -> bool:
    """A metric that is redefined under its name is another metric."""
    same_judge = judge_mismatch(one.judge, other.judge) is not Mismatch.OTHER_JUDGE
    return same_judge and one.part == other.part


def _scored_alike(pairing: Pairing, metric: Metric) -> bool:
    for theirs in pairing.baseline.run.metrics:
        if (theirs.name, theirs.part) == (metric.name, metric.part):
            return judge_mismatch(theirs.judge, metric.judge) in (None, Mismatch.UNKNOWN_JUDGE)
    return False


def _unpaired(pairing: Pairing) -> list[str]:
    """The candidate's cases that the baseline lacks, or has in another form."""
    changed = left_out(pairing.mismatches)
    ran = pairing.candidate.scores
    return [case for case in ran if case in changed or case not in pairing.baseline.cases]


def _compared(pairing: Pairing) -> list[str]:
    changed = left_out(pairing.mismatches)
    return [case for case in pairing.after if case not in changed]


def _answered(pairing: Pairing, cases: list[str]) -> list[str]:
    by_both = pairing.baseline.table.answered & pairing.candidate.table.answered
    return [case for case in cases if case in by_both]


def _unjudged(trial: Trial) -> bool:
    return trial.outcome is Outcome.UNSCORED and trial.output is not None


def _given(results: Results, name: str) -> Scores:
    return results.table.means(results.columns.scores(name))


def _both(before: Scores, after: Scores, cases: Collection[str]) -> tuple[Scores, Scores]:
    return only(before, cases), only(after, cases)


def _covering(scale: Scale, *sides: Scores) -> Scale:
    """A function's further scores need not keep to the scale of its main one."""
    values = [*scale, *(value for side in sides for value in side.values() if value is not None)]
    return min(values), max(values) if max(values) > min(values) else min(values) + 1


def _at_once(pairing: Pairing) -> bool:
    one, other = pairing.baseline.run, pairing.candidate.run
    if not (one.finished_at and other.finished_at):
        return False
    sides = pairing.baseline, pairing.candidate
    replayed = any(p.reused for side in sides for p in side.spend if p.role is CallRole.VARIANT)
    overlapping = max(one.created_at, other.created_at) < min(one.finished_at, other.finished_at)
    together = abs(one.created_at - other.created_at) < _STARTED_TOGETHER
    return overlapping and together and not replayed
