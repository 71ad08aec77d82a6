"""Further tests, for differences on which the t-test is too bold: skewed ones, and clusters."""

import math

from sip_bench.stats.distributions import t_above
from sip_bench.stats.paired import Difference

_FLIPPED_EXACTLY = 14
_BISECTIONS = 40
_PLAIN = 1.645
"""How many standard errors below zero a skewness must be to count as plain."""


def strictest_p(difference: Difference, null: float = 0, attempt: int = 1) -> float:
    """Give the largest two-sided p of the tests that apply, against a true difference of `null`.

    Skew is held only against a gain: a false DEPLOY costs more than a false REJECT. At the
    strict level of a kth try, the noise in a sample's skew alone would cost real wins. So unless
    the skew is plain, Hall's test faces a level that is k times as wide.
    """
    if difference.mean is None or not difference.changed_units:
        return 0.0
    one_sided = [0.0]
    if difference.clustered:
        one_sided.append(sign_flips((difference.totals - null * difference.sizes).tolist()))
    if difference.mean > null and difference.binary:
        one_sided.append(tango(difference, null))
    elif difference.mean > null:
        plain = _skewness(difference) < -_PLAIN * math.sqrt(6 / difference.units)
        one_sided.append(hall(difference, null) / (1 if plain else attempt))
    return min(1.0, 2 * max(one_sided))


def furthest_plausible(
    difference: Difference, start: float, end: float, alpha: float, attempt: int
) -> float:
    """These tests cannot rule out `start`. On the way to `end`, the first value that they can."""
    for _ in range(_BISECTIONS):
        middle = (start + end) / 2
        if strictest_p(difference, middle, attempt) >= alpha:
            start = middle
        else:
            end = middle
    return end


def hall(difference: Difference, null: float) -> float:
    """The one-sided p of a gain, by Hall's (1992) transformation that takes the skew out of t."""
    mean, error, units = difference.mean, difference.standard_error, difference.units
    if mean is None or not error:
        return 0.0
    t, bend = (mean - null) / error, _skewness(difference) / math.sqrt(units)
    return t_above(units - 1, t + bend * t**2 / 3 + bend**2 * t**3 / 27 + bend / 6)


def tango(difference: Difference, null: float) -> float:
    """The same for pass/fail pairs, by Tango's (1998) score test. At zero it is McNemar's."""
    cases, shift = difference.paired, null / difference.span
    won, lost = int((difference.totals > 0).sum()), int((difference.totals < 0).sum())
    # The likeliest share of lost cases, if the true difference is `null`, solves a quadratic.
    linear = (2 * cases - won + lost) * shift - won - lost
    constant = -lost * shift * (1 - shift)
    losing = (math.sqrt(max(0, linear**2 - 8 * cases * constant)) - linear) / (4 * cases)
    variance = cases * (2 * losing + shift * (1 - shift))
    if variance <= 0:
        return 0.0
    return t_above(math.inf, (won - lost - cases * shift) / math.sqrt(variance))


def sign_flips(totals: list[float]) -> float:
    """One-sided: how often these would add up to as much if each one's sign were a coin's toss.

    The largest are flipped in every way, and the sum of the rest is taken to be normal.
    """
    import numpy as np
    from scipy.special import ndtr

    sizes = sorted(map(abs, totals), reverse=True)
    sums = np.zeros(1)
    for size in sizes[:_FLIPPED_EXACTLY]:
        sums = np.concatenate([sums - size, sums + size])
    excess = sums - abs(math.fsum(totals)) + 1e-9 * sizes[0]  # a tie counts, despite rounding
    rest = math.hypot(*sizes[_FLIPPED_EXACTLY:])
    return float(np.mean(ndtr(excess / rest) if rest else excess >= 0))


def _skewness(difference: Difference) -> float:
    if difference.mean is None or not difference.standard_error:
        return 0.0
    residuals = difference.totals - difference.mean * difference.sizes
    squares = residuals**2
    return float((squares * residuals).mean() / squares.mean() ** 1.5)
