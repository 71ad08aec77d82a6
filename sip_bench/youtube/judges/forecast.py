"""A model grades a channel forecast. It is not told who answered, and the code does the sum."""

from typing import Any

from pydantic import BaseModel

from sip_bench.core.records import Case, Dimension, ModelJudge, Score
from sip_bench.judges.grading import Grade, ask_judge
from sip_bench.llm.caller import Caller
from sip_bench.prompts.templates import as_data
from sip_bench.youtube.judges.dimensions import weighted
from sip_bench.youtube.records import VideoTruth


class Grades(BaseModel):
    directional_accuracy: Grade
    verdict_alignment: Grade
    internal_consistency: Grade


async def score(judge: ModelJudge, case: Case, output: Any, caller: Caller) -> Score:
    values = {
        "idea": as_data(case.text),
        "answer": as_data(output),
        "outcome": _outcome(VideoTruth(**case.truth)),
    }
    grades = await ask_judge(judge, values, Grades, caller)
    return weighted(**{name: Dimension(**dict(grade)) for name, grade in grades})


def _outcome(truth: VideoTruth) -> str:
    lines = [f"Tier: {truth.tier}", f"Real percentile: {truth.percentile:g}"]
    if truth.relative_views is not None:
        lines.append(f"Views: {truth.relative_views:.2f} times the channel's usual at the time")
    if truth.engagement is not None:
        lines.append(f"Likes and comments per view: {truth.engagement:.2%}")
    if truth.sentiment is not None:
        lines.append(f"Comment sentiment, from -1 to 1: {truth.sentiment:+.2f}")
    return "\n".join(lines)
