"""From a measured difference to a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sip_bench.core.errors import InputError
from sip_bench.core.records.decisions import MARGIN as MARGIN
from sip_bench.core.records.decisions import Goal as Goal
from sip_bench.core.records.decisions import Verdict as Verdict
from sip_bench.core.records.decisions import level_of_try
from sip_bench.stats import power, skew
from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.paired import Difference, t_test


@dataclass(frozen=True, kw_only=True)
class Decision:
    verdict: Verdict
    delta: float | None
    interval: tuple[float, float] | None
    p_value: float | None
    alpha: float
    """What p had to be below. The interval's level is 1 - alpha."""
    paired: int
    missing: list[str]
    """Cases that lack a score on either side."""
    units: int
    """Independent cases or clusters."""
    margin: float
    detectable: float | None
    """The true change that these cases would reveal four times in five."""
    units_needed: int | None
    """When inconclusive: about how many units, in all, would settle it."""
    goal: Goal = Goal.BETTER
    blocked_by: list[str] = field(default_factory=list)
    """The metrics and categories that gave REJECT, whatever the goal's own result."""
    held_by: list[str] = field(default_factory=list)
    """The rules and metrics that made the verdict INCONCLUSIVE or INCOMPLETE."""
    added: list[str] = field(default_factory=list)
    """Those of the missing cases that only the candidate has. They cost no verdict."""
    skewed: bool = False
    """The t-test alone would have decided, and a test for skew or for clusters overruled it."""
    lost_in_worst_case: bool = False
    """The goal was met, but not if all that the candidate left unscored had the lowest score."""

    @property
    def bar(self) -> float:
        return self.goal.bar(self.margin)

    @property
    def unit(self) -> str:
        return "cluster" if self.units < self.paired else "case"


def decide(
    difference: Difference,
    *,
    goal: Goal = Goal.BETTER,
    margin: float | None = None,
    alpha: float = power.ALPHA,
    attempt: int = 1,
    blind_judge: bool = False,
) -> Decision:
    """Make the plain two-sided test, at the level that `alpha` leaves to this try.

    A blind judge gave every trial the same score, which does not show the runs to be alike.
    """
    margin = MARGIN * difference.span if margin is None else margin
    if not margin >= 0:
        raise InputError(f"The margin must be 0 or more points, not {margin}.")
    if goal is Goal.NO_WORSE and margin >= difference.span:
        raise InputError(f"A margin of {margin:g} points spans the scale, so nothing is worse.")
    if not 0 < alpha < 1:
        raise InputError(f"Alpha must be between 0 and 1, such as 0.05, not {alpha}.")
    alpha = level_of_try(alpha, attempt)
    decision = Decision(
        verdict=Verdict.INCOMPLETE,
        delta=difference.mean,
        interval=None,
        p_value=difference.p_value,
        alpha=alpha,
        paired=difference.paired,
        missing=difference.missing,
        units=difference.units,
        margin=margin,
        detectable=None,
        units_needed=None,
        goal=goal,
        added=difference.added,
    )
    if (mean := difference.mean) is None or (p_value := difference.p_value) is None:
        return decision

    span, bar = difference.span, decision.bar
    reach = _half_width(difference, mean, p_value, alpha)
    low, high = plain = max(-span, mean - reach), min(span, mean + reach)
    for null in (0, bar) if bar else (0,):
        if not low <= null <= high and (p := skew.strictest_p(difference, null, attempt)) >= alpha:
            limit = -span if null < low else span
            end = skew.furthest_plausible(difference, null, limit, alpha, attempt)
            low, high, reach = min(low, end), max(high, end), abs(mean - end)
            p_value = p_value if null else p
    decision = replace(decision, interval=(low, high), p_value=p_value, skewed=(low, high) != plain)
    if not blind_judge:
        decision = replace(decision, detectable=power.detectable_in(difference, reach, alpha))

    enough = difference.units >= power.fewest_units(alpha)
    if difference.incomplete:
        return decision
    if high < bar:
        return replace(decision, verdict=Verdict.REJECT)
    if blind_judge and low <= 0:
        return replace(decision, verdict=Verdict.INCONCLUSIVE)
    if enough and (low >= bar if bar else low > 0):
        if (difference.worst_case or 0) <= bar:
            return replace(decision, lost_in_worst_case=True)
        return replace(decision, verdict=Verdict.DEPLOY)
    if goal is Goal.BETTER and max(-low, high) <= margin:
        return replace(decision, verdict=Verdict.EQUIVALENT)
    return replace(decision, verdict=Verdict.INCONCLUSIVE)


def p_of_loss(difference: Difference, bar: float = 0) -> float:
    """Give the one-sided p that the true difference is below zero, and below a lower bar."""
    mean, p_value = difference.mean, difference.p_value
    if mean is None or p_value is None or mean >= bar:
        return 1.0
    one_sided = [p_value / 2, skew.strictest_p(difference) / 2]
    if bar and difference.binary:
        one_sided.append(1 - skew.tango(difference, bar))
    elif bar:
        one_sided.append(t_test(mean - bar, difference.standard_error, difference.units - 1) / 2)
        one_sided.append(skew.strictest_p(difference, bar) / 2)
    return max(one_sided)


def check_margin(share: float | None) -> None:
    if share is not None and not 0 <= share < 1:
        raise InputError(
            f"The margin is a share of the scale, from 0 to under 1, such as 0.05, not {share:g}."
        )


def holm(differences: Sequence[Difference], alpha: float = power.ALPHA) -> list[int]:
    """Give each of m candidates its step s, at which its level is alpha / (m - s + 1) (Holm, 1979).

    From the first that is not significant, the rest keep its step, and so are not either.
    """
    # An incomplete run's p may be small through what it lacks, so it must not ease the others'.
    p_values = [
        1.0 if d.p_value is None or d.incomplete else max(d.p_value, skew.strictest_p(d))
        for d in differences
    ]
    steps: dict[float, int] = {}
    step = 1
    for p_value in sorted(p_values):
        if p_value < alpha / (len(p_values) - steps.setdefault(p_value, step) + 1):
            step += 1
    return [steps[p_value] for p_value in p_values]


def _half_width(difference: Difference, mean: float, p_value: float, alpha: float) -> float:
    whole_scale = 2 * difference.span
    if difference.standard_error is None:
        return whole_scale
    significant = p_value < alpha
    degrees = difference.units - 1
    critical = t_quantile(degrees, 1 - alpha / 2)
    half_width = critical * difference.standard_error
    if not significant and difference.changed_units < power.FEWEST_UNITS:
        # The rule of three: a change that is rare but large may not have shown up yet.
        half_width = max(half_width, 3 * difference.span / difference.units)
    if (half_width < abs(mean)) == significant:
        return half_width
    # An exact test overruled the t-test, so the interval follows its p.
    t_of_p = t_quantile(degrees, 1 - p_value / 2)
    return abs(mean) * (critical / t_of_p) if t_of_p > 0 else whole_scale
