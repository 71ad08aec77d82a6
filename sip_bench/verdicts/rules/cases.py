"""A gain on some cases may not hide, or stand in for, what happened on others."""

from collections.abc import Iterator

from sip_bench.core.records import Verdict
from sip_bench.verdicts import steps
from sip_bench.verdicts.evidence import Evidence, Objection

OWN_CASES, QUOTED = "own cases", "quoted cases"


def harmed_categories(evidence: Evidence) -> Iterator[Objection]:
    for name, harm in evidence.harms.items():
        reason = f'the category "{name}" fell by {-(harm.delta or 0):.2f} points'
        yield Objection(name, Verdict.REJECT, reason)


def own_cases(evidence: Evidence) -> Iterator[Objection]:
    own = evidence.without_model_written
    if own is None or evidence.on_goal.verdict is Verdict.REJECT:
        return
    if own.verdict is Verdict.REJECT:
        yield Objection(OWN_CASES, Verdict.REJECT, "it is worse on the cases that no model wrote")
    elif evidence.short_on_own_cases and evidence.on_goal.verdict is not Verdict.EQUIVALENT:
        step = steps.add_cases(evidence.pairing, own, "add cases of your own")
        reason = "on the cases that no model wrote it is a loss"
        yield Objection(OWN_CASES, Verdict.INCONCLUSIVE, reason, step)


def quoted_cases(evidence: Evidence) -> Iterator[Objection]:
    """The goal has discounted these gains already. This says so where no win is left."""
    quoted = evidence.pairing.quoted
    if quoted and evidence.on_goal.verdict in (Verdict.INCONCLUSIVE, Verdict.EQUIVALENT):
        cases = evidence.candidate.named(quoted)
        reason = f"its prompt quotes {cases}, whose gains count as no change"
        step = steps.confirm_on_unseen_cases(evidence.pairing, evidence.on_goal)
        yield Objection(QUOTED, Verdict.INCONCLUSIVE, reason, step)
