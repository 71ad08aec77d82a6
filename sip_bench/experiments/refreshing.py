"""Running a stored baseline again, because a provider now serves another model under its name."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from sip_bench.core.errors import InputError
from sip_bench.core.records import CallRole, Case, Experiment, JobKind, Run, Status
from sip_bench.runs import lifecycle
from sip_bench.runs.environment import check_target, git_commit
from sip_bench.runs.jobs import new_job
from sip_bench.runs.plan import Plan, settled_plan, usual_cases
from sip_bench.runs.results import load_results
from sip_bench.runs.variants import check_variant, located
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls, experiments, jobs, runs, suites
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.snapshots import SnapshotChange, changes_between, served_in

_FROM_CANDIDATE = {"suite_id", "suite_version", "metrics", "allowances", "pass_mark"}


def foreseen(ws: Workspace, candidate: Run) -> tuple[Plan, str] | None:
    """Plan it, with a warning, if later calls have shown already that the baseline is stale."""
    if candidate.baseline_id is None or candidate.try_out:
        return None
    baseline = runs.find(ws.db, candidate.baseline_id)
    before = served_in(calls.spend(ws.db, run_id=baseline.id))
    models = {candidate.variant.model, *(metric.judge.model for metric in candidate.metrics)}
    today = {
        (role, model): Counter([snapshot])
        for role, model in before
        if model in models and (snapshot := calls.last_served(ws.db, model))
        if snapshot not in before[role, model]
    }
    changes = changes_between(before, today)
    if not baseline.variant.diff(candidate.variant):
        changes = [change for change in changes if change.role is not CallRole.VARIANT]
    if plan := _plan(ws, baseline, candidate, changes):
        return plan, f"Since {changes[0]}, the baseline is run again too."
    return None


def refresh(ws: Workspace, experiment: Experiment) -> Run | None:
    """Once its candidates have shown the baseline to be stale, hold them against a fresh run."""
    with ws.db.transaction():
        experiments.lock(ws.db, experiment.id)
        own = runs.of_experiment(ws.db, experiment.id)
        last, ids = own[-1], [run.id for run in own]
        finished = all(run.status is Status.COMPLETE for run in own)
        if last.baseline_id is None or last.baseline_id in ids or last.try_out or not finished:
            return None
        baseline = runs.find(ws.db, last.baseline_id)
        changes = [change for run in own for change in _changes(ws, baseline, run)]
        if (plan := _plan(ws, baseline, last, changes)) is None:
            return None
        more = new_job(JobKind.RUNS, experiment.title, plan.estimate, None, id=experiment.job_id)
        jobs.add_or_extend(ws.db, more)
        lifecycle.store(ws, plan)
        runs.hold_against(ws.db, ids, plan.run.id)
        return plan.run


def _changes(ws: Workspace, baseline: Run, candidate: Run) -> list[SnapshotChange]:
    before, after = (served_in(calls.spend(ws.db, run_id=r.id)) for r in (baseline, candidate))
    if baseline.created_at > candidate.created_at or not changes_between(before, after):
        return []  # That is the usual case, in which no answer needs to be loaded.
    sides = (load_results(ws.db, run, transcripts=False) for run in (baseline, candidate))
    try:
        pairing = Pairing.of(*sides)
    except InputError:
        return []
    return [change for change in pairing.snapshot_changes if change != pairing.drift]


def _plan(
    ws: Workspace, baseline: Run, candidate: Run, changes: Sequence[SnapshotChange]
) -> Plan | None:
    """Where only the judge has changed, the old answers are judged again."""
    if not changes or baseline.suite_id != candidate.suite_id:
        return None
    cases = usual_cases(ws, suites.of_run(ws.db, candidate))
    answers_stand = all(change.role is CallRole.JUDGE for change in changes)
    if answers_stand:
        old = load_results(ws.db, baseline, transcripts=False)
        asked = {(case, old.cases[case].input_hash) for case in old.by_case}
        cases = [case for case in cases if (case.id, case.input_hash) in asked]
    elif candidate.outputs_from or not _can_run_again(ws, baseline, cases):
        return None
    run = Run(
        **candidate.model_dump(include=_FROM_CANDIDATE),
        **baseline.model_dump(include={"variant", "repeats", "concurrency"}),
        label=f"{baseline.label}, again",
        experiment_id=candidate.experiment_id,
        job_id=candidate.job_id,
        replaces=baseline.id,
        outputs_from=baseline.id if answers_stand else None,
        reuse=True,
        notes=[f"It takes the place of run {baseline.id}, because {changes[0]}."],
        commit=git_commit(ws.settings),
    )
    return settled_plan(ws, run, cases)


def _can_run_again(ws: Workspace, run: Run, cases: list[Case]) -> bool:
    """A team's own code may have changed since, under the same name."""
    with suppress(InputError):
        if not run.variant.agent:
            check_runs_again(ws, run, cases)
            return True
    return False


def check_runs_again(ws: Workspace, run: Run, cases: list[Case]) -> None:
    variant, target = run.variant, ws.domain(run).target(run.variant)
    check_target(ws, run.model_copy(update={"outputs_from": None}))
    check_variant(variant, target, cases, ws.settings)
    if variant.endpoint not in (None, located(variant, target, ws.settings).endpoint):
        raise InputError(
            f"{run.label} was run at {variant.endpoint}, and its model is at another address "
            "now. Set that address again, or give each address a provider of its own."
        )
