"""The paired difference between two runs, and the test of whether it is chance."""

import math
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from itertools import compress
from numbers import Real
from statistics import fmean
from typing import TYPE_CHECKING, Any, TypeAlias

from sip_bench.core.errors import InputError
from sip_bench.core.records import Scale
from sip_bench.stats.distributions import at_most_heads, t_above

if TYPE_CHECKING:  # numpy is slow to load, and most commands decide nothing.
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[Any]"
Scores = Mapping[str, float | None]
Clusters = Mapping[str, Hashable]

MOST_MISSING = 0.05
# Averages of the same scores in another order differ in their last bits; that is no difference.
_SIGNIFICANT_DIGITS = 13
_NUMBER = float | int | Real  # The first two are many times quicker to test for.


@dataclass(frozen=True, kw_only=True, eq=False)
class Difference:
    """Candidate minus baseline. A unit is a cluster, or a case that is in none."""

    scale: Scale
    paired: int
    missing: list[str]
    """Cases that lack a score on either side."""
    added: list[str]
    """Those of them that only the candidate has. They cost no verdict."""
    totals: Array
    """For each unit, the sum of its cases' differences."""
    sizes: Array
    """For each unit, the number of its cases."""
    changed_units: int
    pass_fail: bool
    """Every paired score is at one end of the scale."""
    mean: float | None
    baseline_mean: float | None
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


def unit_numbers(cases: Collection[str], clusters: Clusters | None) -> Array:
    """Give each case the number of its unit, counted from 0."""
    import numpy as np

    if not clusters:
        return np.arange(len(cases))
    units = list(map(clusters.get, cases))
    if None in units:
        units = [unit_of(case, clusters) for case in cases]
    numbers = {unit: number for number, unit in enumerate(dict.fromkeys(units))}
    return np.array([numbers[unit] for unit in units], int)


def only(scores: Scores, cases: Collection[str]) -> Scores:
    """Keep these cases, in their order. Mostly nothing has to change, which is quick to see."""
    return scores if list(scores) == list(cases) else {case: scores.get(case) for case in cases}


def aligned(cases: Collection[str], *sides: Scores) -> tuple[list[str], Array]:
    """Give the cases that every side has a value for, and a row of those values for each side."""
    import numpy as np

    rows = np.array([list(only(side, cases).values()) for side in sides], float)
    known = ~np.isnan(rows).any(axis=0)
    return list(compress(cases, known.tolist())), rows[:, known]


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
    import numpy as np

    cases, rows = aligned(candidate, baseline, candidate)
    (before, after), (low, high) = rows, scale
    whole = len(cases) == len(baseline) == len(candidate)
    on_scale = 0 < high - low < math.inf and ((low <= rows) & (rows <= high)).all()
    if not (cases and whole and on_scale):
        check_scores(baseline, candidate, scale)
    digits = _SIGNIFICANT_DIGITS - math.ceil(math.log10(max(map(abs, scale))))
    deltas, units = (after - before).round(digits), unit_numbers(cases, clusters)
    totals, sizes = np.bincount(units, deltas).round(digits), np.bincount(units)
    changed = int((abs(totals) > 10.0 ** (2 - digits) / 2).sum())
    pass_fail = bool(((rows == low) | (rows == high)).all())
    missing = [] if whole else _missing(baseline, candidate)

    mean = error = p_value = worst_case = None
    if cases:
        mean = fmean(deltas.tolist()) if changed else 0.0
        error = _clustered_error(totals, sizes, mean)
        if pass_fail and len(totals) == len(cases):
            p_value = mcnemar(int((deltas > 0).sum()), int((deltas < 0).sum()))
        else:
            sign_flip_bound = 2.0 ** (1 - changed)
            p_value = min(1.0, max(t_test(mean, error, len(totals) - 1), sign_flip_bound))
        worst, gains = at_worst or candidate, after - before
        if missing or worst is not candidate:
            gains = _at_worst(baseline, worst, low)
        worst_case = round(fmean(gains.tolist()), digits)
    return Difference(
        scale=scale,
        paired=len(cases),
        missing=missing,
        added=[case for case in missing if case not in baseline],
        totals=totals,
        sizes=sizes,
        changed_units=changed,
        pass_fail=pass_fail,
        mean=mean,
        baseline_mean=fmean(before.tolist()) if cases else None,
        candidate_mean=fmean(after.tolist()) if cases else None,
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


def _missing(baseline: Scores, candidate: Scores) -> list[str]:
    every = {**baseline, **candidate}
    return [case for case in every if baseline.get(case) is None or candidate.get(case) is None]


def _at_worst(baseline: Scores, candidate: Scores, lowest: float) -> Array:
    filled = {c: lowest if (score := candidate.get(c)) is None else score for c in baseline}
    _, (before, after) = aligned(baseline, baseline, filled)
    gains: Array = after - before
    return gains


def _clustered_error(totals: Array, sizes: Array, mean: float) -> float | None:
    """The cluster-robust standard error with the G/(G-1) correction; the usual one if G = n."""
    if (units := len(totals)) < 2:
        return None
    squares = math.fsum(((totals - mean * sizes) ** 2).tolist())
    return math.sqrt(squares * units / (units - 1)) / int(sizes.sum())


def check_scores(baseline: Scores, candidate: Scores, scale: Scale) -> None:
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
