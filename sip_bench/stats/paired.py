"""The paired difference between two runs, and the test of whether it is chance."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from statistics import fmean

from sip_bench.core.errors import InputError
from sip_bench.core.records import Scale
from sip_bench.stats.distributions import at_most_heads, t_above

Scores = Mapping[str, float | None]
Clusters = Mapping[str, Hashable]

MOST_MISSING = 0.05
# Averages of the same scores in another order differ in their last bits; that is no difference.
_SIGNIFICANT_DIGITS = 13
_NUMBER = float | int | Real  # The first two are many times quicker to test for.


@dataclass(frozen=True, kw_only=True)
class Difference:
    """Candidate minus baseline. A unit is a cluster, or a case that is in none."""

    scale: Scale
    paired: int
    missing: list[str]
    """Cases that lack a score on either side."""
    added: list[str]
    """Those of them that only the candidate has. They cost no verdict."""
    totals: list[tuple[float, int]]
    """For each unit, the sum of its cases' differences, and their number."""
    changed_units: int
    pass_fail: bool
    """Every paired score is at one end of the scale."""
    mean: float | None
    candidate_mean: float | None
    standard_error: float | None
    p_value: float | None
    worst_case: float | None
    """The mean if all that the candidate left unscored had the lowest score."""

    @property
    def units(self) -> int:
        return len(self.totals)

    @property
    def clustered(self) -> bool:
        return self.units < self.paired

    @property
    def binary(self) -> bool:
        return self.pass_fail and not self.clustered

    @property
    def incomplete(self) -> bool:
        return not self.paired or too_many_missing(len(self.missing) - len(self.added), self.paired)

    @property
    def span(self) -> float:
        return self.scale[1] - self.scale[0]


def too_many_missing(missing: int, present: int) -> bool:
    return missing > MOST_MISSING * (missing + present)


def unit_of(case: str, clusters: Clusters | None) -> Hashable:
    cluster = (clusters or {}).get(case)
    return ("case", case) if cluster is None else ("cluster", cluster)


def pair(baseline: Scores, candidate: Scores) -> dict[str, tuple[float, float]]:
    """The two scores of each case that has both."""
    return {
        case: (before, after)
        for case, after in candidate.items()
        if after is not None and (before := baseline.get(case)) is not None
    }


def measure(
    baseline: Scores,
    candidate: Scores,
    scale: Scale,
    clusters: Clusters | None = None,
    at_worst: Scores | None = None,
) -> Difference:
    """`at_worst` has the candidate's scores with each unscored repeat counted as the lowest."""
    _check(baseline, candidate, scale)
    pairs = pair(baseline, candidate)
    digits = _SIGNIFICANT_DIGITS - math.ceil(math.log10(max(map(abs, scale))))
    deltas = [0.0 if a == b else round(float(b) - float(a), digits) for a, b in pairs.values()]
    totals = _totals(zip(pairs, deltas, strict=True), clusters or {})
    noise = 10.0 ** (2 - digits) / 2
    changed = sum(abs(total) > noise for total, _ in totals)
    pass_fail = all(before in scale and after in scale for before, after in pairs.values())

    whole = len(pairs) == len(baseline) == len(candidate)
    missing = [] if whole else [case for case in {**baseline, **candidate} if case not in pairs]

    mean = error = p_value = worst_case = None
    if pairs:
        mean = fmean(deltas) if changed else 0.0
        error = _clustered_error(totals, mean)
        if pass_fail and len(totals) == len(pairs):
            p_value = mcnemar(sum(d > 0 for d in deltas), sum(d < 0 for d in deltas))
        else:
            sign_flip_bound = 2.0 ** (1 - changed)
            p_value = min(1.0, max(t_test(mean, error, len(totals) - 1), sign_flip_bound))
        worst_case = round(_worst_case(baseline, at_worst or candidate, scale[0]), digits)
    return Difference(
        scale=scale,
        paired=len(pairs),
        missing=missing,
        added=[case for case in missing if case not in baseline],
        totals=totals,
        changed_units=changed,
        pass_fail=pass_fail,
        mean=mean,
        candidate_mean=fmean([after for _, after in pairs.values()]) if pairs else None,
        standard_error=error,
        p_value=p_value,
        worst_case=worst_case,
    )


def mcnemar(improved: int, worsened: int) -> float:
    """McNemar's exact test, two-sided."""
    if improved == worsened:
        return 1.0
    return min(1.0, 2 * at_most_heads(min(improved, worsened), improved + worsened))


def t_test(mean: float, error: float | None, degrees: float) -> float:
    """The two-sided p of Student's t."""
    if error is None or mean == 0:
        return 1.0
    return 2 * t_above(degrees, abs(mean) / error) if error else 0.0


def _totals(deltas: Iterable[tuple[str, float]], clusters: Clusters) -> list[tuple[float, int]]:
    alone, by_cluster = [], defaultdict(list)
    for case, delta in deltas:
        if (cluster := clusters.get(case)) is None:
            alone.append((delta, 1))
        else:
            by_cluster[cluster].append(delta)
    return alone + [(math.fsum(unit), len(unit)) for unit in by_cluster.values()]


def _worst_case(baseline: Scores, candidate: Scores, lowest: float) -> float:
    return fmean(
        [
            (lowest if (after := candidate.get(case)) is None else after) - before
            for case, before in baseline.items()
            if before is not None
        ]
    )


def _clustered_error(totals: list[tuple[float, int]], mean: float) -> float | None:
    """The cluster-robust standard error with the G/(G-1) correction; the usual one if G = n."""
    if (units := len(totals)) < 2:
        return None
    squares = math.fsum([(total - mean * size) ** 2 for total, size in totals])
    return math.sqrt(squares * units / (units - 1)) / sum([size for _, size in totals])


def _check(baseline: Scores, candidate: Scores, scale: Scale) -> None:
    low, high = scale
    if not -math.inf < low < high < math.inf:
        raise InputError(f"A scale runs from a lower to a higher number, not {low:g} to {high:g}.")
    for side, scores in (("baseline", baseline), ("candidate", candidate)):
        if not isinstance(scores, Mapping):
            raise InputError(f"The {side} must map each case's id to its score, as a dict does.")
        for case, score in scores.items():
            if score is not None and not (isinstance(score, _NUMBER) and low <= score <= high):
                raise InputError(
                    f"The {side}'s score for case {case} is {score!r}, "
                    f"which is not on the scale from {low:g} to {high:g}. "
                    "Correct the score, or give the scale that it is on."
                )
    if baseline.keys().isdisjoint(candidate):
        raise InputError(
            "The two runs have no case in common, so they cannot be compared. "
            "Compare runs of the same suite, or give their cases the same ids."
        )
