"""What to offer a team that a verdict has left without an answer."""

import math
from dataclasses import dataclass

from sip_bench.core.errors import InputError
from sip_bench.core.money import dollars
from sip_bench.core.text import count
from sip_bench.improve.grow import MOST_CASES, MOST_PER_SOURCE, plan_growth
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.workspace import Workspace
from sip_bench.store import suites
from sip_bench.verdicts.comparison import Comparison


@dataclass(frozen=True)
class GrowthOffer:
    cases: int
    estimate: Estimate

    def __str__(self) -> str:
        cost = self.estimate.cost_usd
        price = "at an unknown price" if cost is None else f"for about {dollars(cost)}"
        return (
            f"A model can write {count(self.cases, 'new case')} for you to review, {price}. "
            "Those from your documents add the most: one written like a case of yours counts "
            "together with it."
        )


def growth_offer(ws: Workspace, comparison: Comparison | None) -> GrowthOffer | None:
    """Offer cases for an inconclusive verdict, if the suite can grow and a model can write."""
    if comparison is None or (needed := comparison.more_needed) is None:
        return None
    decision, run = comparison.decision, comparison.candidate.run
    if run.partial or comparison.short_on_own_cases:  # No written case could settle these.
        return None
    own = sum(
        not case.model_written for case in comparison.candidate.cases.values() if not case.held_out
    )
    cases = math.ceil(needed[0] * decision.paired / decision.units)
    cases = min(cases, MOST_CASES, MOST_PER_SOURCE * own)
    try:
        return GrowthOffer(
            cases, plan_growth(ws, suites.find(ws.db, run.suite_id), cases, None).estimate
        )
    except InputError:
        return None
