"""A piece of paid or slow work, and the limits on what it may spend."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from sip_bench.core.money import dollars
from sip_bench.core.records.base import Json, Record, new_id, now
from sip_bench.core.records.runs import Status
from sip_bench.core.text import count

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
    ALIGN = "align"
    EXPLAIN = "explain"
    GROW = "grow"


class Job(Record):
    id: str = Field(default_factory=new_id)
    kind: JobKind
    title: str
    suite_id: str | None = None
    subject_id: str | None = None
    """What it works on or has made, such as a contest, a draft or the run that it explains."""
    key: str | None = None
    """The same for the same request, so that starting it again goes on with this job."""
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
    """The first estimate. If a price was unknown, it is None until calls have shown one."""
    unpriced_models: list[str] = []
    expected_tokens: int = 0
    """The first estimate of the unpriced models' tokens."""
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
    def bill(self) -> str:
        return " ".join([f"The whole bill: {dollars(self.cost_usd)}.", *self.lost_note])

    @property
    def lost_note(self) -> list[str]:
        if not self.lost_calls:
            return []
        cost = f", at about {dollars(self.lost_usd)}" if self.lost_usd >= 0.00005 else ""
        return [f"Possibly billed too: {count(self.lost_calls, 'call')} with no answer{cost}."]

    def bill_fields(self) -> Json:
        return {
            "calls": self.calls,
            "cost_usd": self.cost_usd,
            "possibly_billed_calls": self.lost_calls,
            "possibly_billed_usd": round(self.lost_usd, 10),
            "max_cost": self.max_cost,
        }

    @property
    def default_usd(self) -> float:
        return max(LEAST_DEFAULT_USD, DEFAULT_CAP_MULTIPLE * (self.expected_usd or 0))

    @property
    def default_tokens(self) -> int:
        """The default cap on the unpriced models."""
        return max(LEAST_DEFAULT_TOKENS, DEFAULT_CAP_MULTIPLE * self.expected_tokens)
