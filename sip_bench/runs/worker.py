"""Working a run: procrastinate's worker, its share of the slots, and a supervisor around both."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Event
from typing import Any, TypeVar

import tenacity
from procrastinate.exceptions import ConnectorException

from sip_bench.core.errors import DatabaseDown, DatabaseLost, InputError, Stopped
from sip_bench.core.records import Case, Status, Trial
from sip_bench.llm.caller import together
from sip_bench.runs.advance import advance, looks_of
from sip_bench.runs.queue import STALLED_SECONDS, Consumer, batch_size, consuming
from sip_bench.runs.trial import TrialRunner, open_runner
from sip_bench.runs.workspace import Workspace
from sip_bench.store import leases, runs, suites, trials
from sip_bench.store.batches import Batcher
from sip_bench.store.database import lost_connection_stops, retry_on_disconnect
from sip_bench.store.leases import Lease
from sip_bench.store.trials import DueTrial

log = logging.getLogger(__name__)

Result = TypeVar("Result")
TICK_SECONDS = 0.05
_MOST_STARTS = 10
_TRIALS_PER_SLOT = 2
"""A trial is between calls part of the time, so it takes more trials than slots to fill them."""

owned_here: list[str] = []
"""The runs that this process started, and is still working."""


def work(ws: Workspace, run_id: str, stop_event: Event, *, owner: bool = True) -> None:
    """Work a run until it ends or the event is set. If its owner stops, so does every worker."""

    def start() -> None:
        # psycopg cannot use the loop that Windows has by default.
        with (
            asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as loop,
            lost_connection_stops(),
        ):
            loop.get_loop().set_exception_handler(_unless_disconnected)
            loop.run(_serve(ws, run_id, stop_event, owner=owner))

    supervisor = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(DatabaseLost),
        stop=tenacity.stop_after_attempt(_MOST_STARTS) | tenacity.stop_when_event_set(stop_event),
        before_sleep=lambda _: retry_on_disconnect(ws.db.version),  # type: ignore[arg-type]
        wait=tenacity.wait_fixed(0.5),
        reraise=True,
    )
    if owner:
        owned_here.append(run_id)
    try:
        supervisor(start)
    except InputError as error:
        if owner:
            runs.end(ws.db, run_id, Status.STOPPED, str(error))
        raise
    finally:
        if owner:
            owned_here.remove(run_id)


def _unless_disconnected(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)


async def _serve(ws: Workspace, run_id: str, stop_event: Event, *, owner: bool) -> None:
    with leases.take(ws.db, str(runs.find(ws.db, run_id).job_id), run_id) as lease:
        runs.start(ws.db, run_id)
        async with open_runner(ws, runs.find(ws.db, run_id), lease) as runner:
            worker = _Worker(ws, runner, lease, stop_event, owner=owner)
            async with consuming(ws.db, run_id, worker.do_job) as consumer:
                await worker.serve(consumer)


class _Worker:
    def __init__(
        self, ws: Workspace, runner: TrialRunner, lease: Lease, stop_event: Event, *, owner: bool
    ) -> None:
        self._ws, self._runner, self._lease = ws, runner, lease
        self._stop_event, self._owner = stop_event, owner
        self._run, self._client = runner.run, runner.ledger.client
        self._suite = suites.of_run(ws.db, self._run)
        self._looks = looks_of(ws, self._run)
        finish = partial(trials.finish, ws.db, scale=self._run.judge.scale)
        self._outcomes = Batcher[Trial](finish, linger_seconds=0.04)
        self._consuming: asyncio.Task[None] | None = None
        self._worker_id: int | None = None
        self._jobs = 0
        self._wake = asyncio.Event()
        self._fault: BaseException | None = None
        self._stopping = False
        # Its own thread, so that a cancel is noticed however busy the trials keep the others.
        self._thread = ThreadPoolExecutor(1)

    async def serve(self, consumer: Consumer) -> None:
        self._client.slots.total_tokens = 0
        with self._thread:
            while True:
                try:
                    await self._tend(consumer)
                except Exception as error:
                    self._give_up(error)
                    self._stop()
                if self._stopping and (self._consuming is None or self._consuming.done()):
                    break
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), TICK_SECONDS)
                self._wake.clear()
        if self._fault:
            raise self._fault

    async def do_job(self, worker_id: int | None, ids: list[int]) -> None:
        self._jobs += 1
        try:
            if worker_id != self._worker_id:
                self._worker_id = worker_id
                await asyncio.to_thread(self._lease.name_worker, worker_id)
            await together(*(self._try(*each) for each in await asyncio.to_thread(self._load, ids)))
        except Exception as error:
            self._give_up(error)
            raise
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._wake.set()

    def _load(self, ids: list[int]) -> list[tuple[DueTrial, Case]]:
        due = trials.still_open(self._ws.db, self._run.id, ids)
        wanted = [each.trial.case_id for each in due]
        cases = {case.id: case for case in suites.cases(self._ws.db, self._suite, wanted)}
        return [(each, cases[each.trial.case_id]) for each in due]

    async def _try(self, due: DueTrial, case: Case) -> None:
        await self._outcomes.add(await self._runner.try_case(due, case))

    async def _tend(self, consumer: Consumer) -> None:
        status, held = await self._aside(self._lease.renew)
        if not status.active:
            if self._jobs and status is Status.CANCELLED and not self._stopping:
                log.warning("Run %s was cancelled. Storing its calls in flight.", self._run.id)
            self._stop()
        if self._stop_event.is_set():
            self._client.halt("It was interrupted.")
        if (reason := self._client.halt_reason) and not self._stopping:
            self._stop()
            # One that only helps leaves the run to the others, whose keys may be good.
            if (self._owner or len(held) == 1) and not isinstance(self._fault, DatabaseLost):
                await self._aside(
                    partial(runs.end, self._ws.db, self._run.id, Status.STOPPED, reason)
                )
        await self._share_slots(held)
        if not (self._stopping or self._jobs):
            await self._find_work(consumer, list(held))

    async def _find_work(self, consumer: Consumer, live_leases: list[int]) -> None:
        if live_leases[:1] == [self._lease.id]:  # one alone, or a job could be put back twice
            nobody_works = len(live_leases) == 1 and self._consuming is None
            dead = await self._aside(self._lease.remove_dead)
            await consumer.recover(dead, 0 if nobody_works else STALLED_SECONDS)
        if not await self._aside(partial(advance, self._ws, self._run.id, self._looks)):
            self._stop()
        elif self._consuming is None and self._client.slots.total_tokens:
            work = consumer.work(_TRIALS_PER_SLOT * self._run.concurrency, batch_size(self._run))
            self._consuming = asyncio.create_task(work)
            self._consuming.add_done_callback(self._consumer_ended)

    def _consumer_ended(self, task: asyncio.Task[None]) -> None:
        """Unasked, it ends only when its connection does."""
        cause = None if task.cancelled() else task.exception()
        if not self._stopping:
            self._give_up(DatabaseLost(f"The queue lost its connection ({cause or 'no answer'})."))
        self._wake.set()

    async def _share_slots(self, held: dict[int, int]) -> None:
        """Slots are given up only once they are empty, so the run's total is never exceeded."""
        slots, me, total = self._client.slots, self._lease.id, self._run.concurrency
        mine, fair = held.get(me, 0), 0
        if me in held and not self._client.halt_reason:
            each, spare = divmod(total, len(held))
            fair = each + (list(held).index(me) < spare)
            slots.total_tokens = min(fair, mine)
        if (wanted := max(fair, min(slots.borrowed_tokens, mine))) != mine:
            granted = await self._aside(partial(self._lease.hold_slots, wanted, total))
            if not self._client.halt_reason:
                slots.total_tokens = min(fair, granted)

    def _stop(self) -> None:
        """Take no more jobs and start no more calls. Those in flight still reach the ledger."""
        self._client.halt("The run has ended.")
        if self._consuming and not self._stopping:
            self._consuming.cancel()
        self._stopping = True

    def _give_up(self, error: Exception) -> None:
        self._client.halt(str(error) if isinstance(error, Stopped) else "Sip Bench hit a fault.")
        # Starting again would pay again for the calls that a full disk could not take.
        if isinstance(error, DatabaseDown) or not (self._fault or type(error) is Stopped):
            self._fault = error
        self._wake.set()

    async def _aside(self, call: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)
