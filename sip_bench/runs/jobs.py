"""Making a job, and carrying out one that is more than its runs."""

import asyncio
import logging
import math
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any, TypeVar

from sip_bench.core.errors import CallError, InputError, SipBenchError, Stopped
from sip_bench.core.money import ROUNDING, dollars
from sip_bench.core.records import Progress, Status
from sip_bench.core.records.jobs import DEFAULT_CAP_MULTIPLE, Job, JobKind
from sip_bench.core.stopping import INTERRUPTED, stoppable
from sip_bench.llm.caller import together
from sip_bench.llm.client import ModelClient
from sip_bench.runs.cap import Cap
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.ledger import Ledger
from sip_bench.runs.workspace import Workspace
from sip_bench.store import balances, calls, jobs, leases
from sip_bench.store.database import Database
from sip_bench.store.leases import Lease

log = logging.getLogger(__name__)

Item = TypeVar("Item")
CALLS_AT_ONCE = 16
OWN_FAULT = "Sip Bench hit a fault of its own. The terminal has the details."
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
        self._ws, self._lease, self._tell = ws, lease, stoppable(tell, stop_event)
        self._clients: list[ModelClient] = []
        self._stages: dict[str, tuple[int, int]] = {}

    def progress(self, stage: str, done: int, total: int) -> None:
        """Report a step, and end the work here if it has been asked to stop."""
        self._stages = {**self._stages, stage: (done, total)}
        try:
            self._tell(stage, done, total)
        except Stopped as stop:
            self._halt(str(stop))
            raise

    def _halt(self, reason: str) -> None:
        for client in self._clients:
            client.halt(reason)

    @property
    def cost_usd(self) -> float | None:
        """The job's whole bill, with that of its earlier starts."""
        return jobs.find(self._ws.db, self.id).cost_usd

    @asynccontextmanager
    async def ledger(self) -> AsyncIterator[Ledger]:
        """Open a client whose calls belong to this job and stay under its cap."""
        async with self.ledgers(1, CALLS_AT_ONCE) as [ledger]:
            yield ledger

    @asynccontextmanager
    async def ledgers(self, number: int, concurrency: int) -> AsyncIterator[list[Ledger]]:
        """Open several clients under the one cap, so that each can halt by itself."""

        async def halt_when_stopped() -> None:
            while not self.stop_event.is_set():
                await asyncio.sleep(_LISTEN_SECONDS)
            self._halt(INTERRUPTED)

        async with AsyncExitStack() as stack:
            cap = await stack.enter_async_context(Cap(self._lease))
            self._clients = [
                await stack.enter_async_context(ModelClient(self._ws.settings, concurrency))
                for _ in range(number)
            ]
            stack.callback(self._clients.clear)
            stack.callback(asyncio.create_task(halt_when_stopped()).cancel)
            yield [Ledger(self._ws.db, client, cap=cap) for client in self._clients]

    async def for_each(
        self, stage: str, items: Sequence[Item], work: Callable[[Item], Awaitable[None]]
    ) -> list[CallError]:
        """Work on all items at once, and give the failures. Calls in flight are always stored."""
        failures: list[CallError] = []
        done = 0

        async def attempt(item: Item) -> None:
            nonlocal done
            try:
                await work(item)
            except CallError as error:
                failures.append(error)
            done += 1
            self.progress(stage, done, len(items))

        if items:
            self.progress(stage, 0, len(items))
            everything = asyncio.create_task(together(*map(attempt, items)))
            try:
                await asyncio.shield(everything)
            except asyncio.CancelledError:
                self._halt(INTERRUPTED)
                await asyncio.gather(everything, return_exceptions=True)
                raise
        return failures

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
    """Store a job, or go on with it under these caps, and record how it ends."""
    db, ended = ws.db, threading.Event()
    if job.key and (begun := jobs.unfinished(db, job.key)):
        job = job.model_copy(update={"id": begun})
    jobs.add(db, job)
    with leases.take(db, job.id) as lease:
        if not lease.is_first():
            raise InputError("This very work is under way elsewhere. Wait until it has ended.")
        jobs.set_caps(db, job.id, job.max_cost, job.max_calls)
        _renew_default_caps(db, job)
        jobs.start(db, job.id)
        active = ActiveJob(ws, lease, progress, stop_event or threading.Event())

        def keep_reporting() -> None:
            while not ended.wait(_REPORT_SECONDS):
                active.report()

        reporter = threading.Thread(target=keep_reporting, daemon=True)
        reporter.start()
        cause: str | None = INTERRUPTED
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
            with suppress(Stopped, InputError):  # It may have been deleted.
                jobs.end(db, job.id, stopped if cause else Status.COMPLETE, cause)
                for note in jobs.find(db, job.id).lost_note:
                    log.warning(note)


def new_job(
    kind: JobKind, title: str, estimate: Estimate, max_cost: float | None = None, **fields: Any
) -> Job:
    """Make a job whose default caps follow from this estimate. It is not stored yet."""
    estimate.check_cap(max_cost)
    return Job(
        kind=kind,
        title=title,
        max_cost=max_cost,
        unpriced_models=list(estimate.unpriced),
        expected_calls=estimate.calls,
        expected_usd=estimate.cost_usd,
        expected_tokens=estimate.tokens,
        **fields,
    )


def least_cap(db: Database, job: Job) -> float:
    """Give the cap under which the job could start no further trial or call."""
    balance = balances.read(db, job.id)
    trial_prices = [sum(calls.max_prices(db, run_id).values()) for run_id in job.run_ids]
    next_step = min(trial_prices, default=max(balance.max_prices.values(), default=0))
    return balance.spent_usd + next_step - ROUNDING


def cap_to_offer(db: Database, job: Job) -> float | None:
    """Suggest a cap for resuming: the job's own if money is left, or else its likely total cost."""
    least = least_cap(db, job)
    if _is_renewable(job) or (job.max_cost or job.default_usd) >= least:
        return job.max_cost
    done, total = job.progress.get("Trials", (0, 2))
    return float(f"{1.1 * least * max(total / (done + 1), 1):.2g}")


def refuse_spent_cap(db: Database, job: Job, max_cost: float | None) -> None:
    if max_cost is None and _is_renewable(job):
        return
    if (max_cost or job.max_cost or job.default_usd) < (least := least_cap(db, job)):
        raise InputError(f"That cap is spent. Raise it to more than {dollars(least)}.")


def renew_token_cap(db: Database, job: Job) -> None:
    """Allow as much again at an unknown price, where nobody can give a higher cap."""
    if job.max_cost is None and (job.unpriced_models or job.cost_usd is None):
        _renew_default_caps(db, job)


def _is_renewable(job: Job) -> bool:
    return job.max_cost is None and job.cost_usd is None


def _renew_default_caps(db: Database, job: Job) -> None:
    """Where a default cap is spent, allow as much again."""
    balance = balances.read(db, job.id)
    usd, tokens = balance.job.expected_usd, balance.job.expected_tokens
    if least_cap(db, jobs.find(db, job.id)) > balance.job.default_usd:
        usd = (balance.spent_usd + job.default_usd) / DEFAULT_CAP_MULTIPLE
    if balance.unpriced_tokens >= balance.job.default_tokens:
        tokens = math.ceil((balance.unpriced_tokens + job.default_tokens) / DEFAULT_CAP_MULTIPLE)
    jobs.expect(db, job.id, usd, tokens)
