"""What size of change so many cases can detect, and how many would settle a comparison."""

import math

from sip_bench.stats.paired import Difference, t_quantile

ALPHA = 0.05
POWER = 0.8
FEWEST_UNITS = 6
"""Below this, even a clean sweep has a sign-flip p above 0.05."""
TYPICAL_SPREAD = math.sqrt(2)
"""The SD of per-case differences when each run's 1-10 scores carry a point of noise."""


def detectable_change(units: int, spread: float = TYPICAL_SPREAD) -> float | None:
    """The true change that would be found four times in five."""
    if units < FEWEST_UNITS:
        return None
    reach = t_quantile(units - 1, 1 - ALPHA / 2) + t_quantile(units - 1, POWER)
    return reach * spread / math.sqrt(units)


def spread_of(difference: Difference) -> float | None:
    """The SD per unit that gives this standard error."""
    if not difference.standard_error:
        return None
    return difference.standard_error * math.sqrt(difference.units)


def units_needed(difference: Difference, margin: float) -> int | None:
    """Units in all that would detect the change seen, or the margin if that is larger."""
    seen = abs(difference.mean or 0)
    effect = max(seen, margin)
    if effect == 0:
        return None
    needed: float = max(FEWEST_UNITS, difference.units + 1)
    if spread := spread_of(difference):
        # The normal approximation, with Guenther's (1981) correction of z²/2 for the t-test.
        z_alpha, z_power = t_quantile(math.inf, 1 - ALPHA / 2), t_quantile(math.inf, POWER)
        needed = max(needed, ((z_alpha + z_power) * spread / effect) ** 2 + z_alpha**2 / 2)
    if difference.changed_units < FEWEST_UNITS:
        needed = max(needed, _units_to_pass_the_exact_bounds(difference, margin - seen))
    return math.ceil(needed) if math.isfinite(needed) else None


def _units_to_pass_the_exact_bounds(difference: Difference, room: float) -> float:
    """Either six units come to differ, or the rule of three fits within the margin."""
    changed = difference.changed_units
    to_differ = FEWEST_UNITS * difference.units / changed if changed else math.inf
    return min(to_differ, 3 * difference.span / room if room > 0 else math.inf)
