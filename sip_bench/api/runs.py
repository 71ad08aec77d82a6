"""Finding runs, and planning those that a command or a call asks for."""

import os.path
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from sip_bench.api.workspace import refreshed
from sip_bench.core.records import Call, Counts, Run, Suite, Trial
from sip_bench.experiments import planning
from sip_bench.experiments.outcome import verdicts
from sip_bench.experiments.planning import ExperimentPlan
from sip_bench.runs import baselines, helper, jobs
from sip_bench.runs import history as histories
from sip_bench.runs.history import HistoryEntry
from sip_bench.runs.options import RunOptions
from sip_bench.runs.results import baseline_of
from sip_bench.runs.workspace import Workspace
from sip_bench.side_by_side.models import read_models
from sip_bench.store import calls, runs, suites, trials
from sip_bench.store import jobs as stored_jobs
from sip_bench.tables.files import File

_FILE_ENDINGS = (".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".parquet", ".eval")


def newest_first(ws: Workspace, suite_id: str | None = None) -> list[Run]:
    return runs.newest_first(ws.db, suite_id)


def history(ws: Workspace, suite: Suite) -> list[HistoryEntry]:
    return histories.history(ws.db, suite)


def counts(ws: Workspace, run_id: str, *, active: bool) -> Counts:
    return trials.counts(ws.db, run_id, active=active)


def cost(ws: Workspace, run_id: str) -> float | None:
    return calls.cost_of(ws.db, run_id)


def calls_of(ws: Workspace, run_id: str, trial: Trial) -> list[Call]:
    return calls.of_trial(ws.db, run_id, trial)


def find(ws: Workspace, reference: str, suite: str | None = None) -> Run:
    """Find a run by its id, its label or as `latest`, within one suite if that is named."""
    return runs.find(ws.db, reference, suites.find(ws.db, suite).id if suite else None)


def file_named(reference: str, encoding: str | None = None) -> File | None:
    """Return None for a run's name: there is no such file, and it does not look like one."""
    exists = os.path.exists(reference)  # noqa: PTH110 (pathlib raises on a name that is too long)
    if exists and reference.isalnum() and os.path.isdir(reference):  # noqa: PTH112
        return None
    is_file = exists or reference.lower().endswith(_FILE_ENDINGS)
    return File.read(reference, encoding) if is_file else None


def plan(
    ws: Workspace,
    suite: Suite,
    options: RunOptions,
    baseline: RunOptions | File | None = None,
    *,
    models: Sequence[str] | None = None,
    gate: str | None = None,
) -> ExperimentPlan:
    """Plan one candidate, or a pick among these models."""
    if models is None:
        return planning.plan(ws, suite, [options], baseline, gate=gate)
    named = read_models("\n".join(models))
    return planning.plan_pick(ws, suite, options, named, baseline, gate=gate)


def with_verdicts(ws: Workspace, suite: Suite) -> list[HistoryEntry]:
    entries = histories.history(ws.db, suite)
    found = verdicts(ws, [entry.run for entry in entries])
    return [replace(entry, verdict=found[entry.run.id]) for entry in entries]


def help_others(ws: Workspace, stop_event: threading.Event, tell: Callable[[str], None]) -> None:
    helper.serve(lambda: refreshed(ws), stop_event, tell)


def cap_to_offer(ws: Workspace, run: Run) -> float | None:
    return jobs.cap_to_offer(ws.db, stored_jobs.find(ws.db, run.job_id))


def check_gate(ws: Workspace, run: Run, gate: str) -> None:
    """Refuse a gate that a run which is being resumed could never be held to."""
    own = runs.of_experiment(ws.db, run.experiment_id)
    if len(own) == 1:
        suite = suites.of_run(ws.db, run)
        cases = [case for case in suites.case_summaries(ws.db, suite) if not case.held_out]
        baselines.require(baseline_of(ws, run), run, cases, gate, suites.held_out_ids(ws.db, suite))
