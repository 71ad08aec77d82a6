"""How well predictions order things. None of this needs a judge."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import covariance, fmean

from sip_bench.stats.distributions import t_quantile

_Z_95 = 1.959964
_Z_POWER = 0.841621
"""For finding a true difference four times in five."""

Ratings = tuple[Sequence[float], Sequence[float]]
"""What one predictor gave the hits, and what it gave the flops."""


def percentiles(values: Sequence[float]) -> list[float]:
    """Ties share their average."""
    return [100 * share for share in _shares_below(values, values)]


def auc(hits: Sequence[float], flops: Sequence[float]) -> float | None:
    """Give the share of hit and flop pairs in which the hit is rated higher; a tie counts half."""
    return fmean(_shares_below(hits, flops)) if hits and flops else None


def auc_interval(observed: float, hits: int, flops: int) -> tuple[float, float]:
    """Newcombe's (2006) 95% score interval, which keeps its width at an AUC of 0 or 1."""
    import numpy as np

    area = np.linspace(0, 1, 2001)
    others = (hits + flops) / 2 - 1
    shape = 1 + others * ((1 - area) / (2 - area) + area / (1 + area))
    error = np.sqrt(area * (1 - area) * shape / (hits * flops))
    plausible = area[np.abs(area - observed) <= _Z_95 * error]
    return float(plausible.min(initial=observed)), float(plausible.max(initial=observed))


def auc_difference_interval(first: Ratings, second: Ratings) -> tuple[float, float]:
    """The 95% interval of the first AUC less the second, both measured on the same cases.

    It joins their score intervals (Zou and Donner, 2008) by their correlation (DeLong, DeLong and
    Clarke-Pearson, 1988). DeLong's own interval has no width when both AUCs are near 1.
    """
    ours, theirs = _placements(*first), _placements(*second)
    spread = _covariance(ours, ours) * _covariance(theirs, theirs)
    alike = _covariance(ours, theirs) / math.sqrt(spread) if spread > 1e-20 else 0
    # The correlation is itself an estimate, which on few cases makes for too many false wins.
    widening = t_quantile(max(1, sum(map(len, first)) - 2), 0.975) / _Z_95

    def joined(a: float, b: float) -> float:
        return widening * math.sqrt(max(0, a**2 + b**2 - 2 * alike * a * b))

    own, other = fmean(ours[0]), fmean(theirs[0])
    own_low, own_high = auc_interval(own, *map(len, first))
    other_low, other_high = auc_interval(other, *map(len, second))
    return (
        max(-1, own - other - joined(own - own_low, other_high - other)),
        min(1, own - other + joined(own_high - own, other - other_low)),
    )


def _placements(hits: Sequence[float], flops: Sequence[float]) -> Ratings:
    return _shares_below(hits, flops), _shares_below(flops, hits)


def _shares_below(values: Sequence[float], others: Sequence[float]) -> list[float]:
    """Give, for each value, the share of the others that is below it. A tie counts half."""
    ordered, twice = sorted(others), 2 * len(others)
    return [(bisect_left(ordered, v) + bisect_right(ordered, v)) / twice for v in values]


def _covariance(first: Ratings, second: Ratings) -> float:
    """Give the covariance of two AUCs, from their placements."""
    tiers = zip(first, second, strict=True)
    return sum(covariance(a, b) / len(a) for a, b in tiers if len(a) > 1)


def detectable_lead(per_tier: int) -> float:
    """The lead in AUC over chance that so many hits, and as many flops, would detect."""
    return (_Z_95 + _Z_POWER) * math.sqrt((2 * per_tier + 1) / 12) / per_tier


def detectable_in(interval: tuple[float, float]) -> float:
    """The same for a lead that has been measured, from its 95% interval."""
    return (_Z_95 + _Z_POWER) * (interval[1] - interval[0]) / (2 * _Z_95)


def tier_accuracy(hits: Sequence[float], flops: Sequence[float]) -> float | None:
    """The share of predicted percentiles on the right side of 50; exactly 50 counts half."""
    leads = [*(hit - 50 for hit in hits), *(50 - flop for flop in flops)]
    return fmean(0.5 if lead == 0 else lead > 0 for lead in leads) if leads else None


def spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    from scipy.stats import spearmanr

    if min(len(set(first)), len(set(second))) < 2:
        return None
    return float(spearmanr(first, second).statistic)
