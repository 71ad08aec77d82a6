"""A run's trials as procrastinate jobs, in a queue of the run's own."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

import procrastinate
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from psycopg import AsyncConnection

from sip_bench.core.records import Run
from sip_bench.store.database import CONNECT_SECONDS, Database
from sip_bench.store.migrate import USE_SCHEMA

_FEWEST_PER_BATCH = 8
_BATCH_WITHOUT_CALLS = 250
STALLED_SECONDS = 30
_TASK = "trials"

# It logs a traceback at each lost connection; one that lasts reaches the user as one message.
logging.getLogger("procrastinate").addHandler(logging.NullHandler())


def batch_size(run: Run) -> int:
    """Say how many trials go into one of the queue's jobs.

    A worker takes one job at a time, so small ones would leave its slots empty. Large ones would
    keep trials from other workers, unless no trial waits for a call.
    """
    judges = (metric.judge for metric in run.metrics)
    variant = run.variant
    answers = run.outputs_from is None and (variant.model or variant.agent)
    if answers or any(judge.model or judge.external or judge.extractor for judge in judges):
        return max(_FEWEST_PER_BATCH, run.concurrency // 4)
    return _BATCH_WITHOUT_CALLS


class Queue:
    """The side that puts jobs in. A job only names trials, so one too many does no harm."""

    def __init__(self, db: Database, run_id: str) -> None:
        self._db, self._name = db, run_id
        connector = procrastinate.SyncPsycopgConnector()
        connector.open(db.pool)  # type: ignore[arg-type]
        self._jobs = JobManager(connector)

    def add(self, trial_ids: Sequence[int], size: int) -> None:
        batches = (trial_ids[n : n + size] for n in range(0, len(trial_ids), size))
        jobs = [
            Job(
                queue=self._name,
                task_name=_TASK,
                task_kwargs={"ids": list(ids)},
                lock=None,
                queueing_lock=None,
            )
            for ids in batches
        ]
        with self._db.transaction() as connection:
            self._jobs.batch_defer_jobs(jobs, connection)

    def clear(self) -> None:
        waiting = self._jobs.list_jobs(queue=self._name, status="todo")
        with self._db.transaction() as connection:
            for job_id in filter(None, (job.id for job in waiting)):
                self._jobs.cancel_job_by_id(job_id, delete_job=True, connection=connection)

    @property
    def empty(self) -> bool:
        return not any(q["todo"] or q["doing"] for q in self._jobs.list_queues(self._name))


@dataclass(frozen=True)
class Consumer:
    """The side that takes jobs out."""

    app: procrastinate.App
    run_id: str

    async def work(self, trials_at_once: int, size: int) -> None:
        """Until it is cancelled, when it still waits for the jobs that it has begun."""
        await self.app.run_worker_async(
            queues=[self.run_id],
            concurrency=trials_at_once // size + 2,
            fetch_job_polling_interval=0.5,
            stalled_worker_timeout=STALLED_SECONDS,
            delete_jobs="always",
            install_signal_handlers=False,
        )

    async def recover(self, dead_workers: list[int], silent_seconds: float) -> None:
        """Put back the jobs of workers that are known to be dead, or have long been silent."""
        jobs = self.app.job_manager
        for worker_id in dead_workers:
            await jobs.unregister_worker(worker_id)
        for job in await jobs.get_stalled_jobs(
            queue=self.run_id, seconds_since_heartbeat=silent_seconds
        ):
            await jobs.retry_job(job)


@asynccontextmanager
async def consuming(
    db: Database, run_id: str, do: Callable[[int | None, list[int]], Awaitable[None]]
) -> AsyncIterator[Consumer]:
    """`do` is given the worker's id and the trials' ids. A job that raises goes back."""
    connector = procrastinate.PsycopgConnector(
        conninfo=db.conninfo, configure=_configure, min_size=1, max_size=2, timeout=CONNECT_SECONDS
    )
    app = procrastinate.App(connector=connector)

    @app.task(name=_TASK, pass_context=True, retry=True)
    async def run_trials(context: procrastinate.JobContext, ids: list[int]) -> None:
        await do(context.job.worker_id, ids)

    async with app.open_async():
        yield Consumer(app, run_id)


async def _configure(connection: AsyncConnection) -> None:
    await connection.set_autocommit(True)
    # What a crash loses of the queue is made again from the trials, so no one waits for the disk.
    await connection.execute(f"{USE_SCHEMA}; set synchronous_commit = off")
