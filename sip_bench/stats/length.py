"""How much of a gain the answers' length may explain: model judges favour long ones."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from statistics import fmean, linear_regression

from sip_bench.core.records.decisions import LEVEL
from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.paired import Clusters, unit_of

_MUCH_LONGER = math.log(1.5)


@dataclass(frozen=True)
class LengthFit:
    """Each case's gain, regressed on the logarithm of the ratio of its answers' lengths."""

    at_equal_length: float
    interval: tuple[float, float]
    slope_interval: tuple[float, float]


def log_ratio(before: float, after: float) -> float:
    return math.log(max(after, 1) / max(before, 1))


def fit_length(
    gains: Mapping[str, float], growth: Mapping[str, float], clusters: Clusters | None = None
) -> LengthFit | None:
    """Fit a line with cluster-robust errors, or give None if every answer grew alike."""
    x, y = [growth[case] for case in gains], list(gains.values())
    units = len({unit_of(case, clusters) for case in gains})
    if units < 3 or math.isclose(min(x), max(x)):
        return None
    slope, intercept = linear_regression(x, y)
    centre = fmean(x)
    squares = math.fsum((grown - centre) ** 2 for grown in x)
    critical = t_quantile(units - 2, 1 - LEVEL / 2) * math.sqrt(units / (units - 2))

    def interval(estimate: float, weights: list[float]) -> tuple[float, float]:
        pulls: dict[Hashable, float] = defaultdict(float)
        for case, weight in zip(gains, weights, strict=True):
            residual = gains[case] - intercept - slope * growth[case]
            pulls[unit_of(case, clusters)] += weight * residual
        reach = critical * math.hypot(*pulls.values())
        # A perfect fit leaves an estimate of a few last bits and no error, so both are rounded.
        return round(estimate - reach, 9), round(estimate + reach, 9)

    of_slope = [(grown - centre) / squares for grown in x]
    of_intercept = [1 / len(x) - centre * weight for weight in of_slope]
    return LengthFit(intercept, interval(intercept, of_intercept), interval(slope, of_slope))


def may_be_length(
    gains: Mapping[str, float], growth: Mapping[str, float], fit: LengthFit | None, bar: float = 0
) -> bool:
    """Say whether longer answers alone could have lifted the gain over the bar."""
    if not gains or (grown := fmean(growth[case] for case in gains)) <= 0:
        return False
    if fit is None:
        return grown > _MUCH_LONGER
    least, most = fit.slope_interval
    if least > 0 and fit.interval[0] <= bar:
        return True
    # Padding that is nearly uniform hides its own effect from the first test.
    return grown > _MUCH_LONGER and most * grown >= fmean(gains.values()) - bar
