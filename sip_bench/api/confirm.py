"""Confirming a win: its variant and its baseline's are run again, side by side."""

import threading

from sip_bench.api import reports, runs
from sip_bench.api.workspace import Workspace
from sip_bench.core.errors import InputError
from sip_bench.core.records import Progress, Run
from sip_bench.runs.confirmation import Confirmation, plan_confirmation
from sip_bench.runs.environment import code_of, refuse_unnamed_code
from sip_bench.runs.results import baseline_of
from sip_bench.store import runs as stored

_starting = threading.Lock()


def plan(
    ws: Workspace, run: Run, max_cost: float | None = None, *, named_code_only: bool = False
) -> Confirmation:
    run = runs.find(ws, run.confirms) if run.confirms else run
    baseline = baseline_of(ws, run)
    if baseline is None or baseline.scores_only:
        raise InputError(
            f"{run.label} has no baseline whose variant could be run again. "
            "Confirm a run that was compared with an earlier one."
        )
    if named_code_only:
        refuse_unnamed_code([run.variant.target, baseline.run.variant.target, *code_of(run)])
    elif run.baseline_id is None:  # a report file can never name code to run
        refuse_unnamed_code([baseline.run.variant.target])
    notes = []
    if (first := reports.report(ws, run.id)).verdict == "REJECT":
        notes.append(f"The run to confirm was rejected. {reports.wording.headline(first)}")
    return plan_confirmation(ws, run, baseline.run, max_cost=max_cost, notes=notes)


def submit(ws: Workspace, confirmation: Confirmation) -> Run:
    """Gives the candidate's run."""
    return runs.submit_together(ws, confirmation, confirmation.candidate.run.label)[-1]


def work(
    ws: Workspace, confirmation: Confirmation, leave: threading.Event, progress: Progress
) -> None:
    runs.work_together(ws, [side.run.id for side in confirmation], leave, progress)


def start_in_background(ws: Workspace, confirmation: Confirmation) -> Run:
    """While that run is being confirmed, no second confirmation starts."""
    with _starting:
        for run in stored.active(ws.db):
            if run.confirms == confirmation.candidate.run.confirms and run.baseline_id:
                return run
        started = submit(ws, confirmation)
    for side in confirmation:
        runs.work_in_background(ws, side.run)
    return started
