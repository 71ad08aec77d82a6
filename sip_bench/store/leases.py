"""The workers on a job, and how those on one run share its calls in flight.

A worker holds an advisory lock for as long as its lease lasts. The server drops the lock when the
process dies, so others know at once, without waiting out a heartbeat.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from sip_bench.core.records import Status
from sip_bench.store.database import Connection, Database, lost_connection_stops
from sip_bench.store.migrate import LOCK_CLASS

LIVE_LEASES = f"""(
    select leases.* from leases join pg_locks on objid = id
    where locktype = 'advisory' and classid = {LOCK_CLASS}
    and database = (select oid from pg_database where datname = current_database())
)"""
ATTENDED_RUN = f"""(
    runs.id in (select run_id from {LIVE_LEASES} as live where run_id is not null)
    or runs.status = 'queued' and queued_at > now() - interval '20 seconds'
)"""
"""A process that dies cannot update its run. A new run has a moment to be taken up."""
ABANDONED = "The process that was working on it ended."
_SILENCE_SECONDS = 30
"""A machine that vanishes closes no connection, so the server ends one that falls silent."""


class RunState(NamedTuple):
    status: Status
    slots: dict[int, int]
    """Of each live lease, oldest first."""


@dataclass(frozen=True)
class Lease:
    db: Database
    job_id: str
    run_id: str | None
    """None for the work that a job does outside its runs."""
    id: int
    token: UUID
    _connection: Connection

    def renew(self) -> RunState:
        """Keeps the lease's own connection from falling silent, and notices its loss."""
        with lost_connection_stops():
            rows = self._connection.execute(
                f"""select status, live.id, slots
                    from runs join {LIVE_LEASES} as live on run_id = runs.id
                    where runs.id = %s order by live.id""",
                [self.run_id],
            ).fetchall()
        status = Status(rows[0]["status"]) if rows else Status.CANCELLED
        return RunState(status, {row["id"]: row["slots"] for row in rows})

    def keep_alive(self) -> None:
        with lost_connection_stops():
            self._connection.execute("select")

    def is_first(self) -> bool:
        """Say whether no other process was already carrying out this job."""
        return not self.db.query(
            f"""select from {LIVE_LEASES} as live
                where job_id = %(job)s and run_id is null and id < %(me)s""",
            job=self.job_id,
            me=self.id,
        )

    def name_worker(self, worker_id: int | None) -> None:
        self.db.query(
            "update leases set worker_id = %(w)s where id = %(me)s", w=worker_id, me=self.id
        )

    def remove_dead(self) -> list[int]:
        """Gives the queue's names for the run's workers that have gone."""
        rows = self.db.query(
            f"""delete from leases where run_id = %(run)s
                and id not in (select id from {LIVE_LEASES} as live) returning worker_id""",
            run=self.run_id,
        )
        return [row["worker_id"] for row in rows if row["worker_id"]]

    def hold_slots(self, wanted: int, concurrency: int) -> int:
        """Take as many as the others leave free."""
        with self.db.transaction():
            lock_run(self.db, self.run_id)
            rows = self.db.query(
                f"""update leases set slots = least(%(wanted)s, %(all)s - (
                        select coalesce(sum(slots), 0) from {LIVE_LEASES} as live
                        where run_id = %(run)s and id <> %(me)s
                    )) where id = %(me)s returning slots""",
                wanted=wanted,
                all=concurrency,
                run=self.run_id,
                me=self.id,
            )
        return max(0, rows[0]["slots"]) if rows else 0


@contextmanager
def take(db: Database, job_id: str, run_id: str | None = None) -> Iterator[Lease]:
    with db.connect() as connection:
        with lost_connection_stops():
            connection.execute(f"set idle_session_timeout = '{_SILENCE_SECONDS}s'")
            [row] = connection.execute(
                """insert into leases (job_id, run_id) values (%s, %s)
                   returning id, token, pg_advisory_lock(%s, id)""",
                [job_id, run_id, LOCK_CLASS],
            )
        yield Lease(db, job_id, run_id, row["id"], row["token"], connection)


def lock_run(db: Database, run_id: str | None) -> None:
    """Until the transaction ends, no other worker decides anything about this run."""
    db.query("select from runs where id = %(run)s for no key update", run=run_id)


def workers_by_run(db: Database) -> dict[str, int]:
    rows = db.query(
        f"select run_id, count(*) from {LIVE_LEASES} as live where run_id is not null group by 1"
    )
    return {row["run_id"]: row["count"] for row in rows}
