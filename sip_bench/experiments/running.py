"""Storing an experiment, working it to its end, and taking it up again."""

import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace

from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.options import command
from sip_bench.core.records import Experiment, JobKind, Progress, Run, Status
from sip_bench.experiments.confirming import plan_confirmation
from sip_bench.experiments.outcome import outcome
from sip_bench.experiments.planning import ExperimentPlan, counted
from sip_bench.experiments.refreshing import refresh
from sip_bench.runs import lifecycle, worker
from sip_bench.runs.jobs import new_job
from sip_bench.runs.progress import Outlook, reported
from sip_bench.runs.workspace import Workspace
from sip_bench.store import experiments, jobs, runs

RUNS_AT_ONCE = 9
"""Each run holds a few connections, of which PostgreSQL usually allows a hundred."""
_LOOK_SECONDS = 0.5


def submit(ws: Workspace, planned: ExperimentPlan) -> Experiment:
    """Store an experiment with its runs. It joins the job that it names, if there is one."""
    db, experiment, expected = ws.db, planned.experiment, planned.estimate
    with db.transaction():
        experiments.lock_tries(db)
        about = {"id": experiment.job_id, "suite_id": experiment.suite_id}
        about["subject_id"] = experiment.id
        job = new_job(JobKind.RUNS, experiment.title, expected, planned.max_cost, **about)
        jobs.add_or_extend(db, job)
        to_store = counted(ws, planned).runs
        experiments.add(db, experiment)
        owners = {"experiment_id": experiment.id, "job_id": experiment.job_id}
        for each in to_store:
            lifecycle.store(ws, replace(each, run=each.run.model_copy(update=owners)))
    return experiment


def unfinished(ws: Workspace, planned: ExperimentPlan) -> Experiment | None:
    """Return the experiment that the same request began, if that has not finished."""
    earlier = experiments.last_of_request(ws.db, planned.experiment.request)
    if earlier is None or jobs.find(ws.db, earlier.job_id).status is Status.COMPLETE:
        return None
    return earlier


def submit_or_reopen(ws: Workspace, planned: ExperimentPlan) -> Experiment:
    """Go on with the same request if it is unfinished, so that it stays one try and one cap."""
    with ws.db.transaction():
        experiments.lock_tries(ws.db)
        if (earlier := unfinished(ws, planned)) is None:
            return submit(ws, planned)
    if jobs.find(ws.db, earlier.job_id).status is Status.RUNNING:
        raise InputError(f'"{earlier.title}" is under way elsewhere. Wait until it has ended.')
    reopen(ws, earlier, planned.max_cost)
    return earlier


def reopen(ws: Workspace, experiment: Experiment, max_cost: float | None = None) -> None:
    """Make all its unfinished runs ready to be worked again, under one cap."""
    if experiment.merge_base and ws.settings.merge_base is None:
        raise InputError(
            "This run's baseline and judges come from a merge base. "
            "To go on, give the same `sip-benchmark eval --against` again."
        )
    lifecycle.reopen_job(ws, experiment.job_id, max_cost)


def work(
    ws: Workspace, experiment: Experiment, stop_event: threading.Event, progress: Progress
) -> None:
    """Work it in this thread, until it ends or the event is set."""
    job = jobs.find(ws.db, experiment.job_id)
    due = [run for run in (runs.find(ws.db, each) for each in job.run_ids) if run.status.active]
    work_together(ws, due, stop_event, progress)
    if not stop_event.is_set() and (fresh := refresh(ws, experiment)):
        work_together(ws, [fresh], stop_event, progress)
    while experiment.confirms_winner and not stop_event.is_set():
        so_far = outcome(ws, experiment.id)
        if not so_far.finished or (winner := so_far.to_confirm) is None:
            return
        planned = plan_confirmation(ws, winner.run, reuse=winner.run.reuse)
        confirmation = submit(ws, planned.with_(job_id=job.id))
        work_together(ws, runs.of_experiment(ws.db, confirmation.id), stop_event, progress)


def work_together(
    ws: Workspace, due: Sequence[Run], stop_event: threading.Event, progress: Progress
) -> None:
    """Work runs at the same time, so that their speeds compare. A fault in one stops them all."""

    def work_one(run: Run) -> None:
        stage = run.label if due[1:] else "Trials"
        try:
            with reported(ws.db, run.id, stage, progress):
                worker.work(ws.side_of(run), run.id, stop_event)
        except Stopped as error:
            resume = command(f"resume --run-id {run.id}")
            raise Stopped(f"{error} To go on: {resume}") from None

    outlooks = [Outlook(ws.db, job_id) for job_id in {run.job_id for run in due} if job_id]
    with ThreadPoolExecutor(RUNS_AT_ONCE) as threads:
        unfinished = {threads.submit(work_one, run) for run in due}
        try:
            while unfinished:
                ended, unfinished = wait(unfinished, _LOOK_SECONDS, FIRST_EXCEPTION)
                for each in ended:
                    each.result()
                with suppress(Stopped):  # The workers deal with a lost database.
                    runs.keep_queued(ws.db, [run.id for run in due[RUNS_AT_ONCE:]])
                    for outlook in outlooks:
                        outlook.correct()
        except BaseException:
            stop_event.set()
            raise
