"""The verdict on two plain mappings of scores."""

from collections.abc import Mapping
from dataclasses import replace

from sip_bench.core.records import Scale
from sip_bench.stats.decision import Decision, Goal, Verdict
from sip_bench.stats.goal import decide_goal
from sip_bench.stats.guards import harmed
from sip_bench.stats.paired import Clusters, Scores, check_scores, measure
from sip_bench.stats.power import ALPHA


def compare_scores(
    baseline: Scores,
    candidate: Scores,
    *,
    scale: Scale = (1, 10),
    clusters: Clusters | None = None,
    categories: Mapping[str, str] | None = None,
    goal: str = Goal.BETTER,
    margin: float | None = None,
    alpha: float = ALPHA,
    attempt: int = 1,
) -> Decision:
    """Should the candidate ship? Both map a case's id to its score, or to None if it has none.

    `clusters` maps the ids of cases that share randomness to a common name, and `categories` maps
    ids to groups that may not be harmed. `goal` is "better" or "no-worse". `margin` is in points.
    `attempt` says which try on these cases this is.
    """
    check_scores(baseline, candidate, scale)
    difference = measure(baseline, candidate, scale, clusters)
    decision = decide_goal(
        difference, goal=Goal.named(goal), margin=margin, alpha=alpha, attempt=attempt
    )
    harms = harmed(baseline, candidate, scale, categories or {}, clusters, decision.margin)
    if not harms or difference.incomplete:
        return decision
    blocked = replace(decision, verdict=Verdict.REJECT, blocked_by=list(harms))
    return replace(blocked, held_by=[], units_needed=None)
