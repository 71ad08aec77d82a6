"""A variant's turn at one version of a suite."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import BeforeValidator, Field

from sip_bench.core.records.base import Record, new_id, now
from sip_bench.core.records.decisions import DecisionRule
from sip_bench.core.records.judges import Judge
from sip_bench.core.records.metrics import Metric, Role, pass_score
from sip_bench.core.records.upgrades import StoredVariant, upgrade_run

MIXED = "It was resumed with other addresses or code, so its trials may not all be alike."
"""One of a run's notes."""


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    COMPLETE = "complete"
    STOPPED = "stopped"
    CANCELLED = "cancelled"

    @property
    def active(self) -> bool:
        return self in (Status.QUEUED, Status.RUNNING)


class Run(Record):
    id: str = Field(default_factory=new_id)
    suite_id: str
    suite_version: int = 1
    label: str
    variant: StoredVariant
    metrics: list[Metric]
    rule: DecisionRule = DecisionRule()
    """What it has to show against its baseline."""
    allowances: dict[str, float] = {}
    """For cost and latency, where they are guards: the share by which each may rise."""
    repeats: int = 1
    concurrency: int
    pass_mark: float
    experiment_id: str | None = None
    """A run gets one when it is stored, unless it is one of a search's many small runs."""
    job_id: str | None = None
    """The job whose cap it shares. A run gets one when it is stored."""
    reuse: bool = False
    looks: list[int] = []
    """With early stopping: after how many cases the run looks at its result so far."""
    stopped_early: bool = False
    outputs_from: str | None = None
    """The run whose answers this one judges again, in place of asking for its own."""
    baseline_id: str | None = None
    rescored_id: str | None = None
    """The baseline, if this run judges some of its answers again so that they can be compared."""
    try_out: bool = False
    """It runs only a part of the suite."""
    search_id: str | None = None
    """The prompt search that made it."""
    confirms: str | None = None
    """The run whose variant this one runs afresh. Each side of a confirmation has its own."""
    unseen: bool = False
    """It is a confirmation on cases that tuning has not seen."""
    replaces: str | None = None
    """The baseline that it runs again, because a provider has changed the model behind a name."""
    became_baseline: bool = False
    status: Status = Status.QUEUED
    stop_reason: str | None = None
    notes: list[str] = []
    commit: str | None = None
    environment_hash: str = ""
    """A hash of the addresses and the code that it runs against. Any worker must have the same."""
    created_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None

    @property
    def judge(self) -> Judge:
        """The judge of its goal."""
        return next(metric.judge for metric in self.metrics if metric.role is Role.GOAL)

    @property
    def partial(self) -> bool:
        """Whether it ran other cases than the suite's usual ones, and so can be no baseline."""
        return self.try_out or self.confirms is not None

    @property
    def dropped(self) -> bool:
        """Whether it was stopped unasked, because it had clearly lost."""
        return self.stopped_early and not self.looks

    @property
    def pass_score(self) -> float:
        return pass_score(self.judge.scale, self.pass_mark)

    def noting(self, *notes: str) -> "Run":
        """Return this run with more notes for its reports."""
        return self.model_copy(update={"notes": list(dict.fromkeys([*self.notes, *notes]))})

    def with_rule(self, **changes: object) -> "Run":
        """Return this run with other fields in its decision rule."""
        return self.model_copy(update={"rule": self.rule.model_copy(update=changes)})


def judged_by(label: str, judge: Judge) -> str:
    """Name the judge after a label, once: the label of a run that was judged again has one."""
    return f"{label.partition(', judged by ')[0]}, judged by {judge.name}"


StoredRun = Annotated[Run, BeforeValidator(upgrade_run)]
