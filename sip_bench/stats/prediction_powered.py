"""People's mean difference, from their labels on a random sample and a judge's scores on all.

The estimate is PPI++ (Angelopoulos, Duchi and Zrnic, 2023, arXiv 2311.01453). It is unbiased
whatever the judge's bias, and the better the judge, the narrower its interval.
"""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, linear_regression

from sip_bench.stats.distributions import both_below, t_quantile
from sip_bench.stats.paired import Clusters, t_test, unit_of
from sip_bench.stats.power import ALPHA, FEWEST_UNITS

LOOKS = {20: 0.002, 40: 0.035, 80: 0.015, 160: 0.01}
"""The numbers of labelled pairs at which the verdict is tested, each with the level it spends."""
LAST_LEVEL = 0.01
USUAL_LOOK = 40
MOST_SKIPPED = 0.1
"""The share of a look's pairs that may be passed over before the sample is no longer random."""
_STRATA = 20
_LEVELS = [ALPHA * tenths / 10 for tenths in range(1, 11)]
"""A look is tested at a round level, and never at a wider one than the usual test."""
_LIKELY = 0.75
_UNSEEN_ERRORS = 3.5
"""A sample that shows none of a judge's errors does not rule out about this many of them."""


@dataclass(frozen=True, kw_only=True)
class Look:
    """One test of the verdict, on the first labelled pairs in a sample's order."""

    labelled: list[str]
    skipped: list[str]

    @property
    def random(self) -> bool:
        return len(self.skipped) <= MOST_SKIPPED * len(self.labelled)


@dataclass(frozen=True, kw_only=True)
class CorrectedMean:
    mean: float
    standard_error: float
    sampling_variance: float
    """The part of the variance that falls as more pairs are labelled."""
    labels: int
    units: int
    labelled_units: int
    """How many of the independent cases or clusters have labels."""
    judge_weight: float
    """The paper's lambda: 0 ignores the judge, and 1 takes its differences at face value."""

    def interval(self, alpha: float) -> tuple[float, float]:
        reach = t_quantile(self._degrees, 1 - alpha / 2) * self.standard_error
        return self.mean - reach, self.mean + reach

    def p_value(self) -> float:
        return t_test(self.mean, self.standard_error, self._degrees)

    def error_with(self, labels: int) -> float:
        """Return the standard error that so many labelled pairs would give."""
        change = self.sampling_variance * (self.labels / labels - 1)
        return math.sqrt(self.standard_error**2 + change)

    def levels(self, pairs: int, share: float = 1) -> dict[int, float]:
        """Give each look's two-sided level, for a test that has this share of the usual level.

        A look spends its level only on wins that the look before would not have given (Slud and
        Wei, 1982). Where clusters limit the test and labels do not, the looks nearly repeat each
        other, so each can be far wider than what it spends.
        """
        spent = {size: level * share for size, level in planned_looks(pairs).items()}
        levels = dict(spent)
        for earlier, size in pairwise(spent):
            correlation = self.error_with(size) / self.error_with(earlier)
            for level in (each * share for each in _LEVELS):
                if _new_wins(levels[earlier], level, correlation) <= spent[size] / 2:
                    levels[size] = max(level, spent[size])
        return levels

    @property
    def _degrees(self) -> float:
        """Satterthwaite's (1946), since the judge's part of the variance rests on all units."""
        share = self.sampling_variance / self.standard_error**2
        of_labels, of_all = max(1, self.labelled_units - 2), max(1, self.units - 1)
        return min(of_all, 1 / (share**2 / of_labels + (1 - share) ** 2 / of_all))


def spread_order(judged: Mapping[str, float], seed: str) -> list[str]:
    """Return a random order whose every start is spread over the judge's differences.

    Each pair is as likely as any other to come early. But a plain shuffle could miss all of
    the few large gains that a fooled judge sees, and this cannot.
    """
    dice, lots = random.Random(seed), {}
    ranked = sorted(dice.sample(sorted(judged), len(judged)), key=judged.__getitem__)
    for start, end in pairwise(len(ranked) * step // _STRATA for step in range(_STRATA + 1)):
        for place, pair in enumerate(dice.sample(ranked[start:end], end - start)):
            lots[pair] = (place + dice.random()) / (end - start)
    return sorted(lots, key=lots.__getitem__)


def planned_looks(pairs: int) -> dict[int, float]:
    """The last look is at all pairs. It takes the level of the first look that they cannot fill."""
    last = next(
        (level for size, level in LOOKS.items() if size >= max(pairs, USUAL_LOOK)), LAST_LEVEL
    )
    return {size: level for size, level in LOOKS.items() if size < pairs} | {pairs: last}


def latest_look(order: Sequence[str], labelled: Collection[str]) -> Look | None:
    """Labels past a look wait for the next, so stopping at a lucky moment gains nothing."""
    done = [case for case in order if case in labelled]
    size = max((size for size in planned_looks(len(order)) if size <= len(done)), default=0)
    if not size:
        return None
    passed = order[: order.index(done[size - 1])]
    skipped = [case for case in passed if case not in labelled]
    return Look(labelled=done[:size], skipped=skipped)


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
    # Few labels may show no disagreement. So a few more errors like those seen are added, as
    # Agresti and Coull (1998) do for a share, and the sum is at least that of a few large ones.
    seen = math.fsum(residual**2 for residual in residuals.values())
    like_those_seen = _UNSEEN_ERRORS * _typical_size(residuals.values()) ** 2
    unseen = max(like_those_seen, _UNSEEN_ERRORS * large_error**2 - seen)
    variance = max(_variance(influence, None), _variance(influence, clusters))
    variance += leverage**2 * unseen
    return CorrectedMean(
        mean=mean,
        standard_error=math.sqrt(variance),
        sampling_variance=min(variance, leverage**2 * (seen + unseen)),
        labels=len(labelled),
        units=len({unit_of(case, clusters) for case in predicted}),
        labelled_units=len({unit_of(case, clusters) for case in labelled}),
        judge_weight=weight,
    )


def labels_to_settle(found: CorrectedMean, levels: Mapping[int, float], bar: float) -> int | None:
    """Return the first later look that would probably part the estimate from the bar."""
    later, lead = [size for size in levels if size > found.labels], abs(found.mean - bar)
    if found.labels < USUAL_LOOK:  # The first look is too small to forecast from.
        return min(later, default=None)
    for size in later:
        error = found.error_with(size)
        # The estimate will move with the new labels, by about what they take off its variance.
        drift = t_quantile(math.inf, _LIKELY) * math.sqrt(found.standard_error**2 - error**2)
        if lead - drift > t_quantile(min(size, found.units), 1 - levels[size] / 2) * error:
            return size
    return max(later, default=None) if lead > found.standard_error else None


def _new_wins(earlier_level: float, level: float, correlation: float) -> float:
    """The chance that a look gives a false win where the one before gave none."""
    earlier, now = (t_quantile(math.inf, 1 - each / 2) for each in (earlier_level, level))
    return 1 - earlier_level / 2 - both_below(earlier, now, min(correlation, 0.999))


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
