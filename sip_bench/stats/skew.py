"""Further tests, for differences on which the t-test is too bold: skewed ones, and clusters."""

import math
from statistics import fmean

from sip_bench.stats.distributions import t_above
from sip_bench.stats.paired import Difference

_FLIPPED_EXACTLY = 14
_BISECTIONS = 40


def strictest_p(difference: Difference, null: float = 0) -> float:
    """The largest two-sided p of the tests that apply, against a true difference of `null`.

    Skew is held only against a gain: a false DEPLOY costs more than a false REJECT.
    """
    if difference.mean is None or not difference.changed_units:
        return 0.0
    one_sided = [0.0]
    if difference.clustered:
        one_sided.append(sign_flips([total - null * size for total, size in difference.totals]))
    if difference.mean > null:
        one_sided.append((tango if difference.binary else hall)(difference, null))
    return min(1.0, 2 * max(one_sided))


def furthest_plausible(difference: Difference, start: float, end: float, alpha: float) -> float:
    """These tests cannot rule out `start`. On the way to `end`, the first value that they can."""
    for _ in range(_BISECTIONS):
        middle = (start + end) / 2
        start, end = (middle, end) if strictest_p(difference, middle) >= alpha else (start, middle)
    return end


def hall(difference: Difference, null: float) -> float:
    """The one-sided p of a gain, by Hall's (1992) transformation that takes the skew out of t."""
    mean, error, units = difference.mean, difference.standard_error, difference.units
    if mean is None or not error:
        return 0.0
    residuals = [total - mean * size for total, size in difference.totals]
    skew = fmean(r**3 for r in residuals) / fmean(r**2 for r in residuals) ** 1.5
    t, bend = (mean - null) / error, skew / math.sqrt(units)
    return t_above(units - 1, t + bend * t**2 / 3 + bend**2 * t**3 / 27 + bend / 6)


def tango(difference: Difference, null: float) -> float:
    """The same for pass/fail pairs, by Tango's (1998) score test. At zero it is McNemar's."""
    cases, shift = difference.paired, null / difference.span
    won = sum(total > 0 for total, _ in difference.totals)
    lost = sum(total < 0 for total, _ in difference.totals)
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
