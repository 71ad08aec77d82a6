"""The goal's verdict on people's scale: a sample's labels, helped by the judge's scores on all."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sip_bench.core.records import DecisionRule, Goal, Judge, Label, Scale, Trial, Verdict
from sip_bench.core.records.decisions import LEVEL, level_of_try
from sip_bench.core.text import fingerprint
from sip_bench.stats import power
from sip_bench.stats.decision import Decision
from sip_bench.stats.goal import DISASTERS, TRIES, decide_goal
from sip_bench.stats.paired import Difference, measure
from sip_bench.stats.prediction_powered import CorrectedMean, Look, estimate, labels_to_settle
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.samples import AnswerPair, Sampling

_OVERSTATED_LEVEL = 0.02
Sides = dict[str, tuple[float, float]]
"""By case, the baseline's score and the candidate's."""


@dataclass(frozen=True, kw_only=True)
class Corrected:
    decision: Decision
    labels: int
    """How many labelled pairs the test was made on."""
    labels_needed: int | None = None
    """How many labelled pairs, in all, are likely to settle it."""


def correct(
    pairing: Pairing, rule: DecisionRule, judged: Decision, share_of_level: float
) -> Corrected | None:
    """Return None until a look of a random sample has been reached.

    `judged` is the judge's own decision. A label that was changed after its test counts only if
    the change is against the candidate, so relabelling can take a win away but never make one.
    """
    sampling, scale = pairing.sampling, pairing.candidate.scale
    look = sampling and sampling.look
    if not (sampling and look and look.random):
        return None
    # Holm's steps were ordered by the judge's scores, so rivals share the level equally here.
    level = look.level * share_of_level * rule.level / LEVEL / rule.rivals
    as_tested = _peoples_scores(sampling, look, scale, lambda trial, label: label)
    as_now = _peoples_scores(sampling, look, scale, lambda trial, label: trial.label or label)
    versions = [as_tested] if as_now == as_tested else [as_tested, as_now]
    found = [_decided(pairing, rule, judged, scores, level) for scores in versions]
    return min(found, key=lambda each: (each.decision.interval or (0, 0))[0])


def judge_hash(judge: Judge) -> str:
    return fingerprint(judge.identity)[:16]


def judge_overstated(sampling: Sampling, scale: Scale) -> bool:
    """Whether the judge found clearly more gain than people did, at the latest look."""
    assert sampling.look
    people = _peoples_scores(sampling, sampling.look, scale, lambda trial, label: label)
    judge = {case: _judges_scores(sampling.pairs[case], scale) for case in people}
    span = scale[1] - scale[0]
    gap = measure(_gains(people), _gains(judge), (-span, span))
    return (gap.mean or 0) > 0 and gap.p_value is not None and gap.p_value < _OVERSTATED_LEVEL


def _decided(
    pairing: Pairing, rule: DecisionRule, judged: Decision, people: Sides, level: float
) -> Corrected:
    sampling, scale = pairing.sampling, pairing.candidate.scale
    assert sampling
    assert sampling.look
    quoted = {*pairing.quoted, *pairing.by_judge.quoted}

    def counted(sides: Sides) -> Sides:
        return {case: (a, min(a, b) if case in quoted else b) for case, (a, b) in sides.items()}

    # Leaving out the cases that tuned the judge must not raise the share of the unchanged ones.
    kept = round(len(sampling.unchanged) * len(sampling.order) / len(sampling.pairs))
    unchanged = sampling.unchanged[:kept]
    if len(people) == len(sampling.order) and not sampling.look.skipped:
        same = {case: pairing.before[case] for case in unchanged}
        before = same | {case: a for case, (a, _) in people.items()}
        after = same | {case: b for case, (_, b) in counted(people).items()}
        own = decide_goal(
            measure(before, after, scale, pairing.clusters),
            goal=rule.goal,
            margin=judged.margin,
            alpha=level,
            attempt=rule.attempt,
        )
        decision = replace(own, missing=judged.missing, added=judged.added)
        return Corrected(decision=_unless_lost(decision, pairing.difference), labels=len(people))

    judge = {case: _judges_scores(sampling.pairs[case], scale) for case in sampling.order}
    found = estimate(
        dict.fromkeys(sampling.look.skipped, 0.0) | _gains(counted(judge)),
        _gains(counted(people)),
        pairing.difference.span,
        clusters=pairing.clusters,
        skipped=sampling.look.skipped,
        unchanged=unchanged,
    )
    decision = _tested(found, pairing.difference, judged, level)
    if decision.verdict is Verdict.DEPLOY and rule.attempt > 1:
        decision = _tested(found, pairing.difference, judged, level_of_try(level, rule.attempt))
        if decision.verdict is not Verdict.DEPLOY:
            decision = replace(decision, verdict=Verdict.INCONCLUSIVE, held_by=[TRIES])
    strictness = level_of_try(level, rule.attempt) / sampling.look.level
    return Corrected(
        decision=_unless_lost(decision, pairing.difference),
        labels=len(people),
        labels_needed=labels_to_settle(found, len(people), len(judge), decision.bar, strictness),
    )


def _tested(
    found: CorrectedMean, difference: Difference, judged: Decision, alpha: float
) -> Decision:
    low, high = found.interval(alpha)
    bar, verdict, held_by = judged.bar, Verdict.INCONCLUSIVE, []
    if found.labelled_units < power.fewest_units(alpha):
        low, high = min(low, -difference.span), max(high, difference.span)
    elif high < bar:
        verdict = Verdict.REJECT
    elif low > bar and found.mean - bar <= power.hidden_loss(difference, difference.units):
        held_by = [DISASTERS]
    elif low > bar:
        verdict = Verdict.DEPLOY
    elif judged.goal is Goal.BETTER and max(-low, high) <= judged.margin:
        verdict = Verdict.EQUIVALENT
    return replace(
        judged,
        verdict=verdict,
        delta=found.mean,
        interval=(max(low, -difference.span), min(high, difference.span)),
        p_value=found.p_value(),
        alpha=alpha,
        held_by=held_by,
        detectable=None,
        units_needed=None,
        skewed=False,
        lost_in_worst_case=False,
    )


def _unless_lost(decision: Decision, difference: Difference) -> Decision:
    """A win has to hold even if all that the candidate left unscored had the lowest score."""
    at_stake = (difference.mean or 0) - (difference.worst_case or 0)
    if decision.verdict is Verdict.DEPLOY and (decision.delta or 0) - at_stake <= decision.bar:
        return replace(decision, verdict=Verdict.INCOMPLETE, lost_in_worst_case=True)
    return decision


def _peoples_scores(
    sampling: Sampling, look: Look, scale: Scale, choose: Callable[[Trial, Label], Label]
) -> Sides:
    def scores(case: str) -> tuple[float, float]:
        pair, labels = sampling.pairs[case], sampling.labelled[case]
        before, after = (
            choose(trial, labels[key]).on(scale) if key in labels else scale[0]
            for key, trial in pair.sides.items()
        )
        return before, after

    return {case: scores(case) for case in look.labelled}


def _judges_scores(pair: AnswerPair, scale: Scale) -> tuple[float, float]:
    before, after = (t.score.value if t.score else scale[0] for t in pair.sides.values())
    return before, after


def _gains(sides: Sides) -> dict[str, float]:
    return {case: after - before for case, (before, after) in sides.items()}
