"""What size of change so many cases can detect, and how many would settle a comparison."""

import math
from statistics import NormalDist

from sip_bench.core.records.decisions import LEVEL, Goal, level_of_try
from sip_bench.stats.distributions import poisson_mean_to_reach, t_quantile
from sip_bench.stats.paired import Difference

ALPHA = LEVEL
POWER = 0.8
FEWEST_UNITS = 6
"""Below this, even a clean sweep has a sign-flip p above 0.05."""
_FEWEST_FOR_DISASTERS = 42
"""Fewer units count as so many, which keeps the rate of unseen disasters to one in 15."""
_MOST_UNITS = 10**7
_CHANCE_TO_SETTLE = 0.75
TYPICAL_SPREAD = math.sqrt(2)
"""The SD of per-case differences when each run's 1-10 scores carry a point of noise."""


def fewest_units(alpha: float) -> int:
    """How many units must differ before the sign-flip bound lets p fall below alpha."""
    return math.floor(1 - math.log2(alpha)) + 1


def detectable_change(
    units: int, spread: float = TYPICAL_SPREAD, alpha: float = ALPHA
) -> float | None:
    """The true change that would be found four times in five."""
    if units < fewest_units(alpha):
        return None
    reach = t_quantile(units - 1, 1 - alpha / 2) + t_quantile(units - 1, POWER)
    return reach * spread / math.sqrt(units)


def detectable_in(difference: Difference, half_width: float, alpha: float) -> float | None:
    """The same for a finished comparison, never claiming more precision than its interval has."""
    units = difference.units
    if units < fewest_units(alpha):
        return None
    spread = half_width * math.sqrt(units) / t_quantile(units - 1, 1 - alpha / 2)
    change = detectable_change(units, spread, alpha) or 0
    if difference.pass_fail:
        flips = poisson_mean_to_reach(fewest_units(alpha), POWER)
        change = max(change, flips * difference.span / units)
    return min(change, difference.span) or None


def hidden_loss(difference: Difference, units: float, chances: int = 1) -> float:
    """Give what the candidate would lose to disasters too rare to show in so many units.

    A disaster has the lowest score. Its rate follows the rule of three, whose 3 is -ln(0.05). One
    of many tries may miss far commoner disasters, so the `chances` share that 0.05.
    """
    floor = difference.scale[0]
    mean = floor if difference.candidate_mean is None else difference.candidate_mean
    missed = 3 + math.log(chances)
    return missed / (max(units, _FEWEST_FOR_DISASTERS) + missed) * (mean - floor)


def units_needed(
    difference: Difference, *, margin: float, goal: Goal, alpha: float, attempt: int, rivals: int
) -> int | None:
    """Give the number of units, in all, that would end in a verdict at least three times in four.

    The change seen is itself uncertain. So the number must do on average over the true changes
    that fit it, and for the hardest of them: none at all, and half of the margin either way.
    """
    seen, mean, bar = difference.units, difference.mean or 0, goal.bar(margin)
    error, alpha_to_deploy = difference.standard_error, level_of_try(alpha, attempt)
    if error is None:
        error = difference.span / 6  # One unit shows no spread, so a usual one is assumed.
    if difference.pass_fail:  # A flip that is rare may not have shown up yet.
        error = max(error, difference.span / seen)
    doubt = max(error, 1e-9 * difference.span)
    # The spread is an estimate too, so it is taken one standard error higher.
    spread = doubt * math.sqrt(seen) * (1 + 1 / math.sqrt(2 * max(seen - 1, 1)))
    hardest = [0.0] if bar else [0.0, margin / 2, -margin / 2]
    truths = [(mean, error)]
    truths += [(truth, 0) for truth in hardest if margin and abs(truth - mean) < 3 * doubt]

    def chance_of_verdict(units: float, truth: float, uncertainty: float) -> float:
        new = 1 - seen / units
        noise = math.hypot(new * uncertainty, spread * math.sqrt(new / units))
        below = NormalDist(mean + new * (truth - mean), noise).cdf
        reach, reach_to_deploy = (
            t_quantile(units - 1, 1 - level / 2) * spread / math.sqrt(units)
            for level in (alpha, alpha_to_deploy)
        )
        win = bar + max(reach_to_deploy, hidden_loss(difference, units, rivals * attempt**2))
        alike = 0 if bar else max(0, min(reach, margin - reach))
        return 1 - below(win) + below(bar - reach) + below(alike) - below(-alike)

    room = abs(mean - bar) if bar else margin - abs(mean)
    fewest = fewest_units(alpha_to_deploy)
    units = max(fewest, seen + 1, _units_to_pass_the_exact_bounds(difference, room, fewest))
    while units < _MOST_UNITS:
        if all(chance_of_verdict(units, *truth) >= _CHANCE_TO_SETTLE for truth in truths):
            return math.ceil(units)
        units = max(units + 1, units * 1.05)
    return None


def _units_to_pass_the_exact_bounds(difference: Difference, room: float, fewest: int) -> float:
    """Either enough units come to differ, or the rule of three fits within the margin."""
    changed = difference.changed_units
    to_differ = fewest * difference.units / changed if changed else math.inf
    return min(to_differ, 3 * difference.span / room if room > 0 else math.inf)
