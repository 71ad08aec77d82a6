"""Experiments that go on in the background, as the dashboard's do."""

import threading

from sip_bench.api import background
from sip_bench.core.errors import InputError
from sip_bench.core.records import Experiment, Run
from sip_bench.core.records.jobs import Job, JobKind
from sip_bench.experiments import report_files, running
from sip_bench.experiments.planning import ExperimentPlan
from sip_bench.runs import jobs as paid_work
from sip_bench.runs import lifecycle
from sip_bench.runs.environment import code_of, refuse_unnamed_code
from sip_bench.runs.workspace import Workspace
from sip_bench.store import experiments, jobs, runs

_starting = threading.Lock()
_rewriting = threading.Lock()
_stale: dict[str, Run] = {}
_SAME_CLICK = {"suite_id", "label", "variant", "metrics", "repeats", "confirms", "outputs_from"}


def find(ws: Workspace, experiment_id: str | None) -> Experiment:
    return experiments.find(ws.db, experiment_id)


def of_run(ws: Workspace, run: Run) -> Experiment:
    """A confirmation that followed unasked is part of the experiment whose job it shares."""
    job = jobs.find(ws.db, run.job_id)
    if job.kind is not JobKind.RUNS:
        raise InputError("This run is part of a search. Start that search again to go on.")
    return experiments.find(ws.db, job.subject_id)


def newest_first(
    ws: Workspace, suite_id: str | None = None, limit: int | None = None
) -> list[Experiment]:
    return experiments.newest_first(ws.db, suite_id, limit)


def runs_of(ws: Workspace, experiment: Experiment) -> list[Run]:
    """A baseline that it ran itself comes first, and a candidate always comes last."""
    return runs.of_experiment(ws.db, experiment.id)


def job_of(ws: Workspace, experiment: Experiment) -> Job:
    return jobs.find(ws.db, experiment.job_id)


def start(ws: Workspace, planned: ExperimentPlan) -> Experiment:
    """While the very same one is under way it is given instead, so a double click starts one."""
    asked = [each.run.model_dump(include=_SAME_CLICK) for each in planned.runs]
    with _starting:
        for under_way in {run.experiment_id for run in runs.active(ws.db) if run.experiment_id}:
            theirs = runs.of_experiment(ws.db, under_way)
            if [run.model_dump(include=_SAME_CLICK) for run in theirs] == asked:
                return find(ws, under_way)
        experiment = running.submit_or_reopen(ws, planned)
    _work_in_background(ws, experiment)
    return experiment


def resume(ws: Workspace, experiment: Experiment, max_cost: float | None = None) -> None:
    job = job_of(ws, experiment)
    for run_id in job.run_ids:
        refuse_unnamed_code(code_of(runs.find(ws.db, run_id)))
    paid_work.refuse_spent_cap(ws.db, job, max_cost)
    running.reopen(ws, experiment, max_cost)
    _work_in_background(ws, experiment)


def cancel(ws: Workspace, experiment: Experiment) -> None:
    lifecycle.cancel_job(ws, experiment.job_id)


def rewrite_files(ws: Workspace, run: Run) -> None:
    """Have a run's report files brought up to date. Labels that come in a row share one writing."""

    def rewrite(_: background.Task) -> None:
        with _rewriting:
            if stale := _stale.pop(run.id, None):
                report_files.rewrite(ws, stale)

    _stale[run.id] = run
    background.start(None, rewrite)


def _work_in_background(ws: Workspace, experiment: Experiment) -> None:
    def work(task: background.Task) -> None:
        running.work(ws, experiment, task.stop_event, task.progress)
        for run in runs_of(ws, experiment):
            rewrite_files(ws, runs.find(ws.db, run.confirms or run.id))

    background.start(None, work)
