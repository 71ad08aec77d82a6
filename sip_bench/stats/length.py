"""How much of a gain the answers' length may explain: model judges favour long ones."""

import math
from dataclasses import dataclass
from statistics import fmean

from sip_bench.core.records.decisions import LEVEL
from sip_bench.stats.decision import Decision
from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.paired import Array


@dataclass(frozen=True)
class LengthFit:
    """Each case's gain, regressed on how much its answer grew."""

    at_equal_length: float
    interval: tuple[float, float]
    slope_interval: tuple[float, float]


def fit_length(
    gains: Array, growth: Array, unit: Array, alpha: float = LEVEL, weights: "Array | float" = 1
) -> LengthFit | None:
    """Fit a line with cluster-robust errors, or give None if every answer grew alike.

    `unit` has the number of each case's unit.
    """
    import numpy as np

    if (units := int(unit.max()) + 1) < 3 or math.isclose(growth.min(), growth.max()):
        return None
    design = np.column_stack([np.ones(len(growth)), growth])
    root = np.sqrt(weights) * np.ones(len(growth))
    influences = np.linalg.pinv(design * root[:, None]) * root
    intercept, slope = influences @ gains
    pulls = influences * (gains - intercept - slope * growth)
    critical = t_quantile(units - 2, 1 - alpha / 2) * math.sqrt(units / (units - 2))

    def interval(estimate: float, pull: Array) -> tuple[float, float]:
        reach = critical * float(np.linalg.norm(np.bincount(unit, pull)))
        # A perfect fit leaves an estimate of a few last bits and no error, so both are rounded.
        return round(float(estimate) - reach, 9), round(float(estimate) + reach, 9)

    return LengthFit(float(intercept), interval(intercept, pulls[0]), interval(slope, pulls[1]))


def doubting_fits(
    gains: Array, ratios: Array, unit: Array, win: Decision, span: float
) -> list[LengthFit | None]:
    """List the fits in which a win does not hold at equal length, if length could have given it.

    A judge may pay for length or for its logarithm, so both are fitted. That its effect is not
    significant clears nothing, since padding that is nearly uniform hides its own effect. But no
    judge is taken to pay more than the scale's whole span for twice the length.
    """
    import numpy as np

    doublings = np.log2(ratios)
    if not len(gains) or (grown := fmean(doublings.tolist())) <= 0:
        return []
    could_explain = grown * span >= fmean(gains.tolist()) - win.bar
    # The longest answers meet the top of the scale, which would bend the line, so they weigh less.
    weights = ratios.clip(min=1) ** -2
    fits = [
        fit_length(gains, doublings, unit, win.alpha),
        fit_length(gains, ratios - 1, unit, win.alpha, weights),
    ]

    def doubts(fit: LengthFit | None) -> bool:
        if fit is None:
            return could_explain
        return fit.interval[0] <= win.bar and (could_explain or fit.slope_interval[0] > 0)

    return list(filter(doubts, fits))
