"""Making a job, and carrying out one that is more than its runs."""

import asyncio
import math
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

from sip_bench.core.errors import InputError, SipBenchError, Stopped
from sip_bench.core.money import ROUNDING, dollars
from sip_bench.core.records import Progress, Status
from sip_bench.core.records.jobs import DEFAULT_CAP_MULTIPLE, Job, JobKind
from sip_bench.llm.client import ModelClient
from sip_bench.runs.cap import Cap
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.ledger import Ledger
from sip_bench.runs.workspace import Workspace
from sip_bench.store import balances, calls, jobs, leases
from sip_bench.store.database import Database
from sip_bench.store.leases import Lease

CALLS_AT_ONCE = 16
OWN_FAULT = "Sip Bench hit a fault of its own. The terminal has the details."
_INTERRUPTED = "It was stopped. Start it again: no finished call is paid for twice."
_REPORT_SECONDS = 0.25
_LISTEN_SECONDS = 0.05


class ActiveJob:
    """A job that this process is carrying out."""

    def __init__(
        self, ws: Workspace, lease: Lease, tell: Progress, stop_event: threading.Event
    ) -> None:
        self.id, self.stop_event = lease.job_id, stop_event
        self.cancelled = False
        """A person has asked for its stop through the database."""
        self._ws, self._lease, self._tell = ws, lease, tell
        self._stages: dict[str, tuple[int, int]] = {}

    def progress(self, stage: str, done: int, total: int) -> None:
        """Report a step, and end the work here if it has been asked to stop."""
        self._stages = {**self._stages, stage: (done, total)}
        self._tell(stage, done, total)
        if self.stop_event.is_set():
            raise Stopped(_INTERRUPTED)

    @asynccontextmanager
    async def ledger(self, concurrency: int = CALLS_AT_ONCE) -> AsyncIterator[Ledger]:
        """Open a client whose calls belong to this job and stay under its cap."""

        async def halt_when_stopped() -> None:
            while not self.stop_event.is_set():
                await asyncio.sleep(_LISTEN_SECONDS)
            client.halt(_INTERRUPTED)

        async with (
            ModelClient(self._ws.settings, concurrency) as client,
            Cap(self._lease, client) as cap,
        ):
            listening = asyncio.create_task(halt_when_stopped())
            try:
                yield Ledger(self._ws.db, client, cap=cap)
            finally:
                listening.cancel()

    def report(self) -> None:
        """Store the progress, and hear of a stop that was asked for elsewhere."""
        with suppress(Stopped):  # The work itself deals with a lost database.
            if not jobs.report(self._ws.db, self.id, self._stages):
                self.cancelled = True
                self.stop_event.set()
            self._lease.keep_alive()


@contextmanager
def running(
    ws: Workspace, job: Job, progress: Progress, stop_event: threading.Event | None = None
) -> Iterator[ActiveJob]:
    """Store a job, or take it up again under these caps, and record how it ends."""
    db, ended = ws.db, threading.Event()
    jobs.add(db, job)
    with leases.take(db, job.id) as lease:
        if not lease.is_first():
            raise InputError("This very work is under way elsewhere. Wait until it has ended.")
        jobs.set_caps(db, job.id, job.max_cost, job.max_calls)
        renew_token_cap(db, jobs.find(db, job.id))
        jobs.start(db, job.id)
        active = ActiveJob(ws, lease, progress, stop_event or threading.Event())

        def keep_reporting() -> None:
            while not ended.wait(_REPORT_SECONDS):
                active.report()

        reporter = threading.Thread(target=keep_reporting, daemon=True)
        reporter.start()
        cause: str | None = _INTERRUPTED
        try:
            yield active
            cause = None
        except Exception as error:
            cause = str(error) if isinstance(error, SipBenchError) else OWN_FAULT
            raise
        finally:
            ended.set()
            reporter.join()
            active.report()
            stopped = Status.CANCELLED if active.cancelled else Status.STOPPED
            with suppress(Stopped):
                jobs.end(db, job.id, stopped if cause else Status.COMPLETE, cause)


def new_job(kind: JobKind, title: str, estimate: Estimate, **fields: Any) -> Job:
    """Make a job whose default caps follow from this estimate. It is not stored yet."""
    return Job(
        kind=kind,
        title=title,
        expected_calls=estimate.calls,
        expected_usd=estimate.cost_usd,
        expected_tokens=estimate.tokens,
        **fields,
    )


def least_cap(db: Database, job: Job) -> float:
    """Give the cap under which none of the job's runs could start a further trial."""
    trial_prices = [sum(calls.max_prices(db, run_id).values()) for run_id in job.run_ids]
    return balances.read(db, job.id).spent_usd + min(trial_prices, default=0) - ROUNDING


def cap_to_offer(db: Database, job: Job) -> float | None:
    """Suggest a cap for resuming: the job's own if money is left, or else its likely total cost."""
    least = least_cap(db, job)
    if (job.max_cost or job.default_usd) >= least:
        return job.max_cost
    done, total = job.progress.get("Trials", (0, 2))
    return float(f"{1.1 * least * max(total / (done + 1), 1):.2g}")


def refuse_spent_cap(db: Database, job: Job, max_cost: float | None) -> None:
    if (max_cost or job.max_cost or job.default_usd) < (least := least_cap(db, job)):
        raise InputError(f"That cap is spent. Raise it to more than {dollars(least)}.")


def renew_token_cap(db: Database, job: Job) -> None:
    """Allow as many tokens again, since at an unknown price nobody can give a higher cap."""
    used = balances.read(db, job.id).unpriced_tokens
    if used >= job.default_tokens:
        wanted = math.ceil((used + job.default_tokens) / DEFAULT_CAP_MULTIPLE)
        jobs.expect_more(db, job.id, 0, 0, wanted - job.expected_tokens)
