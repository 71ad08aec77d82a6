"""A suite and its cases."""

from datetime import datetime

from pydantic import Field

from sip_bench.core.records.base import Json, Record, new_id, now
from sip_bench.core.records.questions import Check, Expectation, Question
from sip_bench.core.records.variants import Prompt


class CaseSummary(Record):
    """A case without its input, which can be large."""

    id: str
    text: str
    """The input as a person would read it."""
    truth: Json
    category: str | None = None
    cluster: str | None = None
    held_out: bool = False
    input_hash: str | None = None
    """Given by the store. Other tools' files and the oldest reports have none."""

    @property
    def unit(self) -> str:
        """Its cluster, or else the case itself. Only units are independent evidence."""
        return self.cluster or self.id

    @property
    def model_written(self) -> bool:
        return "written_by" in self.truth

    @property
    def expectation(self) -> Expectation:
        """The truth as a case file gives it. It is empty for a case of another domain."""
        return Expectation.model_validate(self.truth)

    @property
    def checks(self) -> list[Check]:
        return self.expectation.checks if self.truth.get("checks") else []


class Case(CaseSummary):
    input: Json

    @property
    def question(self) -> Question:
        """The input as a case file gives it. It is empty for a case of another domain."""
        return Question.model_validate(self.input)


class Suite(Record):
    """A suite at one of its versions, each of which is frozen."""

    id: str = Field(default_factory=new_id)
    name: str
    description: str = ""
    kind: str = "cases"
    """Names its domain."""
    baseline_id: str | None = None
    prompts: dict[str, Prompt] = {}
    """Those that were promoted in it, or came with its cases."""
    created_at: datetime = Field(default_factory=now)
    version: int = 1
    case_count: int
    recipe: Json = {}
    """The options that it was built with."""
    notes: list[str] = []
    fetched_at: datetime | None = None
    """When its data came from a service whose terms limit how long that may be kept."""
