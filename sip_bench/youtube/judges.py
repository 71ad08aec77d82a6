"""Scoring a forecast against what happened: by a model, or by rules that need none."""

from pydantic import BaseModel

from sip_bench.core.records import GOAL, Answer, Case, Dimension, ModelJudge, Score
from sip_bench.judges.grading import Grade, ask_judge
from sip_bench.judges.protocol import BuiltInJudges, Rules, Scores
from sip_bench.llm.caller import Caller
from sip_bench.prompts.templates import as_data
from sip_bench.youtube.records import IdeaVerdict, Prediction, VideoTruth, verdict_for

RULES = "rules"
WEIGHTS = {"directional_accuracy": 0.4, "verdict_alignment": 0.4, "internal_consistency": 0.2}
_LEVEL: dict[IdeaVerdict, float] = {"skip": 0, "revise": 0.5, "go": 1}


class Grades(BaseModel):
    directional_accuracy: Grade
    verdict_alignment: Grade
    internal_consistency: Grade


async def by_model(judge: ModelJudge, case: Case, answer: Answer, caller: Caller) -> Scores:
    """The model is not told who answered, and the code does the sum."""
    values = {
        "idea": as_data(case.text),
        "answer": as_data(answer.output),
        "outcome": _outcome(VideoTruth(**case.truth)),
    }
    grades = await ask_judge(judge, values, Grades, caller)
    return {GOAL: _weighted(**{name: Dimension(**dict(grade)) for name, grade in grades})}


def _outcome(truth: VideoTruth) -> str:
    lines = [f"Tier: {truth.tier}", f"Real percentile: {truth.percentile:g}"]
    if truth.relative_views is not None:
        lines.append(f"Views: {truth.relative_views:.2f} times the channel's usual at the time")
    if truth.engagement is not None:
        lines.append(f"Likes and comments per view: {truth.engagement:.2%}")
    if truth.sentiment is not None:
        lines.append(f"Comment sentiment, from -1 to 1: {truth.sentiment:+.2f}")
    return "\n".join(lines)


def by_rules(case: Case, answer: Answer) -> Score:
    prediction, truth = Prediction(**answer.output), VideoTruth(**case.truth)
    predicted, verdict = prediction.predicted_percentile, prediction.verdict
    distance = abs(predicted - truth.percentile)
    deserved: IdeaVerdict = "go" if truth.tier == "high" else "skip"
    implied = verdict_for(predicted)
    return _weighted(
        directional_accuracy=_mark(
            distance / 100,
            f"It predicted percentile {predicted:g}; the real one is {truth.percentile:g}.",
        ),
        verdict_alignment=_mark(
            abs(_LEVEL[verdict] - _LEVEL[deserved]),
            f"It said {verdict}; a {truth.tier}-tier video calls for {deserved}.",
        ),
        internal_consistency=_mark(
            abs(_LEVEL[verdict] - _LEVEL[implied]),
            f"It said {verdict}; its own prediction calls for {implied}.",
        ),
    )


def _mark(miss: float, reason: str) -> Dimension:
    """10 for no miss, falling evenly to 1 for the largest one possible."""
    return Dimension(score=round(10 - 9 * miss, 6), reason=reason)


def _weighted(**dimensions: Dimension) -> Score:
    value = sum(weight * dimensions[name].score for name, weight in WEIGHTS.items())
    return Score(value=round(value, 6), dimensions=dimensions)


JUDGES = BuiltInJudges(grade=by_model, prompt="judge", rules={RULES: Rules((1, 10), by_rules)})
