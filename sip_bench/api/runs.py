"""Planning, starting, watching and resuming runs, and acting on one that has ended."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from sip_bench.api import background
from sip_bench.api.workspace import Workspace, on_database, refreshed
from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.records import Progress, Run, Suite
from sip_bench.llm.providers import default_model
from sip_bench.runs import baselines, helper, jobs, worker
from sip_bench.runs import history as histories
from sip_bench.runs.environment import code_of, refuse_unnamed_code
from sip_bench.runs.history import Entry, trend
from sip_bench.runs.lifecycle import cancel, reopen_job, submit, submit_together
from sip_bench.runs.metrics import offered_judges
from sip_bench.runs.options import MOST_CONCURRENCY, MOST_REPEATS, RunOptions
from sip_bench.runs.plan import Plan, plan_rejudging, plan_run
from sip_bench.runs.progress import reported
from sip_bench.runs.results import baseline_of, load_results
from sip_bench.runs.variants import offered_targets
from sip_bench.stats.decision import Verdict
from sip_bench.store import calls, runs, suites, trials
from sip_bench.store import jobs as stored_jobs
from sip_bench.tables.files import File
from sip_bench.verdicts.comparison import Comparison, compare

find = on_database(runs.find)
newest_first = on_database(runs.newest_first)
history = on_database(histories.history)
tries = on_database(runs.tries)
counts = on_database(trials.counts)
cost = on_database(calls.cost_of)
calls_of = on_database(calls.of_trial)

_starting = threading.Lock()


def file_named(reference: str, encoding: str | None = None) -> File | None:
    """Anything that could not be a run's id is a path."""
    is_id = reference.isalnum() and not Path(reference).is_file()
    return None if is_id else File.read(reference, encoding)


def work(
    ws: Workspace, run_id: str, leave: threading.Event, progress: Progress, stage: str = "Trials"
) -> None:
    """In this thread, until the run ends or `leave` is set."""
    try:
        with reported(ws.db, run_id, stage, progress):
            worker.work(ws, run_id, leave)
    except Stopped as error:
        raise Stopped(f"{error} To go on: sip-benchmark resume --run-id {run_id}") from None


def work_together(
    ws: Workspace, run_ids: Sequence[str], leave: threading.Event, progress: Progress
) -> None:
    """At the same time, so that their speeds can be compared. If one is stopped, all are."""
    if len(run_ids) == 1:
        return work(ws, run_ids[0], leave, progress)
    stages = {each: f"{find(ws, each).label} ({each[:6]})" for each in run_ids}
    with ThreadPoolExecutor(len(run_ids)) as threads:
        working = [
            threads.submit(work, ws, each, leave, progress, stages[each]) for each in run_ids
        ]
        try:
            for ended in as_completed(working):
                ended.result()
        except BaseException:
            leave.set()
            raise
    return None


def help_others(ws: Workspace, leave: threading.Event, tell: Callable[[str], None]) -> None:
    helper.serve(lambda: refreshed(ws), leave, tell)


def start_in_background(ws: Workspace, plans: list[Plan]) -> list[Run]:
    """While the very same run is under way it is given instead, so a double click starts one."""
    started: list[Run] = []
    with _starting:
        under_way = {_dedupe_key(run): run for run in runs.active(ws.db)}
        for plan in plans:
            run = plan.run
            if twin := under_way.get(_dedupe_key(run)):
                started.append(twin)
                continue
            # Or whichever of them happened to end first would become the others' baseline.
            if started and not (
                run.baseline_id or ws.domain(run).target(started[0].variant).reference
            ):
                run = run.model_copy(update={"baseline_id": started[0].id})
            started.append(submit(ws, replace(plan, run=run)))
            work_in_background(ws, run)
    return started


def cap_to_offer(ws: Workspace, run: Run) -> float | None:
    return jobs.cap_to_offer(ws.db, stored_jobs.find(ws.db, run.job_id))


def resume_in_background(ws: Workspace, run: Run, max_cost: float | None) -> None:
    job = stored_jobs.find(ws.db, run.job_id)
    for each in job.run_ids:
        refuse_unnamed_code(code_of(runs.find(ws.db, each)))
    jobs.refuse_spent_cap(ws.db, job, max_cost)
    for each in reopen_job(ws, job.id, max_cost):
        work_in_background(ws, runs.find(ws.db, each))


def check_gate(ws: Workspace, run: Run, gate: str) -> None:
    """For a run that is being resumed."""
    if not run.confirms:
        suite = suites.of_run(ws.db, run)
        cases = [case for case in suites.case_summaries(ws.db, suite) if not case.held_out]
        baselines.require(baseline_of(ws, run), run, cases, gate, suites.held_out_ids(ws.db, suite))


def choose_baseline(ws: Workspace, run: Run) -> None:
    results = load_results(ws.db, run)
    if run.partial:
        raise InputError("Only a run of the suite's usual cases can be the baseline.")
    if results.incomplete or results.broken:
        raise InputError(f"Only a finished run can be the baseline, and this has {results.counts}.")
    suites.set_baseline(ws.db, run.suite_id, run.id)


def promote(ws: Workspace, comparison: Comparison | None) -> list[str]:
    """Give the candidate's prompts the label `production`, and make its run the baseline."""
    if comparison is None:
        raise InputError("Only a run that has beaten its baseline is promoted.")
    run, beaten = comparison.candidate.run, comparison.baseline.run
    if (verdict := comparison.decision.verdict) is not Verdict.DEPLOY:
        raise InputError(
            f"Only a candidate with the verdict DEPLOY is promoted; this has {verdict}."
        )
    if run.try_out:
        raise InputError("A try-out is not promoted. Run the whole suite first.")
    if run.confirms and beaten.confirms:
        run, beaten = (runs.find(ws.db, each) for each in (run.confirms, beaten.confirms))
        if _verdict_of(ws, run) is Verdict.REJECT:
            raise InputError(f"Run {run.id}, which this confirms, has the verdict REJECT.")
    if (standing := suites.find(ws.db, run.suite_id).baseline_id) not in (None, run.id, beaten.id):
        raise InputError(
            f"The suite's baseline is run {standing}, which is not the one that this has beaten. "
            "Compare it with that one first."
        )
    done = ws.prompts.promote(run.variant.prompts.values())
    if not run.try_out:  # a search's winner has run too few cases to be compared with
        suites.set_baseline(ws.db, run.suite_id, run.id)
        done.insert(0, f"Run {run.id} is now the suite's baseline.")
    else:
        done.append("The baseline has the old prompt. Run the suite, and make that the baseline.")
    early = comparison.candidate.early_stop_note
    return [*done, *filter(None, [early, unconfirmed(ws, run)])]


def unconfirmed(ws: Workspace, run: Run) -> str | None:
    """What to say of a win that no confirmation bears out."""
    if (latest := runs.last_confirmation(ws.db, run.id)) is None:
        return "This win is unconfirmed: it rests on the cases that it was tuned on."
    if (verdict := _verdict_of(ws, latest)) is not Verdict.DEPLOY:
        return f"This win is unconfirmed: the try to confirm it gave {verdict or 'no verdict'}."
    return None


def _verdict_of(ws: Workspace, run: Run) -> Verdict | None:
    try:
        baseline = baseline_of(ws, run)
        return compare(baseline, load_results(ws.db, run)).decision.verdict if baseline else None
    except InputError:
        return None


def _dedupe_key(run: Run) -> str:
    return run.model_dump_json(exclude={"id", "status", "created_at", "baseline_id", "job_id"})


def work_in_background(ws: Workspace, run: Run) -> None:
    background.start(None, lambda _: worker.work(ws, run.id, background.closing))
