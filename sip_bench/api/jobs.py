"""Finding and stopping jobs of any kind."""

from sip_bench.core.errors import InputError
from sip_bench.core.records import Job
from sip_bench.runs.lifecycle import cancel_job
from sip_bench.runs.progress import FEWEST_TRIALS
from sip_bench.runs.workspace import Workspace
from sip_bench.store import jobs


def newest_first(ws: Workspace, suite_id: str | None = None, limit: int | None = None) -> list[Job]:
    return jobs.newest_first(ws.db, suite_id, limit)


def count_under_way(ws: Workspace) -> int:
    """Count the jobs that a live process is working on."""
    return jobs.count_attended(ws.db)


def find(ws: Workspace, job_id: str | None) -> Job:
    return jobs.find(ws.db, job_id)


def likely_cost(ws: Workspace, job: Job) -> float | None:
    """Give the cost of all of a job's runs, going by its first trials once there are enough."""
    return jobs.projection(ws.db, job.id, FEWEST_TRIALS) or job.expected_usd


def stop(ws: Workspace, job_id: str) -> None:
    """Stop a job, whichever process has it. Its calls in flight are still stored."""
    if not cancel_job(ws, job_id):
        raise InputError("That work has ended already.")
