"""Cost is a guard of every suite, even where nobody set one."""

from collections.abc import Iterator

from sip_bench.core.money import dollars
from sip_bench.core.records import Verdict, Waiver
from sip_bench.core.records.metrics import COST
from sip_bench.stats.guards import State
from sip_bench.verdicts.evidence import Evidence, Objection

_MOST_TIMES = 10
_MOST_EXTRA_PER_THOUSAND = 2


def runaway_cost(evidence: Evidence) -> Iterator[Objection]:
    """With another model the price was chosen. With the same one, such a rise is an accident."""
    pairing, guard = evidence.pairing, evidence.safeguards.get(COST)
    same_model = evidence.baseline.run.variant.model == evidence.candidate.run.variant.model
    already_blocked = guard is not None and guard.finding.state is State.BLOCKS
    if not same_model or already_blocked or (costs := pairing.cost_per_thousand) is None:
        return
    before, after = costs
    most_times = max(_MOST_TIMES, 1 + pairing.allowances.get(COST, 0))
    if after > most_times * before and after - before > _MOST_EXTRA_PER_THOUSAND:
        reason = f"its cost went from {dollars(before)} to {dollars(after)} for 1,000 cases"
        if before:
            reason += f", {after / before:,.0f} times as much"
        yield Objection(COST, Verdict.REJECT, reason, waiver=Waiver.COST)
