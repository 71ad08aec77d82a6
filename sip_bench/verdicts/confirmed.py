"""What a confirmation makes of the verdict that it was run to confirm."""

from sip_bench.core.records import ConfirmationResult, Verdict
from sip_bench.core.records.metrics import LATENCY
from sip_bench.stats.goal import DISASTERS, TRIES
from sip_bench.verdicts import steps
from sip_bench.verdicts.evidence import Evidence, Objection
from sip_bench.verdicts.rules.cases import QUOTED
from sip_bench.verdicts.steps import Action, Step

CONFIRMATION = "confirmation"
_OF_CHANCE = (TRIES, DISASTERS, QUOTED)


def with_confirmation(
    evidence: Evidence, objections: list[Objection], confirmation: ConfirmationResult
) -> tuple[Verdict, list[Objection]]:
    """Return the goal's verdict and the objections, as they stand after the confirmation."""
    verdict, run_id = evidence.on_goal.verdict, confirmation.run_id
    name = f"its confirmation (run {run_id})"
    if confirmation.verdict is Verdict.REJECT:
        reason = f"{name} rejected it"
        if confirmation.blocked_by:
            reason += f", for {', '.join(confirmation.blocked_by)}"
        return verdict, [*objections, Objection(CONFIRMATION, Verdict.REJECT, reason)]
    if confirmation.verdict is Verdict.INCOMPLETE:
        if not evidence.wins:
            return verdict, objections
        command = f"sip-benchmark resume --run-id {run_id}"
        step = Step(action=Action.RESUME, text="resume that run", run_id=run_id, command=command)
        unfinished = Objection(CONFIRMATION, Verdict.INCOMPLETE, f"{name} has no verdict", step)
        return verdict, [*objections, unfinished]

    left = [each for each in objections if not _settled(each, confirmation)]
    if evidence.confirmed:
        lifted = verdict is Verdict.INCONCLUSIVE and evidence.wins
        return (Verdict.DEPLOY if lifted else verdict), left
    alike = confirmation.unseen and confirmation.verdict is Verdict.EQUIVALENT
    if alike and verdict is Verdict.INCONCLUSIVE:
        return Verdict.EQUIVALENT, [each for each in left if each.name not in _OF_CHANCE]
    if verdict is Verdict.DEPLOY and (doubt := _doubt(evidence, confirmation)):
        step = steps.confirm_on_unseen_cases(evidence.pairing, evidence.on_goal)
        left.append(Objection(CONFIRMATION, Verdict.INCONCLUSIVE, f"{name} {doubt}", step))
    return verdict, left


def _settled(objection: Objection, confirmation: ConfirmationResult) -> bool:
    """Running again on the same cases settles nothing but the wait, which it times side by side."""
    if objection.verdict is not Verdict.INCONCLUSIVE:
        return False
    if objection.name in _OF_CHANCE:
        return confirmation.unseen and confirmation.verdict is Verdict.DEPLOY
    fair = confirmation.unseen or objection.name == LATENCY
    return fair and objection.name in confirmation.cleared


def _doubt(evidence: Evidence, confirmation: ConfirmationResult) -> str | None:
    if held := [name for name in confirmation.held_by if name not in _OF_CHANCE]:
        return f"was held back by {', '.join(held)}"
    if confirmation.verdict is Verdict.DEPLOY or confirmation.interval is None:
        return None
    low, high = confirmation.interval
    if high < (evidence.on_goal.delta or 0):
        return f"found less, between {low:+z.2f} and {high:+z.2f}"
    return None
