"""Cost is a guard of every suite, even where nobody set one."""

from collections.abc import Iterator

from sip_bench.core.money import dollars
from sip_bench.core.records import CallRole, Verdict, Waiver
from sip_bench.core.records.metrics import COST
from sip_bench.stats.guards import State
from sip_bench.verdicts.evidence import Evidence, Objection

_MOST_TIMES = 10
_MOST_EXTRA_PER_THOUSAND = 2


def runaway_cost(evidence: Evidence) -> Iterator[Objection]:
    """With another model the price was chosen. With the same one, such a rise is an accident."""
    pairing, guard = evidence.pairing, evidence.safeguards.get(COST)
    already_blocked = guard is not None and guard.finding.state is State.BLOCKS
    costs = pairing.cost_per_thousand
    if costs is None or already_blocked or not _same_model(evidence):
        return
    before, after = costs
    most_times = max(_MOST_TIMES, 1 + pairing.allowances.get(COST, 0))
    if before and after > most_times * before and after - before > _MOST_EXTRA_PER_THOUSAND:
        rise = f"from {dollars(before)} to {dollars(after)} for 1,000 cases"
        reason = f"its cost went {rise}, {after / before:,.0f} times as much"
        yield Objection(COST, Verdict.REJECT, reason, waiver=Waiver.COST)


def _same_model(evidence: Evidence) -> bool:
    """Where nothing names the models, as for most agents, they count as the same."""
    sides = evidence.baseline, evidence.candidate
    old, new = (
        {part.model for part in side.spend if part.role is CallRole.VARIANT and part.served}
        for side in sides
    )
    named_alike = sides[0].run.variant.model == sides[1].run.variant.model
    return named_alike and (old == new or not (old and new))
