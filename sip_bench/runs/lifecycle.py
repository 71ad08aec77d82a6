"""Storing, resuming and cancelling runs, and the jobs that they belong to."""

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import JobKind, Run, Status
from sip_bench.core.records.runs import MIXED
from sip_bench.runs import safeguards
from sip_bench.runs.baselines import answers_to_rescore
from sip_bench.runs.environment import check_target, environment_hash
from sip_bench.runs.estimate import check_cap
from sip_bench.runs.jobs import renew_token_cap
from sip_bench.runs.metrics import frozen
from sip_bench.runs.plan import Plan
from sip_bench.runs.results import baseline_of
from sip_bench.runs.variants import located
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls, jobs, leases, runs, suites, trials


def store(ws: Workspace, plan: Plan) -> None:
    db, run, scale = ws.db, plan.run, plan.run.judge.scale
    with db.transaction():
        runs.add(db, run, plan.case_ids)
        if not run.confirms:
            safeguards.keep(db, run, plan.removed)
        if file := plan.baseline_file:
            runs.keep_baseline_file(db, run.id, file.name, file.data)
        if run.outputs_from:
            trials.add_answers(
                db, run.id, trials.of_run(db, run.outputs_from), scale, of_baseline=False
            )
            calls.copy_answers(db, run.outputs_from, run.id)
        trials.add_answers(db, run.id, plan.to_rescore, scale, of_baseline=True)


def reopen_job(ws: Workspace, job_id: str | None, max_cost: float | None = None) -> list[str]:
    """Make a job's runs ready to be worked again, and give those that have work left."""
    check_cap(max_cost)
    with ws.db.transaction():
        job = jobs.find(ws.db, job_id)
        if job.kind is not JobKind.RUNS:
            raise InputError("This run is part of a search. Start that search again to go on.")
        if max_cost is not None and job.status is Status.RUNNING:
            raise InputError(f"{job.title} is under way. Cancel it before changing its cap.")
        if max_cost and job.max_cost is None and (unpriced := jobs.never_priced(ws.db, job.id)):
            raise InputError(
                f"The cost of {unpriced[0]} so far is unknown, so a cap on cost cannot be kept. "
                f"Go on without {option('max_cost')}."
            )
        jobs.set_caps(ws.db, job.id, max_cost or job.max_cost, job.max_calls)
        renew_token_cap(ws.db, job)
        return [run_id for run_id in job.run_ids if reopen(ws, run_id)]


def reopen(ws: Workspace, run_id: str) -> bool:
    """Make a run ready to be worked again. False if it has nothing left to do."""
    with ws.db.transaction():
        leases.lock_run(ws.db, run_id)
        run = runs.find(ws.db, run_id)
        ws = ws.side_of(run)
        if run.status is Status.COMPLETE and not trials.any_open(ws.db, run.id):
            return False
        check_target(ws, run)
        if run.status is not Status.RUNNING:
            _bring_up_to_date(ws, run)
    return True


def _bring_up_to_date(ws: Workspace, before: Run) -> None:
    """No change is refused: a wrong address or a crashing judge may be the very thing mended.

    A judge that has changed scores every answer again, the baseline's too, so that all are alike.
    """
    db, metrics, environment = ws.db, frozen(ws, before.metrics), environment_hash(ws, before)
    run = before.model_copy(update={"metrics": metrics})
    answered = trials.counts(db, run.id, active=True).scored
    mixed = [MIXED] if answered and environment != before.environment_hash else []
    trials.reopen(db, run.id, scored_too=metrics != before.metrics)
    baseline, cases = baseline_of(ws, run), suites.case_summaries(db, suites.of_run(db, run))
    to_rescore = answers_to_rescore(baseline, run, cases)
    trials.add_answers(db, run.id, to_rescore, run.judge.scale, of_baseline=True)
    target = ws.domain(run).target(run.variant)
    update = {
        "variant": run.variant if run.outputs_from else located(run.variant, target, ws.settings),
        "notes": list(dict.fromkeys(run.notes + mixed)),
        "environment_hash": environment,
        "rescored_id": baseline.run.id if baseline and to_rescore else run.rescored_id,
    }
    runs.reopen(db, run.model_copy(update=update))


def cancel(ws: Workspace, run: Run) -> None:
    """Cancel the run's whole job, so that no other side goes on paying."""
    if not cancel_job(ws, run.job_id):
        status = runs.find(ws.db, run.id).status
        raise InputError(f"Run {run.id} is {status}, so it was left as it is.")


def cancel_job(ws: Workspace, job_id: str | None) -> bool:
    """Stop a job of any kind, and say whether it was under way. Calls in flight are stored."""
    job = jobs.find(ws.db, job_id)
    jobs.ask_to_stop(ws.db, job.id)
    ended = [runs.end(ws.db, run_id, Status.CANCELLED) for run_id in job.run_ids]
    return job.status.active or any(ended)
