"""People's labels outrank the judge, but only a random sample of them can give a win."""

from collections.abc import Iterator

from sip_bench.core.records import Verdict
from sip_bench.core.text import count
from sip_bench.stats.goal import DISASTERS
from sip_bench.stats.prediction_powered import USUAL_LOOK
from sip_bench.verdicts import steps
from sip_bench.verdicts.corrected import judge_hash, variant_hash
from sip_bench.verdicts.evidence import Evidence, Objection

LABELS = "labels"
_FEWEST_TO_DOUBT = 10


def unsettled_by_labels(evidence: Evidence) -> Iterator[Objection]:
    """As an objection, this also stands against a confirmation that only the judge has scored."""
    corrected, goal = evidence.corrected, evidence.on_goal
    if not corrected or goal.verdict is not Verdict.INCONCLUSIVE or DISASTERS in goal.held_by:
        return
    finding = "leave room for a loss" if goal.bar else "cannot tell it from chance"
    if goal.held_by:
        finding = "do not pass the stricter test"
    reason = f"people's labels on {count(corrected.labels, 'pair')} {finding}"
    if corrected.labels_needed:
        step = steps.label(evidence.pairing, corrected.labels_needed)
    elif goal.units_needed:
        step = steps.add_cases(evidence.pairing, goal)
    else:
        text = "more labels are unlikely to settle it, so keep the baseline or add cases"
        step = steps.add_cases(evidence.pairing, goal, text)
    yield Objection(LABELS, Verdict.INCONCLUSIVE, reason, step)


def doubted_judge(evidence: Evidence) -> Iterator[Objection]:
    """Where labels give a reason to doubt a win and are no random sample, it waits for one."""
    if evidence.wins and not evidence.corrected and (reason := _doubt(evidence)):
        step = steps.label(evidence.pairing, USUAL_LOOK)
        yield Objection(LABELS, Verdict.INCONCLUSIVE, reason, step)


def _doubt(evidence: Evidence) -> str | None:
    sampling, candidate = evidence.pairing.sampling, evidence.candidate
    if sampling and sampling.look:
        skipped = count(len(sampling.look.skipped), "pair")
        return f"{skipped} of its sample were skipped, so the labels are no longer random"
    if sampling and any(sample.tested for sample in sampling.of_these_answers):
        if sampling.tuned_on:
            return "most of its labels tuned this judge, and so cannot test it"
        return "the cases or answers that people labelled have changed"
    doubted = {each for sample in candidate.samples for each in sample.doubted}
    if judge_hash(candidate) in doubted:
        return "people found that this judge overstated an earlier gain on these cases"
    if variant_hash(candidate.run.variant) in doubted:
        return "people's labels spoke against earlier answers of this variant"
    record = candidate.judge_record
    if record and record.labels >= _FEWEST_TO_DOUBT and not record.beats_chance:
        return f"on {count(record.labels, 'label')} the judge does no better than chance"
    if evidence.confirmed:
        return None  # The win on unseen cases has faced these same rules.
    if evidence.by_judge.verdict is not Verdict.DEPLOY and not evidence.by_judge.held_by:
        return "it is a win only with labels that are no random sample"
    if evidence.on_goal.verdict is not evidence.by_judge.verdict and not evidence.on_goal.held_by:
        return "it passes its test only with labels that are no random sample"
    return None
