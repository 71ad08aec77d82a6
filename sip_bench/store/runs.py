"""Queries on runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sip_bench.errors import InputError
from sip_bench.records import Json, Run, Status
from sip_bench.store.database import Database, lost_connection_stops
from sip_bench.store.migrate import LOCK_CLASS

_ABANDONED = "The process that was working on it ended."

# A process that dies cannot update its run, but the server does drop its lock.
_RUNS = f"""
    select *, exists (
        select from pg_locks
        where locktype = 'advisory' and classid = {LOCK_CLASS} and objid = number
        and database = (select oid from pg_database where datname = current_database())
    ) as claimed from runs
"""


def add(db: Database, run: Run, case_ids: Sequence[str]) -> None:
    """Store a run with all of its trials, in the order in which they are to be worked."""
    with db.transaction():
        db.insert("runs", [dict(run)])
        db.query(
            """insert into trials (run_id, case_id, repeat)
               select %(run)s, case_id, repeat
               from unnest(%(cases)s::text[]) with ordinality as plan (case_id, position),
                    generate_series(0, %(repeats)s::integer - 1) as repeat
               order by position, repeat""",
            run=run.id,
            cases=list(case_ids),
            repeats=run.repeats,
        )


def find(db: Database, reference: str) -> Run:
    """By id or by the start of one."""
    rows = db.query(f"{_RUNS} where starts_with(id, %(start)s)", start=reference)
    if not rows or not reference:
        raise InputError(f'There is no run "{reference}". `sip-benchmark list` shows them all.')
    if len(rows) > 1:
        ids = ", ".join(row["id"] for row in rows)
        raise InputError(f'"{reference}" fits several runs. Give one of their ids: {ids}.')
    return _run(rows[0])


def newest_first(db: Database, suite_id: str | None = None) -> list[Run]:
    chosen = "" if suite_id is None else "where suite_id = %(suite)s"
    rows = db.query(f"{_RUNS} {chosen} order by number desc", suite=suite_id)
    return [_run(row) for row in rows]


def _run(row: Json) -> Run:
    if row["status"] == Status.RUNNING and not row["claimed"]:
        row |= {"status": Status.STOPPED, "stop_reason": _ABANDONED}
    return Run(**row)


def status(db: Database, run_id: str) -> Status:
    """A run that has been deleted counts as cancelled."""
    rows = db.query("select status from runs where id = %(id)s", id=run_id)
    return Status(rows[0]["status"]) if rows else Status.CANCELLED


@contextmanager
def claim(db: Database, run_id: str) -> Iterator[bool]:
    """Try to become the one process that leads this run, until the block ends."""
    with db.connect() as connection:
        with lost_connection_stops():
            won = connection.execute(
                "select from runs where id = %s and (select pg_try_advisory_lock(%s, number))",
                [run_id, LOCK_CLASS],
            ).rowcount
        yield bool(won)


def reopen(db: Database, run_id: str) -> None:
    _move(db, run_id, Status.QUEUED, only_from=list(Status))


def start(db: Database, run_id: str) -> bool:
    return _move(db, run_id, Status.RUNNING, only_from=[Status.QUEUED])


def end(db: Database, run_id: str, to: Status, reason: str | None = None) -> bool:
    """The first ending stands, so a cancelled run is not marked complete a moment later."""
    return _move(db, run_id, to, only_from=[Status.QUEUED, Status.RUNNING], reason=reason)


def _move(
    db: Database, run_id: str, to: Status, *, only_from: list[Status], reason: str | None = None
) -> bool:
    moved = db.query(
        """update runs set status = %(to)s, stop_reason = %(reason)s,
                  finished_at = case when %(active)s then null else now() end
           where id = %(id)s and status = any(%(only_from)s) returning id""",
        id=run_id,
        to=to,
        reason=reason,
        active=to.active,
        only_from=only_from,
    )
    return bool(moved)


def settle_baseline(db: Database, run: Run, *, eligible: bool) -> None:
    """A run that started with no baseline becomes it, or takes the one that has come since."""
    with db.transaction():
        [suite] = db.query(
            "select baseline_id from suites where id = %(id)s for no key update", id=run.suite_id
        )
        if suite["baseline_id"] is None and eligible:
            db.query("update runs set became_baseline = true where id = %(id)s", id=run.id)
            db.query(
                "update suites set baseline_id = %(run)s where id = %(id)s",
                run=run.id,
                id=run.suite_id,
            )
        elif suite["baseline_id"] != run.id:
            db.query(
                """update runs set baseline_id = %(baseline)s
                   where id = %(id)s and baseline_id is null and not became_baseline""",
                baseline=suite["baseline_id"],
                id=run.id,
            )
