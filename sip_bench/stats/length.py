"""How much of a gain the answers' length may explain: model judges favour long ones."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sip_bench.core.records.decisions import LEVEL
from sip_bench.stats.decision import Decision
from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.paired import Clusters, unit_of


@dataclass(frozen=True)
class LengthFit:
    """Each case's gain, regressed on how much its answer grew."""

    at_equal_length: float
    interval: tuple[float, float]
    slope_interval: tuple[float, float]


def fit_length(
    gains: Mapping[str, float],
    growth: Mapping[str, float],
    clusters: Clusters | None = None,
    alpha: float = LEVEL,
    weights: Mapping[str, float] | None = None,
) -> LengthFit | None:
    """Fit a line with cluster-robust errors, or give None if every answer grew alike."""
    import numpy as np

    x = np.array([growth[case] for case in gains])
    y = np.array(list(gains.values()))
    numbers: dict[Hashable, int] = {}
    unit = [numbers.setdefault(unit_of(case, clusters), len(numbers)) for case in gains]
    if (units := len(numbers)) < 3 or math.isclose(x.min(), x.max()):
        return None
    design = np.column_stack([np.ones(len(x)), x])
    root = np.sqrt([weights[case] if weights else 1 for case in gains])
    influences = np.linalg.pinv(design * root[:, None]) * root
    intercept, slope = influences @ y
    pulls = influences * (y - intercept - slope * x)
    critical = t_quantile(units - 2, 1 - alpha / 2) * math.sqrt(units / (units - 2))

    def interval(estimate: float, pull: Any) -> tuple[float, float]:
        reach = critical * math.hypot(*np.bincount(unit, pull))
        # A perfect fit leaves an estimate of a few last bits and no error, so both are rounded.
        return round(float(estimate) - reach, 9), round(float(estimate) + reach, 9)

    return LengthFit(float(intercept), interval(intercept, pulls[0]), interval(slope, pulls[1]))


def doubting_fits(
    gains: Mapping[str, float],
    ratios: Mapping[str, float],
    clusters: Clusters | None,
    win: Decision,
    span: float,
) -> list[LengthFit | None]:
    """List the fits in which a win does not hold at equal length, if length could have given it.

    A judge may pay for length or for its logarithm, so both are fitted. That its effect is not
    significant clears nothing, since padding that is nearly uniform hides its own effect. But no
    judge is taken to pay more than the scale's whole span for twice the length.
    """
    doublings = {case: math.log2(ratios[case]) for case in gains}
    if not gains or (grown := fmean(doublings.values())) <= 0:
        return []
    could_explain = grown * span >= fmean(gains.values()) - win.bar
    added = {case: ratios[case] - 1 for case in gains}
    # The longest answers meet the top of the scale, which would bend the line, so they weigh less.
    weights = {case: max(ratios[case], 1) ** -2 for case in gains}
    fits = [
        fit_length(gains, doublings, clusters, win.alpha),
        fit_length(gains, added, clusters, win.alpha, weights),
    ]

    def doubts(fit: LengthFit | None) -> bool:
        if fit is None:
            return could_explain
        return fit.interval[0] <= win.bar and (could_explain or fit.slope_interval[0] > 0)

    return list(filter(doubts, fits))
