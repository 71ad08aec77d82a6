"""The verdict on the goal: the plain test, and the rules that make it safe to ship on."""

from dataclasses import replace
from functools import partial

from sip_bench.core.errors import InputError
from sip_bench.core.records.decisions import LEVEL, Goal, Verdict
from sip_bench.stats import power
from sip_bench.stats.decision import Decision, decide, p_of_loss
from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.paired import Difference

TRIES, DISASTERS = "tries", "unseen disasters"
"""The names of the rules that can hold a win back here."""


def decide_goal(
    difference: Difference,
    *,
    goal: Goal = Goal.BETTER,
    margin: float | None = None,
    alpha: float = LEVEL,
    attempt: int = 1,
    rivals: int = 1,
    blind_judge: bool = False,
) -> Decision:
    """Decide at `alpha`, which is this candidate's level among its rivals at a first try.

    A later try needs more to win, and the same to lose.
    """
    if attempt < 1:
        raise InputError(f"Tries are counted from 1, not from {attempt}.")
    test = partial(decide, difference, goal=goal, margin=margin, blind_judge=blind_judge)

    def as_try(number: int) -> Decision:
        decision = test(alpha=alpha, attempt=number)
        hidden = power.hidden_loss(difference, difference.units, rivals * number**2)
        lead = (decision.delta or 0) - decision.bar
        if decision.verdict is Verdict.DEPLOY and round(lead - hidden, 12) <= 0:
            return replace(decision, verdict=Verdict.INCONCLUSIVE, held_by=[DISASTERS])
        return decision

    decision = first = as_try(1)
    if first.verdict is Verdict.INCONCLUSIVE and _lost_beyond_margin(difference, first):
        # The interval that belongs to a one-sided test is the two-sided one at twice its level.
        return replace(test(alpha=min(2 * alpha, 0.99)), verdict=Verdict.REJECT)
    ahead = (first.delta or 0) >= first.bar
    if attempt > 1 and ahead and first.verdict in (Verdict.DEPLOY, Verdict.INCONCLUSIVE):
        decision = as_try(attempt)
        if first.verdict is Verdict.DEPLOY and decision.verdict is not Verdict.DEPLOY:
            decision = replace(decision, verdict=Verdict.INCONCLUSIVE, held_by=[TRIES])
    if decision.verdict is not Verdict.INCONCLUSIVE or blind_judge:
        return decision
    # Running again with more cases is a further try.
    needed = power.units_needed(
        _as_wide_as_its_interval(difference, decision),
        margin=decision.margin,
        goal=goal,
        alpha=alpha,
        attempt=attempt + 1,
        rivals=rivals,
    )
    return replace(decision, units_needed=needed)


def _lost_beyond_margin(difference: Difference, decision: Decision) -> bool:
    """A false REJECT costs little, so a loss that matters needs only a one-sided test."""
    beyond = round((decision.delta or 0) + decision.margin, 12) < 0
    return beyond and p_of_loss(difference, decision.bar) < decision.alpha


def _as_wide_as_its_interval(difference: Difference, decision: Decision) -> Difference:
    """Where a test for skew widened the interval, more cases have to narrow that one."""
    if not (decision.skewed and decision.interval and difference.mean is not None):
        return difference
    reach = max(abs(end - difference.mean) for end in decision.interval)
    error = reach / t_quantile(difference.units - 1, 1 - decision.alpha / 2)
    return replace(difference, standard_error=error)
