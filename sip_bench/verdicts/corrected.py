"""The goal's verdict on people's scale: a sample's labels, helped by the judge's scores on all."""

from dataclasses import dataclass, replace

from sip_bench.core.records import DecisionRule, Goal, Variant, Verdict
from sip_bench.core.records.decisions import LEVEL, level_of_try
from sip_bench.core.text import fingerprint
from sip_bench.stats import power
from sip_bench.stats.decision import Decision
from sip_bench.stats.goal import DISASTERS, TRIES, decide_goal
from sip_bench.stats.paired import Difference, measure
from sip_bench.stats.prediction_powered import CorrectedMean, estimate, labels_to_settle
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.samples import Sampling

_DOUBT_LEVEL = 0.02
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
    sampling = pairing.sampling
    if not (sampling and sampling.look and sampling.look.random):
        return None
    # Holm's steps were ordered by the judge's scores, so rivals share the level equally here.
    share = share_of_level * rule.level / LEVEL / rule.rivals
    as_tested, as_now = (_peoples_scores(sampling, latest=each) for each in (False, True))
    versions = [as_tested] if as_now == as_tested else [as_tested, as_now]
    found = [_decided(pairing, rule, judged, scores, share) for scores in versions]
    no_wins = [each for each in found if each.decision.verdict is not Verdict.DEPLOY]
    return min(no_wins or found, key=lambda each: each.decision.interval or (0, 0))


def judge_hash(results: Results) -> str:
    """A model keeps its biases under a reworded rubric, unless people's labels have tuned that."""
    judge = results.run.judge
    return fingerprint(judge.model or judge.identity, sorted(results.tuned_on))[:16]


def variant_hash(variant: Variant) -> str:
    prompts = {name: prompt.text for name, prompt in variant.prompts.items()}
    return fingerprint(variant.settings(), prompts)[:16]


def doubted(sampling: Sampling, candidate: Results) -> set[str]:
    """Return the hashes of what the latest look speaks against, so that running again fails.

    That is the judge and the variant if people found clearly less gain than the judge did, and
    the variant if they found a clear loss.
    """
    people, span = _gains(_peoples_scores(sampling)), sampling.scale[1] - sampling.scale[0]

    def clearly_below(gains: dict[str, float]) -> bool:
        gap = measure(people, gains, (-span, span))
        return (gap.mean or 0) > 0 and gap.p_value is not None and gap.p_value < _DOUBT_LEVEL

    variant = variant_hash(candidate.run.variant)
    if clearly_below(_gains(_judges_scores(sampling))):
        return {judge_hash(candidate), variant}
    return {variant} if clearly_below(dict.fromkeys(people, 0.0)) else set()


def _decided(
    pairing: Pairing, rule: DecisionRule, judged: Decision, people: Sides, share: float
) -> Corrected:
    sampling, difference = pairing.sampling, pairing.by_judge.difference
    assert sampling
    assert sampling.look
    quoted = {*pairing.quoted, *pairing.by_judge.quoted}

    def counted(sides: Sides) -> Sides:
        return {case: (a, min(a, b) if case in quoted else b) for case, (a, b) in sides.items()}

    # Leaving out the cases that tuned the judge must not raise the share of the unchanged ones.
    kept = round(len(sampling.unchanged) * len(sampling.order) / len(sampling.pairs))
    unchanged = sampling.unchanged[:kept]
    skipped = sampling.look.skipped
    found = estimate(
        dict.fromkeys(skipped, 0.0) | _gains(counted(_judges_scores(sampling))),
        _gains(counted(people)),
        difference.span,
        clusters=pairing.clusters,
        skipped=skipped,
        unchanged=unchanged,
    )
    level = found.levels(len(sampling.order), share)[len(people)]
    to_deploy = found.levels(len(sampling.order), level_of_try(share, rule.attempt))
    if len(people) == len(sampling.order) and not skipped:
        same = {case: pairing.before[case] for case in unchanged}
        before = same | {case: a for case, (a, _) in people.items()}
        after = same | {case: b for case, (_, b) in counted(people).items()}
        own = measure(before, after, sampling.scale, pairing.clusters)
        decision = decide_goal(
            own,
            goal=rule.goal,
            margin=judged.margin,
            alpha=level,
            attempt=rule.attempt,
            rivals=rule.rivals,
        )
        decision = replace(decision, missing=judged.missing, added=judged.added)
    else:
        decision = _tested(found, difference, judged, level, rule.rivals)
        if decision.verdict is Verdict.DEPLOY and rule.attempt > 1:
            chances = rule.rivals * rule.attempt**2
            decision = _tested(found, difference, judged, to_deploy[len(people)], chances)
            if decision.verdict is not Verdict.DEPLOY:
                decision = replace(decision, verdict=Verdict.INCONCLUSIVE, held_by=[TRIES])
    return Corrected(
        decision=_unless_lost(decision, difference),
        labels=len(people),
        labels_needed=labels_to_settle(found, to_deploy, decision.bar),
    )


def _tested(
    found: CorrectedMean, difference: Difference, judged: Decision, alpha: float, chances: int
) -> Decision:
    low, high = found.interval(alpha)
    bar, verdict, held_by = judged.bar, Verdict.INCONCLUSIVE, []
    if found.labelled_units < power.fewest_units(alpha):
        low, high = min(low, -difference.span), max(high, difference.span)
    elif high < bar:
        verdict = Verdict.REJECT
    elif low > bar and found.mean - bar <= power.hidden_loss(difference, difference.units, chances):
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


def _peoples_scores(sampling: Sampling, *, latest: bool = False) -> Sides:
    """Return the look's labels as they were tested, or else each answer's latest label."""
    assert sampling.look

    def score(case: str, key: str) -> float:
        label, now = sampling.labelled[case].get(key), sampling.pairs[case].sides[key].label
        if latest and now:
            label = now
        return label.on(sampling.scale) if label else sampling.scale[0]

    keys = {case: list(sampling.pairs[case].sides) for case in sampling.look.labelled}
    return {case: (score(case, old), score(case, new)) for case, (old, new) in keys.items()}


def _judges_scores(sampling: Sampling) -> Sides:
    return {case: sampling.pairs[case].judged(sampling.scale) for case in sampling.order}


def _gains(sides: Sides) -> dict[str, float]:
    return {case: after - before for case, (before, after) in sides.items()}
