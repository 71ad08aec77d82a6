"""From two runs to a verdict: measure the evidence, hear the rules, and weigh their objections."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from sip_bench.core.records import DecisionRule, Goal, Verdict
from sip_bench.stats import stopping
from sip_bench.stats.decision import Decision
from sip_bench.stats.goal import decide_goal
from sip_bench.verdicts.confirmed import with_confirmation
from sip_bench.verdicts.corrected import correct
from sip_bench.verdicts.evidence import Evidence, GoalEvidence, Objection
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.scorecard import harms, safeguards


def gather(pairing: Pairing, rule: DecisionRule) -> Evidence:
    margin = rule.margin * pairing.difference.span
    return Evidence(
        **vars(on_the_goal(pairing, rule)),
        safeguards=safeguards(pairing, rule.margin),
        harms={
            n: h for each in _views(pairing) for n, h in harms(each, each.counted, margin).items()
        },
    )


def on_the_goal(pairing: Pairing, rule: DecisionRule) -> GoalEvidence:
    baseline, candidate = pairing.baseline, pairing.candidate
    difference, blind = pairing.difference, _judge_is_blind(pairing, rule.goal)
    if (sample := pairing.sampling and pairing.sampling.sample) and sample.attempt > rule.attempt:
        rule = rule.model_copy(update={"attempt": sample.attempt})  # Each sample is a try.
    alpha = rule.first_try_level * share_after_looks(pairing)
    if candidate.run.dropped:  # It keeps the verdict of the look that dropped it.
        alpha = stopping.INTERIM_ALPHA
    decided = partial(
        decide_goal,
        goal=rule.goal,
        margin=rule.margin * difference.span,
        alpha=alpha,
        attempt=rule.attempt,
        rivals=rule.rivals,
        blind_judge=blind,
    )
    on_goal = by_judge = decided(difference)
    if pairing.by_judge is not pairing:
        by_judge = decided(pairing.by_judge.difference)
    corrected = None
    if baseline.incomplete or candidate.incomplete_on(pairing.before):
        on_goal = replace(on_goal, verdict=Verdict.INCOMPLETE, lost_in_worst_case=False, held_by=[])
    elif not difference.incomplete:
        corrected = correct(pairing, rule, by_judge, share_after_looks(pairing))
    written = candidate.model_written
    own = [case for case in pairing.after if case not in written]
    on_own_cases = []
    if 0 < len(own) < len(pairing.after):
        on_own_cases = [decided(view.within(own).difference) for view in _views(pairing)]
    return GoalEvidence(
        pairing=pairing,
        rule=rule,
        on_goal=corrected.decision if corrected else on_goal,
        by_judge=by_judge,
        corrected=corrected,
        judge_is_blind=blind and not corrected,
        without_model_written=min(on_own_cases, key=lambda each: each.delta or 0, default=None),
    )


def weigh(evidence: Evidence, objections: list[Objection]) -> tuple[Decision, list[Objection]]:
    """Return the decision, and the objections that it rests on. The gravest kind prevails."""
    goal, verdict = evidence.on_goal, evidence.on_goal.verdict
    if confirmation := evidence.confirmation:
        verdict, objections = with_confirmation(evidence, objections, confirmation)
    goal = replace(goal, held_by=[], units_needed=None)

    rejected = confirmation is not None and confirmation.verdict is Verdict.REJECT
    if verdict is Verdict.INCOMPLETE and not (goal.lost_in_worst_case or rejected):
        return goal, _of_kind(objections, Verdict.INCOMPLETE)[:1]
    if blocks := _of_kind(objections, Verdict.REJECT):
        return replace(goal, verdict=Verdict.REJECT, blocked_by=_names(blocks)), blocks
    gaps = _of_kind(objections, Verdict.INCOMPLETE)
    if verdict is Verdict.REJECT and not any(each.voids_loss for each in gaps):
        return goal, []
    if gaps:
        return replace(goal, verdict=Verdict.INCOMPLETE, held_by=_names(gaps)), gaps
    holds = _of_kind(objections, Verdict.INCONCLUSIVE)
    if holds or verdict is Verdict.INCONCLUSIVE:
        held = replace(evidence.on_goal, verdict=Verdict.INCONCLUSIVE, held_by=_names(holds))
        return held, holds
    return replace(goal, verdict=verdict), []


def share_after_looks(pairing: Pairing) -> float:
    """A run that looked at its result on the way has spent a part of its level, for good."""
    baseline, candidate = pairing.baseline.run, pairing.candidate.run
    looked = [candidate, baseline] if baseline.baseline_id == candidate.id else [candidate]
    if any(run.stopped_early for run in looked):
        return stopping.INTERIM_SHARE
    return stopping.FINAL_SHARE if any(run.looks for run in looked) else 1


def _views(pairing: Pairing) -> Iterable[Pairing]:
    """Labels of a person's own choice may show a harm, but may not lift one."""
    return dict.fromkeys([pairing.by_judge, pairing])


def _judge_is_blind(pairing: Pairing, goal: Goal) -> bool:
    candidate = pairing.candidate
    given = pairing.baseline.table.distinct_points | candidate.table.distinct_points
    if goal is Goal.NO_WORSE and given <= {candidate.scale[0]}:
        return True  # Nothing can be worse than a baseline that gets nothing right.
    return candidate.run.judge.model is not None and len(given) == 1


def _of_kind(objections: Sequence[Objection], verdict: Verdict) -> list[Objection]:
    return [each for each in objections if each.verdict is verdict]


def _names(objections: Sequence[Objection]) -> list[str]:
    return list(dict.fromkeys(each.name for each in objections))
