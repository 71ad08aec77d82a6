"""Side-by-sides, and the queries on them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Message, Prompt, Record, Usage, new_id, now
from sip_bench.core.records.variants import DEFAULT_MAX_STEPS
from sip_bench.store.database import Database, as_json

_ABANDONED = "The process that was waiting for this answer ended. Send the message again."


class UserContext(Record):
    source: Literal["database", "sample", "none"]
    values: Any
    note: str
    """Where it came from and, for the sample, why."""


class ModelAnswer(Usage):
    model: str
    status: Literal["waiting", "retrying", "thinking", "writing", "ok", "error"] = "waiting"
    response: str = ""
    error: str | None = None
    latency_ms: float | None = None
    first_token_ms: float | None = None
    cost_usd: float | None = None
    notes: list[str] = []
    transcript: list[Message] = []
    """The calls that it made of tools, and their results."""

    @property
    def ended(self) -> bool:
        return self.status in ("ok", "error")


class SideBySideSummary(Record):
    """Names no model, so it can be listed where a vote has to stay blind."""

    id: str = Field(default_factory=new_id)
    message: str
    created_at: datetime = Field(default_factory=now)


class SideBySide(SideBySideSummary):
    """One message and its answers. The user's phone number is masked throughout."""

    prompt: Prompt
    context: UserContext
    messages: list[Message]
    """The filled prompt, exactly as it is sent."""
    temperature: float
    tools: list[Json] = []
    max_steps: int = DEFAULT_MAX_STEPS
    sequential: bool = False
    blind: bool = False
    answers: list[ModelAnswer]

    @property
    def ended(self) -> bool:
        return all(answer.ended for answer in self.answers)

    @property
    def good_answers(self) -> list[ModelAnswer]:
        return [answer for answer in self.answers if answer.status == "ok"]


def add(db: Database, new: SideBySide) -> None:
    with db.transaction():
        db.insert("side_by_sides", [new.model_dump()])
        db.insert("contests", [{"id": new.id, "side_by_side_id": new.id}])


def save_answers(db: Database, side_by_side_id: str, answers: Sequence[ModelAnswer]) -> bool:
    """Gives whether more answers are still wanted."""
    rows = db.query(
        """update side_by_sides set answers = %(answers)s, touched_at = now()
           where id = %(id)s returning stop_wanted""",
        id=side_by_side_id,
        answers=as_json([answer.model_dump() for answer in answers]),
    )
    return bool(rows) and not rows[0]["stop_wanted"]


def ask_to_stop(db: Database, side_by_side_id: str) -> None:
    db.update("side_by_sides", side_by_side_id, stop_wanted=True)


def find(db: Database, side_by_side_id: str) -> SideBySide:
    rows = db.query(
        """select *, touched_at < now() - interval '30 seconds' as abandoned
           from side_by_sides where id = %(id)s""",
        id=side_by_side_id,
    )
    if not rows:
        raise InputError("There is no such side-by-side. It may have been deleted: choose another.")
    [row] = rows
    for answer in row["answers"]:
        if row["abandoned"] and not ModelAnswer(**answer).ended:
            answer |= {"status": "error", "error": _ABANDONED}
    return SideBySide(**row)


def newest_first(db: Database) -> list[SideBySideSummary]:
    statement = "select id, message, created_at from side_by_sides order by created_at desc"
    return db.records(SideBySideSummary, statement)


def delete(db: Database, side_by_side_id: str) -> None:
    """Its context, answers, calls, votes and rulings go with it."""
    if not find(db, side_by_side_id).ended:
        raise InputError("Its answers are still arriving. Stop it first.")
    db.query("delete from side_by_sides where id = %(id)s", id=side_by_side_id)
