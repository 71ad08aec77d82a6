"""A comparison's verdict in one sentence: what was found, which rule decided, and what to do."""

import math

from sip_bench.core.money import dollars
from sip_bench.core.records import Goal, Verdict
from sip_bench.reports import scorecard
from sip_bench.reports.cells import DASH
from sip_bench.reports.picture import signed
from sip_bench.reports.report import Report
from sip_bench.stats.decision import Decision
from sip_bench.verdicts.comparison import Comparison

_MOST_REASONS = 4
_RISE_WORTH_SAYING = 1.2


def sentence(report: Report, comparison: Comparison) -> str:
    said = _verdict(report, comparison)
    if drift := comparison.pairing.drift:
        return f"The variant is unchanged, but {drift}. {said}"
    return said


def _verdict(report: Report, comparison: Comparison) -> str:
    decision = comparison.decision
    if decision.verdict is Verdict.INCOMPLETE:
        return f"There is no verdict, because {_reasons(comparison)}: {comparison.next_step}."
    if decision.blocked_by and comparison.on_goal.verdict is Verdict.REJECT:
        return f"{_worse(decision)} It is also blocked, because {_reasons(comparison)}."
    if decision.blocked_by:
        moved = f"The score moved by {difference(decision)}."
        return f"Blocked, because {_reasons(comparison)}: keep the baseline. {moved}"
    if decision.verdict is Verdict.REJECT:
        return _worse(decision)
    said = _unsettled(comparison) if comparison.next_step else _settled(report, comparison)
    checks = scorecard.newly_failed_checks(comparison).items()
    named = comparison.candidate.named
    failing = [f'the check "{name}" newly fails in {named(cases)}' for name, cases in checks]
    if failing:
        said += f" But {'; '.join(failing)}. As a must, that would block it."
    return said


def difference(decision: Decision) -> str:
    if decision.interval is None:
        return DASH
    delta, low, high = (signed(decision, x) for x in (decision.delta or 0, *decision.interval))
    return f"{delta} points ({level(decision)} interval {low} to {high})"


def level(decision: Decision) -> str:
    return f"{100 * (1 - decision.alpha):.{3 if decision.alpha >= 0.001 else 5}g}%"


def _reasons(comparison: Comparison) -> str:
    reasons = [objection.reason for objection in comparison.objections]
    if (more := len(reasons) - _MOST_REASONS) > 0:
        reasons[_MOST_REASONS:] = [f"and {more} more"]
    return "; ".join(reasons)


def _worse(decision: Decision) -> str:
    beyond = f" by more than {_margin(decision)}" if decision.goal is Goal.NO_WORSE else ""
    return f"The candidate is worse{beyond}, at {difference(decision)}: keep the baseline."


def _settled(report: Report, comparison: Comparison) -> str:
    decision, shown = comparison.decision, _settling_difference(comparison)
    if decision.verdict is Verdict.EQUIVALENT:
        alike = f"The two are as good as each other, at {shown}{_rise_in_cost(comparison)}"
        return f"{alike}: choose on cost and speed."
    if decision.goal is Goal.NO_WORSE:
        return f"The candidate is no worse, at {shown}, and {scorecard.saving(comparison)}."
    if report.domain.target(report.run.variant).reference:
        return (
            f"{comparison.candidate.run.label} beats {comparison.baseline.run.label} by "
            f"{shown}: that free yardstick is what an agent has to beat."
        )
    return f"The candidate is better by {shown}{_rise_in_cost(comparison)}: ship it."


def _settling_difference(comparison: Comparison) -> str:
    """Where unseen cases settled the verdict, theirs is the interval that bears it out."""
    decision, found = comparison.decision, comparison.confirmation
    if not (found and found.unseen and found.interval and found.verdict is decision.verdict):
        return difference(decision)
    low, high = (signed(decision, end) for end in found.interval)
    here = signed(decision, decision.delta or 0)
    return f"{low} to {high} points on the unseen cases of its confirmation ({here} on these)"


def _unsettled(comparison: Comparison) -> str:
    decision, shown = comparison.decision, difference(comparison.decision)
    if comparison.objections and comparison.wins:
        found = f"The result of {shown} is held back, because {_reasons(comparison)}"
    elif comparison.objections:
        found = f"The difference of {shown} settles nothing, because {_reasons(comparison)}"
    elif decision.goal is Goal.NO_WORSE:
        found = f"At {shown}, it may be worse by more than {_margin(decision)}"
    elif decision.skewed and (decision.delta or 0) > 0:
        found = f"The gain of {shown} is too uneven to be sure of"
    else:
        found = f"The difference of {shown} could be chance"
    return f"{found}{_rise_in_cost(comparison)}: {comparison.next_step}{_with_luck(comparison)}."


def _with_luck(comparison: Comparison) -> str:
    """The cases needed allow for a change that is hard to see. This one may be easier."""
    decision, needed = comparison.decision, comparison.more_needed
    lead, detectable = (decision.delta or 0) - decision.bar, decision.detectable or 0
    if comparison.objections or needed is None or not 0 < lead < detectable:
        return ""
    more = math.ceil(decision.units * ((detectable / lead) ** 2 - 1))
    if 2 * more >= needed[0]:
        return ""
    return f" ({more:,} may do, if the result is as good as it looks)"


def _rise_in_cost(comparison: Comparison) -> str:
    before, after = comparison.pairing.cost_per_thousand or (0, 0)
    if after <= _RISE_WORTH_SAYING * before:
        return ""
    amounts = f"{dollars(after)} for 1,000 cases, against {dollars(before)}"
    if not before:
        return f", and it costs {amounts}"
    ratio = after / before
    rise = f"{ratio:,.1f} times as much" if ratio >= 2 else f"{ratio - 1:.0%} more"
    return f", and it costs {rise} ({amounts})"


def _margin(decision: Decision) -> str:
    return f"the margin of {decision.margin:.2g}"
