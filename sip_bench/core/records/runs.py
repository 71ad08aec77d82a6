"""A variant's turn at one version of a suite."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from sip_bench.core.records.base import Record, new_id, now
from sip_bench.core.records.judges import Judge
from sip_bench.core.records.metrics import Metric, Role, pass_score
from sip_bench.core.records.upgrades import StoredVariant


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
    goal: str = "better"
    margin: float = 0.05
    """As a share of a metric's scale."""
    allowances: dict[str, float] = {}
    """For cost and latency, where they are guards: the share by which each may rise."""
    repeats: int = 1
    concurrency: int
    pass_mark: float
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
    """On part of the suite."""
    search_id: str | None = None
    """The prompt search that made it."""
    confirms: str | None = None
    """The run whose variant this one runs afresh. Each side of a confirmation has its own."""
    unseen: bool = False
    """A confirmation on cases that tuning has not seen."""
    attempt: int = 1
    """Of a search's winner: one more than those that have lost on these cases since a win."""
    became_baseline: bool = False
    status: Status = Status.QUEUED
    stop_reason: str | None = None
    notes: list[str] = []
    commit: str | None = None
    environment_hash: str = ""
    """Of the addresses and the code that it runs against, which another worker must share."""
    created_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None

    @property
    def judge(self) -> Judge:
        """The goal's."""
        return next(metric.judge for metric in self.metrics if metric.role is Role.GOAL)

    @property
    def partial(self) -> bool:
        """Not the suite's usual cases, so it can be no baseline."""
        return self.try_out or self.confirms is not None

    @property
    def pass_score(self) -> float:
        return pass_score(self.judge.scale, self.pass_mark)
