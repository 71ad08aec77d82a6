"""Judges turn an output and the truth into a score."""

from collections.abc import Awaitable, Callable
from typing import Any

from sip_bench.judges import forecast, rules
from sip_bench.llm.caller import Caller
from sip_bench.records import Case, JudgeSpec, Score

Judge = Callable[[Case, Any, JudgeSpec, Caller], Awaitable[Score]]
"""It raises a `CallError` if it cannot give a score, which leaves the trial unscored."""

RULES = "rules"
WITHOUT_MODEL: dict[str, Judge] = {RULES: rules.judge}


def judge_for(spec: JudgeSpec) -> Judge:
    """A name that is not listed is a model's."""
    return WITHOUT_MODEL.get(spec.name, forecast.judge)
