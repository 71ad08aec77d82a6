"""People's mean difference, from their labels on a random sample and a judge's scores on all.

The estimate is PPI++ (Angelopoulos, Duchi and Zrnic, 2023, arXiv 2311.01453). It is unbiased
whatever the judge's bias, and the better the judge, the narrower its interval.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, linear_regression

from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.paired import Clusters, t_test, unit_of
from sip_bench.stats.power import FEWEST_UNITS

LOOKS = {20: 0.002, 40: 0.035, 80: 0.015, 160: 0.01}
"""The numbers of labelled pairs at which the verdict is tested, each with its two-sided level."""
LAST_LEVEL = 0.01
USUAL_LOOK = 40
MOST_SKIPPED = 0.1
"""The share of a look's pairs that may be passed over before the sample is no longer random."""
_LIKELY = 0.75
_UNSEEN_ERRORS = 3.5
"""A sample that shows none of a judge's errors does not rule out about this many of them."""


@dataclass(frozen=True, kw_only=True)
class Look:
    """One test of the verdict, on the first labelled pairs in a sample's order."""

    labelled: list[str]
    skipped: list[str]
    level: float

    @property
    def random(self) -> bool:
        return len(self.skipped) <= MOST_SKIPPED * len(self.labelled)


@dataclass(frozen=True, kw_only=True)
class CorrectedMean:
    mean: float
    standard_error: float
    least_error: float
    """The part of the standard error that no number of labels would remove."""
    labelled_units: int
    """How many independent cases or clusters have labels."""
    judge_weight: float
    """The paper's lambda: 0 ignores the judge, and 1 takes its differences at face value."""

    def interval(self, alpha: float) -> tuple[float, float]:
        reach = t_quantile(self._degrees, 1 - alpha / 2) * self.standard_error
        return self.mean - reach, self.mean + reach

    def p_value(self, null: float = 0) -> float:
        return t_test(self.mean - null, self.standard_error, self._degrees)

    @property
    def _degrees(self) -> int:
        return max(1, self.labelled_units - 2)


def planned_looks(pairs: int) -> dict[int, float]:
    """The last look is at all pairs. It takes the level of the first look that they cannot fill."""
    last = next(
        (level for size, level in LOOKS.items() if size >= max(pairs, USUAL_LOOK)), LAST_LEVEL
    )
    return {size: level for size, level in LOOKS.items() if size < pairs} | {pairs: last}


def latest_look(order: Sequence[str], labelled: Collection[str]) -> Look | None:
    """Labels past a look wait for the next, so stopping at a lucky moment gains nothing."""
    done = [case for case in order if case in labelled]
    looks = planned_looks(len(order))
    size = max((size for size in looks if size <= len(done)), default=0)
    if not size:
        return None
    passed = order[: order.index(done[size - 1])]
    skipped = [case for case in passed if case not in labelled]
    return Look(labelled=done[:size], skipped=skipped, level=looks[size])


def estimate(
    judged: Mapping[str, float],
    labelled: Mapping[str, float],
    span: float,
    *,
    clusters: Clusters | None = None,
    skipped: Collection[str] = (),
    unchanged: Collection[str] = (),
) -> CorrectedMean:
    """`judged` and `labelled` map cases to differences: the judge's on all, people's on a sample.

    `unchanged` are further cases, with one answer on both sides and so a difference of 0.
    A `skipped` case may hide an error of the judge, so it counts as one against the candidate.
    """
    weight = _judge_weight(judged, labelled)
    errors = {case: value - weight * judged[case] for case, value in labelled.items()}
    large_error = _large_error(judged.values(), labelled.values(), span)
    worst = min(fmean(errors.values()) - large_error, *errors.values())
    errors |= dict.fromkeys(skipped, worst)
    bias = fmean(errors.values())
    predicted = {case: weight * value + bias for case, value in judged.items()}
    predicted |= dict.fromkeys(unchanged, 0.0)
    mean = fmean(predicted.values())

    # Each case moves the estimate through its prediction and, if labelled, through its residual.
    cases, sampled = len(predicted), len(errors)
    residuals = {case: error - bias for case, error in errors.items()}
    leverage = len(judged) / cases / math.sqrt(sampled * max(1, sampled - 2))
    influence = {
        case: (value - mean) / cases + leverage * residuals.get(case, 0)
        for case, value in predicted.items()
    }
    variance = max(_variance(influence, None), _variance(influence, clusters))
    variance += leverage**2 * _unseen_squares(list(residuals.values()), large_error)
    of_predictions = {case: (value - mean) / cases for case, value in predicted.items()}
    return CorrectedMean(
        mean=mean,
        standard_error=math.sqrt(variance),
        least_error=math.sqrt(min(variance, _variance(of_predictions, clusters))),
        labelled_units=len({unit_of(case, clusters) for case in labelled}),
        judge_weight=weight,
    )


def labels_to_settle(
    found: CorrectedMean, labelled: int, pairs: int, bar: float, strictness: float
) -> int | None:
    """Return the first later look that would probably part the estimate from the bar.

    `strictness` is the share of each look's level that this comparison may use.
    """
    later = {size: level for size, level in planned_looks(pairs).items() if size > labelled}
    if labelled < USUAL_LOOK:  # The first look is too small to forecast from.
        return min(later, default=None)
    from_labels = found.standard_error**2 - found.least_error**2
    for size, level in later.items():
        error = math.sqrt(found.least_error**2 + from_labels * labelled / size)
        # The estimate will move with the new labels, by about what they take off its variance.
        drift = t_quantile(math.inf, _LIKELY) * math.sqrt(found.standard_error**2 - error**2)
        if abs(found.mean - bar) - drift > t_quantile(size, 1 - level * strictness / 2) * error:
            return size
    if later and abs(found.mean - bar) > found.standard_error:
        return pairs
    return None


def _judge_weight(judged: Mapping[str, float], labelled: Mapping[str, float]) -> float:
    """The slope of people's differences on the judge's, which gives the least variance."""
    predictions = [judged[case] for case in labelled]
    if len(set(predictions)) < 2:
        return 0.0
    return min(1.0, max(0.0, linear_regression(predictions, list(labelled.values())).slope))


def _large_error(judged: Collection[float], labelled: Collection[float], span: float) -> float:
    """An error that the sample missed may be as large as the differences that make up the mean."""
    if sum(value != 0 for value in labelled) < FEWEST_UNITS:
        return span
    return max(_typical_size(judged), _typical_size(labelled))


def _unseen_squares(residuals: Sequence[float], large_error: float) -> float:
    """What to add to the residuals' sum of squares, since few labels may show no disagreement.

    A few more errors like those seen are added, as Agresti and Coull (1998) do for a share.
    The sum is never less than that of a few large errors.
    """
    seen = math.fsum(residual**2 for residual in residuals)
    return max(
        _UNSEEN_ERRORS * _typical_size(residuals) ** 2, _UNSEEN_ERRORS * large_error**2 - seen
    )


def _typical_size(values: Iterable[float]) -> float:
    """The mean size, weighted by size, so that many zeros do not hide a few large values."""
    sizes = [abs(value) for value in values]
    total = math.fsum(sizes)
    return math.fsum(size**2 for size in sizes) / total if total else 0.0


def _variance(influence: Mapping[str, float], clusters: Clusters | None) -> float:
    totals: dict[Hashable, float] = defaultdict(float)
    for case, value in influence.items():
        totals[unit_of(case, clusters)] += value
    units = len(totals)
    return math.fsum(total**2 for total in totals.values()) * units / max(1, units - 1)
