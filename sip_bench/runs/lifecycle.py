"""Storing, resuming and cancelling a run."""

from sip_bench.core.errors import InputError
from sip_bench.core.records import Run, Status
from sip_bench.runs import safeguards
from sip_bench.runs.baselines import answers_to_rescore
from sip_bench.runs.environment import check_target, environment_hash
from sip_bench.runs.metrics import frozen
from sip_bench.runs.options import check_cap
from sip_bench.runs.plan import Plan
from sip_bench.runs.results import baseline_of
from sip_bench.runs.variants import located
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls, leases, runs, suites, trials

_MIXED = "It was resumed with other addresses or code, so its trials may not all be alike."


def submit(ws: Workspace, plan: Plan) -> Run:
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
    return run


def reopen(ws: Workspace, run_id: str, max_cost: float | None = None) -> bool:
    """Make a run ready to be worked again. False if it has nothing left to do."""
    check_cap(max_cost)
    with ws.db.transaction():
        leases.lock_run(ws.db, run_id)
        run = runs.find(ws.db, run_id)
        if run.status is Status.COMPLETE and not trials.any_open(ws.db, run.id):
            return False
        check_target(ws, run)
        if run.status is not Status.RUNNING:
            _bring_up_to_date(ws, run, max_cost or run.max_cost)
        elif max_cost is not None:
            raise InputError(f"Run {run.id} is under way. Cancel it before changing its cap.")
        elif run.max_calls is not None:
            raise InputError(f"Run {run.id} is under way, and only its search may work on it.")
    return True


def _bring_up_to_date(ws: Workspace, before: Run, max_cost: float | None) -> None:
    """No change is refused: a wrong address or a crashing judge may be the very thing mended.

    A judge that has changed scores every answer again, the baseline's too, so that all are alike.
    """
    db, metrics, environment = ws.db, frozen(ws, before.metrics), environment_hash(ws, before)
    run = before.model_copy(update={"metrics": metrics, "max_cost": max_cost})
    answered = trials.counts(db, run.id, active=True).scored
    mixed = [_MIXED] if answered and environment != before.environment_hash else []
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
    """Workers start no more calls, and store those in flight if they arrive."""
    if not runs.end(ws.db, run.id, Status.CANCELLED):
        status = runs.find(ws.db, run.id).status
        raise InputError(f"Run {run.id} is {status}, so it was left as it is.")
