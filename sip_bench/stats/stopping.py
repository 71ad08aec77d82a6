"""Stopping a run as soon as its verdict is clear, without making a false one more likely."""

from collections.abc import Iterable, Mapping
from statistics import fmean

from sip_bench.core.records import Scale
from sip_bench.stats.decision import Goal, Verdict
from sip_bench.stats.guards import Finding, State, by_category
from sip_bench.stats.paired import Clusters, Scores, pair
from sip_bench.stats.power import ALPHA, FEWEST_UNITS, fewest_units
from sip_bench.stats.scores import compare_scores

# Six looks and the end together keep the chance of a false verdict near the usual 0.05.
INTERIM_ALPHA = 0.003
FINAL_ALPHA = 0.042
INTERIM_SHARE, FINAL_SHARE = INTERIM_ALPHA / ALPHA, FINAL_ALPHA / ALPHA
_LOOKS_AT_PERCENT = (15, 25, 35, 45, 55, 70)
_DROPS_AT_PERCENT = (15, 30, 55)
"""Three looks for a loss alone drop an equal candidate less than once in a hundred."""
_SEEN_OF_EACH_CATEGORY = 3


def plan_looks(cases: int, percents: Iterable[int] = _LOOKS_AT_PERCENT) -> list[int]:
    """After how many cases to look, before the end. Looks that could never stop are left out."""
    looks = {cases * percent // 100 for percent in percents}
    return sorted(look for look in looks if look >= fewest_units(INTERIM_ALPHA))


def plan_drops(cases: int) -> list[int]:
    return plan_looks(cases, _DROPS_AT_PERCENT)


def settled(
    baseline: Scores,
    candidate: Scores,
    scale: Scale,
    clusters: Clusters | None = None,
    *,
    goal: Goal = Goal.BETTER,
    margin: float | None = None,
    categories: Mapping[str, str] | None = None,
    guards: Iterable[Finding] = (),
    rivals: int = 1,
    attempt: int = 1,
    losses_only: bool = False,
) -> bool:
    """Whether to stop at this look. Both sides hold its cases alone, with None for no score.

    A gain stops nothing while a guard, or a category of the whole suite, might yet block it.
    """
    look = compare_scores(
        baseline,
        candidate,
        scale=scale,
        clusters=clusters,
        goal=goal,
        margin=margin,
        alpha=INTERIM_ALPHA / rivals,
        attempt=attempt,
    )
    if losses_only or look.verdict is not Verdict.DEPLOY:
        return look.verdict is Verdict.REJECT
    pairs = pair(baseline, candidate)
    for cases in by_category(categories or {}, categories or {}).values():
        gains = [pairs[case][1] - pairs[case][0] for case in cases if case in pairs]
        in_doubt = len(gains) < _SEEN_OF_EACH_CATEGORY or fmean(gains) < -look.margin
        if len(cases) >= FEWEST_UNITS and in_doubt:
            return False
    return all(found.state is State.SAFE for found in guards)
