"""One decision: some candidates, held against one baseline on the same cases."""

from datetime import datetime

from pydantic import Field

from sip_bench.core.records.base import Record, new_id, now


class Experiment(Record):
    """Its runs name it, and each of them carries the decision rule that it is held to."""

    id: str = Field(default_factory=new_id)
    suite_id: str
    job_id: str = Field(default_factory=new_id)
    """The job whose cap it is under. A confirmation, or a setup, may share it."""
    title: str
    picks: bool = False
    """It names the cheapest of its runs that is no worse than the best."""
    confirms_winner: bool = False
    """Its winner is run again on the held-out cases, unasked."""
    from_file: bool = False
    """The project file declares its baseline, which is then its suite's too."""
    request: str | None = None
    """A fingerprint of what the project file asked for, by which `eval` goes on after a kill."""
    merge_base: str | None = None
    """The commit that its baseline and its judges come from, if that is not today's."""
    created_at: datetime = Field(default_factory=now)
