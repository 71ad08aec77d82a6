"""A piece of paid or slow work, and the limits on what it may spend."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from sip_bench.core.records.base import Record, new_id, now
from sip_bench.core.records.runs import Status

DEFAULT_CAP_MULTIPLE = 3
LEAST_DEFAULT_USD = 5
LEAST_DEFAULT_TOKENS = 500_000


class JobKind(StrEnum):
    RUNS = "runs"
    """One run, or all those of an experiment."""
    SETUP = "setup"
    RATING = "rating"
    SIDE_BY_SIDE = "side_by_side"
    PAIRWISE_JUDGING = "pairwise_judging"
    SEARCH = "search"
    EXPLAIN = "explain"
    GROW = "grow"


class Job(Record):
    id: str = Field(default_factory=new_id)
    kind: JobKind
    title: str
    suite_id: str | None = None
    subject_id: str | None = None
    """What it works on or has made, such as a contest, a draft or the run that it explains."""
    status: Status = Status.QUEUED
    cause: str | None = None
    """Why it stopped before its end."""
    progress: dict[str, tuple[int, int]] = {}
    """For each stage, how many steps are done and how many there are."""
    max_cost: float | None = None
    """The cap that a person gave. Without one, the default caps hold."""
    max_calls: int | None = None
    expected_calls: int = 0
    expected_usd: float | None = None
    """The first estimate. It is None if any price was unknown."""
    expected_tokens: int = 0
    created_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None

    # The rest is worked out on reading.
    run_ids: list[str] = []
    calls: int = 0
    """The calls that it paid for, without those that it replayed."""
    cost_usd: float | None = 0
    """The whole bill. It is None if any part is unknown."""
    lost_calls: int = 0
    """The calls that timed out or were in flight at a kill, which may have been billed."""
    lost_usd: float = 0
    """The lost calls, each at the highest price seen for its kind."""

    @property
    def default_usd(self) -> float:
        return max(LEAST_DEFAULT_USD, DEFAULT_CAP_MULTIPLE * (self.expected_usd or 0))

    @property
    def default_tokens(self) -> int:
        """The default cap on the calls whose cost is unknown."""
        return max(LEAST_DEFAULT_TOKENS, DEFAULT_CAP_MULTIPLE * self.expected_tokens)
