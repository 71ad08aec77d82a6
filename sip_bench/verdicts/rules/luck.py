"""A win that luck could have given is held back."""

from collections.abc import Iterator

from sip_bench.core.records import Verdict
from sip_bench.core.text import count
from sip_bench.stats.goal import DISASTERS, TRIES
from sip_bench.verdicts import steps
from sip_bench.verdicts.evidence import Evidence, Objection

TRY_OUT = "try-out"


def tries(evidence: Evidence) -> Iterator[Objection]:
    if TRIES in evidence.on_goal.held_by:
        reason = (
            f"this is try {evidence.rule.attempt} on these cases, and it would pass only as a "
            "first try, since the best of many is partly luck"
        )
        step = steps.confirm_on_unseen_cases(evidence.pairing, evidence.on_goal)
        yield Objection(TRIES, Verdict.INCONCLUSIVE, reason, step)


def unseen_disasters(evidence: Evidence) -> Iterator[Objection]:
    goal = evidence.on_goal
    if DISASTERS in goal.held_by:
        reason = f"disasters too rare to show in {count(goal.units, goal.unit)} could undo it"
        step = steps.add_cases(evidence.pairing, goal)
        yield Objection(DISASTERS, Verdict.INCONCLUSIVE, reason, step)


def try_out(evidence: Evidence) -> Iterator[Objection]:
    """A try-out may be the very part that suits the change, so it never gives a win."""
    for side in (evidence.candidate, evidence.baseline):
        if evidence.wins and side.run.try_out:
            reason = f"this is a try-out on {len(side.scores):,} of the suite's cases"
            step = steps.run_again(evidence.pairing, side, "run the whole suite")
            yield Objection(TRY_OUT, Verdict.INCONCLUSIVE, reason, step)
            return
