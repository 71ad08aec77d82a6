"""Descriptive figures. What is undefined is None."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev, variance

from sip_bench.stats.paired import t_test

_EFFECT_LABELS = ((0.2, "negligible"), (0.5, "small"), (0.8, "medium"), (math.inf, "large"))


def mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def standard_deviation(values: Sequence[float]) -> float | None:
    return stdev(values) if len(values) > 1 else None


def trimmed_mean(values: Sequence[float]) -> float | None:
    """The Olympic mean: without one highest and one lowest score, if there are at least three."""
    return mean(sorted(values)[1:-1] if len(values) >= 3 else values)


def wilson_interval(hits: float, total: int) -> tuple[float, float]:
    """Give Wilson's (1927) 95% interval of a share, which has a width even if all or none hit."""
    z = NormalDist().inv_cdf(0.975)
    middle = hits + z**2 / 2
    reach = z * math.sqrt(max(0, hits * (total - hits)) / total + z**2 / 4)
    return max(0, (middle - reach) / (total + z**2)), min(1, (middle + reach) / (total + z**2))


def welch_p(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Make Welch's two-sample t-test, which ignores that the runs share their cases.

    Every report has it, and loading scipy.stats would delay each run's verdict by half a second.
    """
    if min(len(first), len(second)) < 2:
        return None
    a, b = _variance(first) / len(first), _variance(second) / len(second)
    if a + b == 0:
        return None
    degrees = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    return t_test(fmean(second) - fmean(first), math.sqrt(a + b), degrees)


def cohens_d(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Second minus first, in pooled standard deviations."""
    if min(len(first), len(second)) < 2:
        return None
    squares = sum((len(values) - 1) * _variance(values) for values in (first, second))
    pooled = math.sqrt(squares / (len(first) + len(second) - 2))
    return (fmean(second) - fmean(first)) / pooled if pooled else None


def paired_effect(deltas: Sequence[float]) -> float | None:
    """Cohen's d_z: the mean difference in standard deviations of the differences."""
    spread = math.sqrt(_variance(deltas)) if len(deltas) > 1 else 0
    return fmean(deltas) / spread if spread else None


def effect_label(effect: float) -> str:
    return next(label for limit, label in _EFFECT_LABELS if abs(effect) < limit)


def _variance(values: Sequence[float]) -> float:
    """Averages that differ only in their last bits have no spread to divide by."""
    return 0 if math.isclose(min(values), max(values)) else variance(values)
