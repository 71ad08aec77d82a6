"""What a run measures, and the scores that come of it."""

import operator
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from pydantic import Field, model_validator

from sip_bench.core.records.base import Record, Scale
from sip_bench.core.records.judges import CaseChecks, Judge, tagged
from sip_bench.core.records.suites import Case

GOAL = "score"
"""The name of every run's goal."""
FAILURES, COST, LATENCY = "failures", "cost", "latency"
"""The guards that need no judge."""
FIELD_PREFIX = "field "
"""Starts the name of each score that the judge `fields` gives for one field."""


class Role(StrEnum):
    GOAL = "goal"
    GUARD = "guard"
    MUST = "must"


class Metric(Record):
    name: str = GOAL
    role: Role = Role.GOAL
    judge: Judge
    part: str | None = None
    """Which of its judge's named scores it is, if not the main one."""

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, stored: Any) -> Any:
        match stored:
            case {"judge": dict(judge)} if "kind" not in judge:
                return stored | {"judge": tagged(judge, stored.get("check"))}
        return stored

    @property
    def guards_field(self) -> bool:
        """Whether the judge `fields` brought it. It comes and goes with that judge."""
        return not self.judge.external and (self.part or "").startswith(FIELD_PREFIX)

    def passes(self, value: float, pass_mark: float) -> bool:
        """Whether a score reaches the pass mark. The lowest score fails, whatever the mark."""
        scale = self.judge.scale
        return value > scale[0] and value >= pass_score(scale, pass_mark)

    def fitted(
        self, pass_mark: float, values: Sequence[float], later: Sequence[float] = ()
    ) -> "Metric":
        """This metric on a scale that can tell these scores apart.

        A function's further score need not keep to its judge's scale, on which all would then
        pass or all fail. `later` are a candidate's scores, where `values` are its baseline's.
        """
        if not (self.part and values):
            return self
        (low, high), every = self.judge.scale, [*values, *later]
        lowest, highest = min(every), max(every)
        none_pass = max(values) < pass_score((low, high), pass_mark) and lowest < highest
        if not (lowest < low or highest > high or none_pass):
            return self
        judge = self.judge.model_copy(update={"scale": (lowest, highest)})
        return self.model_copy(update={"judge": judge})

    def sees(self, case: Case) -> Case:
        """A case's own checks and rubric are the goal's. They must not take a guard's place."""
        if self.role is Role.GOAL or self.part:
            return case
        hidden = {"rubric"} if isinstance(self.judge, CaseChecks) else {"rubric", "checks"}
        truth = {key: value for key, value in case.truth.items() if key not in hidden}
        return case.model_copy(update={"truth": truth})

    def applies_to(self, case: Case) -> bool:
        return not isinstance(self.judge, CaseChecks) or bool(case.checks)


def pass_score(scale: Scale, pass_mark: float) -> float:
    """The least score that passes, where the mark is a share of the scale."""
    low, high = scale
    return round(low + pass_mark * (high - low), 9)


class Dimension(Record):
    score: float
    reason: str
    unreadable: bool = Field(default=False, exclude_if=operator.not_)
    """A check failed because no answer could be read from the reply, which may yet be right."""


class Score(Record):
    value: float
    dimensions: dict[str, Dimension] = {}

    @property
    def unreadable(self) -> bool:
        return any(part.unreadable for part in self.dimensions.values())
