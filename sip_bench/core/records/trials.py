"""One case, tried once."""

from enum import StrEnum
from typing import Any

from pydantic import Field

from sip_bench.core.json_values import as_text
from sip_bench.core.records.base import Json, Record, Scale
from sip_bench.core.records.labels import Label
from sip_bench.core.records.messages import Message
from sip_bench.core.records.metrics import GOAL, Score
from sip_bench.core.records.traces import InnerCall


class Answer(Record):
    """What a target gives."""

    output: Any = None
    transcript: list[Message] = Field(default_factory=list)
    extra: Json = Field(default_factory=dict)
    """Whatever else it reported, such as the passages that it retrieved."""

    @property
    def said(self) -> list[Any]:
        """The answer, and whatever else the target told its user, as beside a call of a tool."""
        answers = self.output if isinstance(self.output, list) else [self.output]
        spoken = (message.text for message in self.transcript if message.role == "assistant")
        return [*answers, *(text for text in spoken if text not in answers)]


class Outcome(StrEnum):
    SCORED = "scored"
    FAILED = "failed"
    """The variant's own fault. It counts as the lowest score on the scale."""
    UNSCORED = "unscored"
    """Not the variant's fault. It is left out of the statistics."""


class Trial(Answer):
    id: int
    case_id: str
    repeat: int
    outcome: Outcome | None = None
    error: str | None = None
    scores: dict[str, Score] = Field(default_factory=dict)
    """By metric, and any other that a judge gave."""
    label: Label | None = None
    """A person's score for the goal, which takes the place of the judge's without erasing it."""
    cost_usd: float | None = None
    """Of the variant's own calls, reused ones included and the judge's not."""
    latency_ms: float | None = None
    calls: list[InnerCall] = Field(default_factory=list)
    """A recorded agent's model calls, in order."""

    @property
    def score(self) -> Score | None:
        """The judge's, for the goal."""
        return self.scores.get(GOAL) if self.outcome is Outcome.SCORED else None

    @property
    def answer_length(self) -> int | None:
        return len(as_text(self.output)) if self.outcome is Outcome.SCORED else None

    def points(self, scale: Scale, metric: str = GOAL) -> float | None:
        """What it counts for in the statistics."""
        if self.outcome is not Outcome.SCORED:
            return scale[0] if self.outcome is Outcome.FAILED else None
        if self.label and metric == GOAL:
            return self.label.value
        return self.scores[metric].value if metric in self.scores else None

    def points_in(self, dimension: str, scale: Scale) -> float | None:
        """What it counts for in one of the goal's dimensions."""
        if self.score is None:
            return self.points(scale)
        return found.score if (found := self.score.dimensions.get(dimension)) else None

    @property
    def correction(self) -> Label | None:
        """Its label, if that differs from the judge's score."""
        differs = self.label and self.score and self.label.value != self.score.value
        return self.label if differs else None


class Counts(Record):
    total: int
    scored: int
    failed: int
    unscored: int

    @property
    def ended(self) -> int:
        return self.scored + self.failed + self.unscored

    def __str__(self) -> str:
        return (
            f"{self.scored:,} of {self.total:,} scored, "
            f"{self.failed:,} failed, {self.unscored:,} unscored"
        )
