"""From a measured difference to a verdict."""

from dataclasses import dataclass
from enum import StrEnum

from sip_bench.errors import InputError
from sip_bench.records import Scale
from sip_bench.stats import power
from sip_bench.stats.paired import Clusters, Difference, Scores, measure, t_quantile

MARGIN = 0.05
"""As a share of the scale's range: smaller differences are too small to matter."""
MOST_MISSING = 0.05


class Verdict(StrEnum):
    INCOMPLETE = "INCOMPLETE"
    BASELINE = "BASELINE"
    REJECT = "REJECT"
    DEPLOY = "DEPLOY"
    EQUIVALENT = "EQUIVALENT"
    INCONCLUSIVE = "INCONCLUSIVE"


@dataclass(frozen=True, kw_only=True)
class Decision:
    verdict: Verdict
    delta: float | None
    interval: tuple[float, float] | None
    p_value: float | None
    paired: int
    missing: list[str]
    """Cases that lack a score on either side."""
    units: int
    """Independent cases or clusters."""
    margin: float
    detectable: float | None
    units_needed: int | None
    """When inconclusive: about how many units, in all, would settle it."""


def compare_scores(
    baseline: Scores,
    candidate: Scores,
    *,
    scale: Scale = (1, 10),
    clusters: Clusters | None = None,
    margin: float | None = None,
) -> Decision:
    """Is the candidate better? Both map a case's id to its score, or to None if it has none.

    `clusters` maps the ids of cases that share randomness to a common name. `margin` is in points.
    """
    return decide(measure(baseline, candidate, scale, clusters), margin=margin)


def decide(
    difference: Difference, *, margin: float | None = None, alpha: float = power.ALPHA
) -> Decision:
    margin = MARGIN * difference.span if margin is None else margin
    if not margin >= 0:
        raise InputError(f"The margin must be 0 or more points, not {margin}.")
    significant = difference.p_value is not None and difference.p_value < alpha
    interval = _interval(difference, alpha, significant)

    if interval is None or too_many_missing(len(difference.missing), difference.paired):
        verdict = Verdict.INCOMPLETE
    elif significant:
        verdict = Verdict.DEPLOY if (difference.mean or 0) > 0 else Verdict.REJECT
    elif max(map(abs, interval)) <= margin:
        verdict = Verdict.EQUIVALENT
    else:
        verdict = Verdict.INCONCLUSIVE

    spread = power.spread_of(difference)
    open_question = verdict is Verdict.INCONCLUSIVE
    return Decision(
        verdict=verdict,
        delta=difference.mean,
        interval=interval,
        p_value=difference.p_value,
        paired=difference.paired,
        missing=difference.missing,
        units=difference.units,
        margin=margin,
        detectable=spread and power.detectable_change(difference.units, spread),
        units_needed=power.units_needed(difference, margin) if open_question else None,
    )


def too_many_missing(missing: int, present: int) -> bool:
    return missing > MOST_MISSING * (missing + present)


def _interval(
    difference: Difference, alpha: float, significant: bool
) -> tuple[float, float] | None:
    mean, p_value, span = difference.mean, difference.p_value, difference.span
    if mean is None or p_value is None:
        return None
    if difference.standard_error is None:
        return -span, span
    degrees = difference.units - 1
    critical = t_quantile(degrees, 1 - alpha / 2)
    half_width = critical * difference.standard_error
    if not significant and difference.changed_units < power.FEWEST_UNITS:
        # The rule of three: a change that is rare but large may not have shown up yet.
        half_width = max(half_width, 3 * span / difference.units)
    if (half_width < abs(mean)) != significant:
        # An exact test or a correction overruled the t-test, so the interval follows its p.
        t_of_p = t_quantile(degrees, 1 - p_value / 2)
        half_width = abs(mean) * critical / t_of_p if t_of_p > 0 else 2 * span
    return max(-span, mean - half_width), min(span, mean + half_width)
