"""A judge's known weaknesses may not decide a verdict."""

from collections.abc import Iterator

from sip_bench.core.records import Verdict, Waiver
from sip_bench.stats import length
from sip_bench.stats.paired import aligned, unit_numbers
from sip_bench.verdicts import steps
from sip_bench.verdicts.evidence import Evidence, Objection

BLIND_JUDGE, LENGTH = "blind judge", "length"


def blind_judge(evidence: Evidence) -> Iterator[Objection]:
    if evidence.judge_is_blind and evidence.on_goal.verdict is Verdict.INCONCLUSIVE:
        reason = "the judge gave every answer the same score, so it cannot tell these runs apart"
        text = "judge them again with a stronger model or a stricter rubric"
        step = steps.rejudge(evidence.pairing, text)
        yield Objection(BLIND_JUDGE, Verdict.INCONCLUSIVE, reason, step)


def longer_answers(evidence: Evidence) -> Iterator[Objection]:
    if not evidence.wins or evidence.corrected:
        return
    pairing = evidence.pairing.by_judge
    lengths = evidence.baseline.lengths, evidence.candidate.lengths
    cases, rows = aligned(pairing.counted, pairing.before, pairing.counted, *lengths)
    before, after, old_length, new_length = rows
    ratios = new_length.clip(min=1) / old_length.clip(min=1)
    units, span = unit_numbers(cases, evidence.clusters), pairing.difference.span
    if not (fits := length.doubting_fits(after - before, ratios, units, evidence.on_goal, span)):
        return
    reason = "its answers are longer, which model judges favour, and "
    if (fit := fits[0]) and max(map(abs, fit.interval)) <= span:
        low, high = fit.interval
        delta = fit.at_equal_length
        reason += f"at equal length the gain is {delta:+z.2f} ({low:+z.2f} to {high:+z.2f})"
    else:
        reason += "they all grew alike, so the gain cannot be told from their length"
    step = steps.label(pairing)
    yield Objection(LENGTH, Verdict.INCONCLUSIVE, reason, step, waiver=Waiver.LENGTH)
