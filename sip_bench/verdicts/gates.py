"""Turning a comparison into a CI job's pass or fail."""

from collections.abc import Collection, Mapping

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records.metrics import FAILURES
from sip_bench.core.text import count
from sip_bench.stats.decision import Verdict
from sip_bench.stats.paired import too_many_missing, unit_of
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.rules import alike, completeness, privacy, safeguards

GATES = ("verdict", "deploy", "cases")
ON_THE_VERDICT = ("verdict", "deploy")
FAILING_VERDICTS = (Verdict.REJECT, Verdict.INCOMPLETE)
_SAFEGUARDS = (
    completeness.broken_baseline,
    safeguards.broken_musts,
    safeguards.broken_guards,
    safeguards.unchecked,
    safeguards.not_held_to,
    safeguards.added_since,
    alike.other_snapshot,
    privacy.leaked_data,
    safeguards.runaway_cost,
    safeguards.unseen_calls,
)


def units_in(cases: Collection[str], clusters: Mapping[str, str]) -> int:
    return len({unit_of(case, clusters) for case in cases})


def check_enough(gate: str | None, shared: Collection[str], clusters: Mapping[str, str]) -> None:
    """A gate that could never fail, or never pass, would only look like a safeguard."""
    if gate in ON_THE_VERDICT and (units := units_in(shared, clusters)) < FEWEST_UNITS:
        raise InputError(
            f"{option('gate', gate)} needs at least {FEWEST_UNITS} independent cases or clusters "
            f"in both runs, and there are {units}: with fewer, no change can be told from chance. "
            f"Add cases, or use {option('gate', 'cases')}."
        )


def failure(gate: str, comparison: Comparison) -> str | None:
    """Why the gate fails, if it does."""
    decision, sides = comparison.decision, (comparison.baseline, comparison.candidate)
    if any(side.run.try_out for side in sides):
        return "A try-out runs only a part of the suite."
    if gate in ON_THE_VERDICT:
        verdict = decision.verdict
        if verdict in FAILING_VERDICTS or (gate == "deploy" and verdict is not Verdict.DEPLOY):
            return f"The verdict is {verdict}."
        if decision.units < FEWEST_UNITS:
            return f"It takes {FEWEST_UNITS} independent cases to tell a change from chance."
        return None
    if regressions := comparison.moved[0]:
        return f"{count(len(regressions), 'case')} got worse by the threshold or more."
    if decision.blocked_by:
        return f"The change is blocked by {', '.join(decision.blocked_by)}."
    if comparison.baseline.incomplete or comparison.candidate.incomplete_on(
        comparison.pairing.before
    ):
        return "Too many cases have no score."
    if too_many_missing(len(comparison.left_out), len(comparison.pairs)):
        return "Too many cases have changed to be compared."
    if comparison.candidate.run.stopped_early:
        return "The run stopped early, and any case that it left could have got worse."
    # This gate skips cases that one run lacks. The verdict then names nothing else, so ask again.
    for objection in (each for rule in _SAFEGUARDS for each in rule(comparison)):
        waived = objection.waiver in comparison.rule.allow
        if objection.verdict in FAILING_VERDICTS and objection.name != FAILURES and not waived:
            return f"It cannot pass, because {objection.reason}."
    return None
