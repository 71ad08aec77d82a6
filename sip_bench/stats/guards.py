"""What can block a change whatever its goal says: guards, musts, and harm to a category.

The roles follow Schultzberg, Ankargren and Frånberg (2024), arXiv 2402.11609.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from sip_bench.core.records import Scale
from sip_bench.stats.decision import MARGIN, Decision, Goal, Verdict, decide, p_of_loss
from sip_bench.stats.paired import (
    Clusters,
    Difference,
    Scores,
    aligned,
    measure,
    only,
    pair,
    t_test,
    unit_numbers,
)
from sip_bench.stats.power import ALPHA, FEWEST_UNITS

FEWEST_CLUSTERS_IN_CATEGORY = 3
_SUSPICION = 0.10
_SUSPICION_IN_NOISE = 0.04


class State(StrEnum):
    SAFE = "safe"
    UNPROVEN = "not shown to be safe"
    SUSPECT = "looks broken"
    BLOCKS = "blocks"
    UNCHECKED = "could not be checked"


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What one guard, must or category says about a change. `delta` is in its own units."""

    state: State
    baseline: float | None = None
    candidate: float | None = None
    delta: float | None = None
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    cases: list[str] = field(default_factory=list)
    """Those that newly fail a must, or on which it could not be checked."""

    @property
    def ratio(self) -> float | None:
        if not self.baseline or self.candidate is None:
            return None
        return self.candidate / self.baseline


def guard(
    baseline: Scores,
    candidate: Scores,
    scale: Scale,
    clusters: Clusters | None = None,
    *,
    among: int = 1,
    margin: float = MARGIN,
) -> Finding:
    """A score that may not fall. `among` guards share the chance of a false block.

    `margin` is a share of the scale.
    """
    if not baseline:
        return Finding(state=State.UNPROVEN)
    difference = measure(baseline, candidate, scale, clusters)
    decision = decide(
        difference, goal=Goal.NO_WORSE, margin=margin * difference.span, alpha=ALPHA / among
    )
    if decision.verdict is Verdict.INCOMPLETE or decision.interval is None:
        state = State.UNCHECKED
    elif decision.interval[1] < 0:
        state = State.BLOCKS
    elif _looks_broken(difference, decision.margin, among):
        state = State.SUSPECT
    else:
        state = State.SAFE if decision.verdict is Verdict.DEPLOY else State.UNPROVEN
    return _finding(state, difference, decision)


def failure_guard(
    baseline: Scores,
    candidate: Scores,
    clusters: Clusters | None = None,
    *,
    among: int = 1,
    margin: float = MARGIN,
) -> Finding:
    """From the share of each case's trials that failed, which may not rise at one-sided 0.05."""
    before, after = (
        {case: None if share is None else -share for case, share in side.items()}
        for side in (baseline, candidate)
    )
    found = guard(before, after, (-1, 0), clusters, among=among, margin=margin)
    if found.interval is None or found.delta is None:
        return found
    # However few the cases, no failure at all is safe, and nothing but failures is not.
    shares = {share for share in candidate.values() if share is not None}
    state = found.state
    if shares == {0}:
        state = State.SAFE
    elif shares == {1} or p_of_loss(measure(before, after, (-1, 0), clusters)) < ALPHA:
        state = State.BLOCKS
    low, high = found.interval
    old, new = (0.0 - (share or 0) for share in (found.baseline, found.candidate))
    turned = replace(found, baseline=old, candidate=new, delta=0 - found.delta)
    return replace(turned, state=state, interval=(-high, -low))


def ratio_guard(
    baseline: Scores,
    candidate: Scores,
    allowance: float,
    clusters: Clusters | None = None,
    *,
    among: int = 1,
) -> Finding:
    """A cost or a time, whose total may not rise by more than the allowance, such as 0.2.

    It is over exactly when candidate - (1 + allowance) * baseline is above zero (Fieller, 1954).
    """
    pairs = pair(baseline, candidate)
    if not pairs:
        return Finding(state=State.UNCHECKED)
    allowed = {case: value and value * (1 + allowance) for case, value in baseline.items()}
    scale = 0, max(value or 0 for value in [*allowed.values(), *candidate.values()]) or 1
    # Going over is measured as a loss, which the skew of a long tail cannot excuse.
    spare = measure(candidate, allowed, scale, clusters)
    room = decide(spare, alpha=ALPHA / among)
    if spare.incomplete:
        state = State.UNCHECKED
    elif room.interval and room.interval[1] < 0:
        state = State.BLOCKS
    elif _looks_broken(spare, 0, among):
        state = State.SUSPECT
    else:
        within = room.verdict is Verdict.DEPLOY or not spare.changed_units
        state = State.SAFE if within else State.UNPROVEN
    change = measure(baseline, candidate, scale, clusters)
    found = _finding(state, change, decide(change, alpha=ALPHA / among))
    return replace(found, p_value=room.p_value)


def must(baseline: Mapping[str, bool | None], candidate: Mapping[str, bool | None]) -> Finding:
    """From whether each case passes a check, or None if its answer could not be checked.

    A case with no answer is left out. One that the baseline did not answer has not failed before.
    """
    suspects = [
        case for case, passes in candidate.items() if not passes and baseline.get(case) is not False
    ]
    broken = [case for case in suspects if candidate[case] is False and baseline.get(case, True)]
    state = State.UNCHECKED if suspects else State.SAFE
    if broken:
        state = State.BLOCKS
    found = Finding(state=state, cases=broken or suspects)
    if not pair(baseline, candidate):
        return found
    difference = measure(baseline, candidate, (0, 1))
    return replace(_finding(state, difference, decide(difference)), cases=found.cases)


def by_category(cases: Iterable[str], categories: Mapping[str, str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for case in cases:
        if (category := categories.get(case)) is not None:
            groups[category].append(case)
    return dict(groups)


def harmed(
    baseline: Scores,
    candidate: Scores,
    scale: Scale,
    categories: Mapping[str, str],
    clusters: Clusters | None,
    margin: float,
) -> dict[str, Finding]:
    """The categories that fell by more than the margin, which is in points; the worst first."""
    import numpy as np

    paired, (old, new) = aligned(candidate, baseline, candidate)
    numbers, tested = unit_numbers(paired, categories), {}
    totals, sizes = np.bincount(numbers, new - old), np.bincount(numbers)
    if not ((totals <= -margin * sizes) & (sizes >= FEWEST_UNITS)).any():
        return {}
    for name, cases in by_category(paired, categories).items():
        before, after = only(baseline, cases), only(candidate, cases)
        if FEWEST_UNITS <= len(cases) < len(paired):
            difference = measure(before, after, scale, clusters)
            if difference.units >= FEWEST_CLUSTERS_IN_CATEGORY:
                # A few clusters can agree by luck, so the cases have to bear it out too.
                alone = measure(before, after, scale) if difference.clustered else difference
                p_value = max(_p_of_harm(difference, margin), _p_of_harm(alone, margin))
                found = Finding(state=State.BLOCKS, delta=difference.mean, p_value=p_value)
                tested[name] = p_value, _with_means(found, difference)
    worst_first = sorted(tested.items(), key=lambda item: item[1][1].delta or 0)
    return {name: found for name, (p, found) in worst_first if p < ALPHA / len(tested)}


def _looks_broken(difference: Difference, margin: float, among: int) -> bool:
    """Say whether a loss is beyond the margin, and unlikely enough to hold a verdict back.

    Several noisy guards that shared 0.10 would hold back nearly one good change in ten. Noise
    seldom gives losses with no gain at all, so those keep the wider share.
    """
    noisy = among > 1 and (difference.totals > 0).any()
    level = _SUSPICION_IN_NOISE if noisy else _SUSPICION
    beyond = round((difference.mean or 0) + margin, 12) < 0
    return beyond and p_of_loss(difference) < level / among


def _p_of_harm(difference: Difference, margin: float) -> float:
    beyond = round((difference.mean or 0) + margin, 12)
    if beyond >= 0:
        return 1.0
    return t_test(beyond, difference.standard_error, difference.units - 1) / 2


def _finding(state: State, difference: Difference, decision: Decision) -> Finding:
    found = Finding(
        state=state, delta=decision.delta, interval=decision.interval, p_value=decision.p_value
    )
    return _with_means(found, difference)


def _with_means(found: Finding, difference: Difference) -> Finding:
    return replace(found, baseline=difference.baseline_mean, candidate=difference.candidate_mean)
