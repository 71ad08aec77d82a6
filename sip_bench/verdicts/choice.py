"""Among several models: the cheapest that is shown to be no worse than the best."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import chain
from statistics import quantiles

from sip_bench.core.records.metrics import FAILURES
from sip_bench.stats.decision import Goal, Verdict
from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.paired import Difference, measure
from sip_bench.stats.power import ALPHA
from sip_bench.stats.summary import wilson_interval
from sip_bench.verdicts.comparison import Comparison, compare
from sip_bench.verdicts.deciding import on_the_goal
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.rules.judging import LENGTH
from sip_bench.verdicts.rules.luck import TRY_OUT
from sip_bench.verdicts.scorecard import passes
from sip_bench.verdicts.steps import Step
from sip_bench.verdicts.summary import Summary

LOSS = "its loss to the baseline"


class Standing(StrEnum):
    NO_WORSE = "no worse than the best"
    UNSETTLED = "not shown to be as good"
    WORSE = "worse than the best"
    BLOCKED = "blocked"
    UNFINISHED = "unfinished"


@dataclass(frozen=True, kw_only=True, eq=False)
class Contender:
    results: Results
    standing: Standing = Standing.UNFINISHED
    mean: float | None = None
    interval: tuple[float, float] | None = None
    cost_per_thousand: float | None = None
    """The cost of its own calls for 1,000 cases, without the judge's."""
    median_ms: float | None = None
    p95_ms: float | None = None
    blocked_by: Sequence[str] = ()
    must_failures: Mapping[str, int] = field(default_factory=dict)
    """By must, the cases that fail it. Those that its baseline fails too do not block it."""
    next_step: Step | None = None
    """What would settle its standing, if that is unsettled."""

    @property
    def price(self) -> float:
        """For ordering: an unknown cost is never taken for a low one."""
        return math.inf if self.cost_per_thousand is None else self.cost_per_thousand


@dataclass(frozen=True, eq=False)
class Choice:
    contenders: list[Contender]
    """The highest score first."""
    cases: int
    """Those that every finished run scored. All the figures are of these."""

    @property
    def best(self) -> Contender | None:
        return _best(self.contenders)

    @property
    def chosen(self) -> Contender | None:
        return self.cheapest(Standing.NO_WORSE)

    def cheapest(self, standing: Standing) -> Contender | None:
        """Prefer those that keep every must, if any does."""
        alike = (each for each in self.contenders if each.standing is standing)
        return min(alike, key=lambda c: (any(c.must_failures.values()), c.price), default=None)

    @property
    def frontier(self) -> list[Contender]:
        """By cost, those that score higher than every cheaper one."""
        found: list[Contender] = []
        for each in sorted(self.contenders, key=lambda each: each.price):
            usable = each.mean is not None and each.price < math.inf
            if usable and (not found or (each.mean or 0) > (found[-1].mean or 0)):
                found.append(each)
        return found


def figures_only(runs: Sequence[Results]) -> Choice:
    """Measure the runs on the cases that they share, but test none and choose none."""
    return _field(runs, {})


def barred_by(verdicts: Iterable[Comparison], field: Collection[str]) -> dict[str, Sequence[str]]:
    """Say, by run, what rules it out against its own baseline."""

    def causes(own: Comparison) -> Sequence[str]:
        # A loss to another of the field is weighed later, since that one may be blocked itself.
        lost = own.decision.verdict is Verdict.REJECT and own.baseline.run.id not in field
        return own.decision.blocked_by or ([LOSS] if lost else [])

    return {own.candidate.run.id: causes(own) for own in verdicts}


def choose(runs: Sequence[Results], barred: Mapping[str, Sequence[str]]) -> Choice:
    """Rank the runs, and block those that are barred.

    The highest score may be luck, so a model has to be no worse than each of the others (Hsu,
    1984). Any but the true best could pass by chance, so they share that chance equally.
    """
    field = _field(runs, barred)
    measured = [each for each in field.contenders if each.standing is not Standing.UNFINISHED]
    unfinished = field.contenders[len(measured) :]
    tests = _Tests(rivals=len(measured) - 1)
    while (best := _best(measured)) and (musts := _musts_kept_by_others(best, measured, tests)):
        blocked = replace(best, standing=Standing.BLOCKED, blocked_by=musts)
        measured[measured.index(best)] = blocked
    if best:
        measured = [_ranked(each, measured, best, tests) for each in measured]
    return Choice(measured + unfinished, field.cases)


@dataclass
class _Tests:
    """Each pair of runs is compared once, because that reads every case."""

    rivals: int
    _done: dict[tuple[Results, Results], Comparison] = field(default_factory=dict)

    def no_worse(self, one: Contender, other: Contender) -> Comparison:
        if (sides := (other.results, one.results)) not in self._done:
            asked = {"goal": Goal.NO_WORSE, "rivals": self.rivals, "step": 1, "attempt": 1}
            self._done[sides] = compare(*sides, one.results.rule.model_copy(update=asked))
        return self._done[sides]


def _field(runs: Sequence[Results], barred: Mapping[str, Sequence[str]]) -> Choice:
    finished = [run for run in runs if not run.incomplete]
    scored = [{case for case, score in r.scores.items() if score is not None} for r in finished]
    cases = set.intersection(*scored) if scored else set()
    finished = finished if cases else []
    measured = [_measured(run, cases, barred.get(run.run.id, ())) for run in finished]
    measured.sort(key=lambda each: (-(each.mean or 0), each.price))
    return Choice(measured + [Contender(results=r) for r in runs if r not in finished], len(cases))


def _best(contenders: Sequence[Contender]) -> Contender | None:
    return next((c for c in contenders if c.mean is not None and not c.blocked_by), None)


def _musts_kept_by_others(one: Contender, field: Sequence[Contender], tests: _Tests) -> list[str]:
    """Name the musts that it breaks while another keeps them, whichever of the two ran first."""
    names: set[str] = set()
    for other in (each for each in field if each is not one and not each.results.broken):
        if broken := _broken_musts(tests.no_worse(one, other)):
            names |= broken - _broken_musts(tests.no_worse(other, one))
    return sorted(names)


def _broken_musts(comparison: Comparison) -> set[str]:
    return {objection.name for objection in comparison.objections if objection.cases}


def _ranked(
    one: Contender, field: Sequence[Contender], best: Contender, tests: _Tests
) -> Contender:
    if one.blocked_by:
        return one
    # The best comes first, since the field is in order of score.
    against = [
        tests.no_worse(one, each) for each in field if each is not one and not each.blocked_by
    ]
    # A pair has a verdict of its own, which may ask more than to be no worse.
    behind = [test for test in against if (test.on_goal.delta or 0) < 0]
    as_asked = (on_the_goal(test.pairing, one.results.rule) for test in behind)
    if any(test.on_goal.verdict is Verdict.REJECT for test in chain(behind, as_asked)):
        return replace(one, standing=Standing.WORSE)
    if one is not best and (blocks := against[0].decision.blocked_by):
        return replace(one, standing=Standing.BLOCKED, blocked_by=blocks)
    for test in against:
        wins = test.decision if test.baseline.run.id == best.results.run.id else test.on_goal
        doubted = {LENGTH, TRY_OUT} & set(test.decision.held_by)
        unlike = test.decision.verdict is Verdict.INCOMPLETE
        if doubted or unlike or wins.verdict is not Verdict.DEPLOY:
            return replace(one, standing=Standing.UNSETTLED, next_step=test.next_step)
    if musts := _musts_kept_by_others(one, field, tests):
        return replace(one, standing=Standing.BLOCKED, blocked_by=musts)
    return replace(one, standing=Standing.NO_WORSE)


def _measured(results: Results, cases: Collection[str], barred: Sequence[str]) -> Contender:
    summary = Summary.of(results, cases)
    timed = zip(results.columns.case_ids, results.columns.latencies, strict=True)
    waits = [
        ms for case, ms in results.table.where_scored(timed) if case in cases and ms is not None
    ]
    twentieths = quantiles(waits, n=20, method="inclusive") if waits[1:] else waits * 19
    over_lowest = measure(
        dict.fromkeys(cases, results.scale[0]),
        {case: results.scores[case] for case in cases},
        results.scale,
        results.clusters,
    )
    cost = summary.cost_per_trial_usd
    blocked_by = barred or ([FAILURES] if results.broken else [])
    return Contender(
        results=results,
        standing=Standing.BLOCKED if blocked_by else Standing.UNSETTLED,
        mean=summary.mean,
        interval=_interval(over_lowest),
        cost_per_thousand=cost and 1000 * cost,
        median_ms=twentieths[9] if waits else None,
        p95_ms=twentieths[18] if waits else None,
        blocked_by=blocked_by,
        must_failures=_must_failures(results),
    )


def _must_failures(results: Results) -> dict[str, int]:
    run, cases = results.run, list(results.scores)
    outcomes = {must.name: passes(results, must, run.pass_mark, cases) for must in results.musts}
    return {name: sum(ok is False for ok in each.values()) for name, each in outcomes.items()}


def _interval(over_lowest: Difference) -> tuple[float, float] | None:
    """Give Student's interval of the mean, or Wilson's for passes and fails."""
    if over_lowest.mean is None or over_lowest.standard_error is None:
        return None
    (low, high), span, units = over_lowest.scale, over_lowest.span, over_lowest.units
    if over_lowest.binary:
        least, most = wilson_interval(units * over_lowest.mean / span, units)
        return low + least * span, low + most * span
    centre = low + over_lowest.mean
    reach = t_quantile(units - 1, 1 - ALPHA / 2) * over_lowest.standard_error
    return max(low, centre - reach), min(high, centre + reach)
