"""Scoring a forecast against what happened."""

from sip_bench.core.records import GOAL, Answer, Case, ModelJudge, Score
from sip_bench.judges.protocol import BuiltInJudges, Rules, Scores
from sip_bench.llm.caller import Caller
from sip_bench.youtube.judges import forecast, rules
from sip_bench.youtube.records import Prediction, VideoTruth

RULES = "rules"


async def _by_model(judge: ModelJudge, case: Case, answer: Answer, caller: Caller) -> Scores:
    return {GOAL: await forecast.score(judge, case, answer.output, caller)}


def _by_rules(case: Case, answer: Answer) -> Score:
    return rules.score(Prediction(**answer.output), VideoTruth(**case.truth))


JUDGES = BuiltInJudges(grade=_by_model, prompt="judge", rules={RULES: Rules((1, 10), _by_rules)})
