"""A difference is the variant's only if all else was the same for both sides."""

from collections.abc import Collection, Iterator

from sip_bench.core.options import option
from sip_bench.core.records import Adjustment, FunctionJudge, Role, Variant, Verdict, Waiver
from sip_bench.core.records.runs import MIXED
from sip_bench.llm.providers import Model
from sip_bench.stats.decision import decide
from sip_bench.verdicts import steps
from sip_bench.verdicts.evidence import Evidence, Objection
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.steps import Action, Step

SERVED_MODEL, FUNCTION_JUDGE, MIXED_CODE = "served model", "function judge", "mixed code"
UNKNOWN_JUDGE = "unknown judge"
Adjustments = Collection[tuple[str, Adjustment]]
_DROPPED_BY = {
    "temperature": Adjustment.NO_TEMPERATURE,
    "reasoning_effort": Adjustment.NO_REASONING_EFFORT,
    "seed": Adjustment.NO_SEED,
    "max_tokens": Adjustment.NO_TOKEN_LIMIT,
}


def other_snapshot(evidence: Evidence) -> Iterator[Objection]:
    """With the variant unchanged, the provider's change is the very thing that was measured."""
    pairing = evidence.pairing
    older = min(evidence.baseline, evidence.candidate, key=lambda side: side.run.created_at)
    side = "the baseline" if older is evidence.baseline else "the candidate"
    for change in pairing.snapshot_changes:
        if change != pairing.drift:
            step = steps.run_again(pairing, older, f"run {side} again, and compare with that")
            yield Objection(SERVED_MODEL, Verdict.INCOMPLETE, str(change), step, voids_loss=True)


def function_judge(evidence: Evidence) -> Iterator[Objection]:
    """No hash can see the files or the environment that a function reads."""
    baseline, candidate = evidence.baseline, evidence.candidate
    if not evidence.wins or baseline.scores_only or _judged_together(baseline, candidate):
        return
    compared = (metric for metric in candidate.run.metrics if metric.role is not Role.MUST)
    if any(isinstance(metric.judge, FunctionJudge) for metric in compared):
        reason = "a function judged the two at different times, and may have changed in between"
        step = steps.rejudge(evidence.pairing)
        yield Objection(FUNCTION_JUDGE, Verdict.INCOMPLETE, reason, step)


def unknown_judge(evidence: Evidence) -> Iterator[Objection]:
    """Two files of scores are taken to share a judge, unless they give cause to doubt it."""
    pairing, sides = evidence.pairing, (evidence.baseline, evidence.candidate)
    if not (evidence.wins and any(side.scores_only for side in sides)):
        return
    if len({side.run.judge.name for side in sides}) > 1:
        reason = "only one side names its judge, and another judge moves scores by itself"
    elif _same_answers_gained(pairing):
        reason = "the very same answers got higher scores, so the judge has changed"
    else:
        return
    text = f"score both sides with one judge or, if one did, give {option('allow', 'judge')}"
    step = Step(action=Action.REJUDGE, text=text)
    yield Objection(UNKNOWN_JUDGE, Verdict.INCONCLUSIVE, reason, step, waiver=Waiver.JUDGE)


def _same_answers_gained(pairing: Pairing) -> bool:
    def answers(side: Results, case: str) -> list[object]:
        return [trial.output for trial in side.by_case[case]]

    old = {case: answers(pairing.baseline, case) for case in pairing.after}
    same = [c for c in old if None not in old[c] and old[c] == answers(pairing.candidate, c)]
    return bool(same) and decide(pairing.within(same).difference).verdict is Verdict.DEPLOY


def mixed_code(evidence: Evidence) -> Iterator[Objection]:
    """An agent that changed between a stop and its resume is two variants, and neither has won."""
    run = evidence.candidate.run
    if evidence.wins and run.variant.agent and MIXED in run.notes:
        reason = "the run was resumed with other code or addresses, so it mixes two variants"
        step = steps.run_again(evidence.pairing, evidence.candidate, "run it again from the start")
        yield Objection(MIXED_CODE, Verdict.INCOMPLETE, reason, step)


def unapplied_settings(evidence: Evidence) -> Iterator[Objection]:
    """A model may refuse a setting only once the run has begun, too late to refuse the run."""
    baseline, candidate = evidence.baseline, evidence.candidate
    names = only_unapplied(
        baseline.run.variant, candidate.run.variant, baseline.adjustments, candidate.adjustments
    )
    if names and evidence.wins:
        reason = f"only its {names} differs, and the model did not apply that on either side"
        yield Objection("settings", Verdict.INCONCLUSIVE, reason)


def only_unapplied(
    before: Variant, after: Variant, made_before: Adjustments = (), made_after: Adjustments = ()
) -> str | None:
    """Name the settings that differ, if the model ignores or has refused every one of them."""
    changes = {name.removeprefix("parameter "): both for name, both in after.diff(before).items()}
    if after.model is None or after.agent or not changes:
        return None
    ignored = Model.named(after.model).ignored_settings
    for name, (old, new) in changes.items():
        dropped = (after.model, _DROPPED_BY.get(name))
        applied = [
            value is not None and dropped not in made
            for value, made in ((old, made_before), (new, made_after))
        ]
        if name not in ignored and any(applied):
            return None
    return " and ".join(changes).replace("reasoning_effort", "reasoning effort")


def _judged_together(baseline: Results, candidate: Results) -> bool:
    one, other = baseline.run, candidate.run
    if one.rescored_id == other.id or other.rescored_id == one.id:
        return True
    if one.job_id is not None and one.job_id == other.job_id:
        return True
    # Two runs that gave a third one's answers the same scores had the same judge.
    first, second = (
        {(trial.case_id, trial.repeat): trial.scores for trial in side.rescored}
        for side in (baseline, candidate)
    )
    return bool(first) and one.rescored_id == other.rescored_id and first == second
