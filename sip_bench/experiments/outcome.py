"""Reading what came of a run or an experiment. Every face takes its verdicts from here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from sip_bench.core.records import Experiment, Run, Verdict
from sip_bench.reports.experiment import ExperimentReport
from sip_bench.reports.report import Report
from sip_bench.runs.results import baseline_of, load_results
from sip_bench.runs.workspace import Workspace
from sip_bench.store import experiments, jobs, runs, suites, trials
from sip_bench.verdicts.comparison import THRESHOLD
from sip_bench.verdicts.results import Results

_LARGE_SUITE_BYTES = 10_000_000


def run_report(ws: Workspace, run: Run, threshold: float = THRESHOLD) -> Report:
    return _report(ws, run, baseline_of(ws, run, transcripts=False), threshold)


def outcome(
    ws: Workspace, experiment_id: str | None, threshold: float = THRESHOLD
) -> ExperimentReport:
    shared = cache(lambda run_id: load_results(ws.db, runs.find(ws.db, run_id), transcripts=False))

    def report_of(run: Run) -> Report:
        baseline = (
            shared(run.baseline_id) if run.baseline_id else baseline_of(ws, run, transcripts=False)
        )
        return _report(ws, run, baseline, threshold)

    return outcome_from(ws, experiments.find(ws.db, experiment_id), report_of)


def outcome_from(
    ws: Workspace, experiment: Experiment, report_of: Callable[[Run], Report]
) -> ExperimentReport:
    """Put an outcome together from its runs' reports, which the caller may have kept."""
    own = runs.of_experiment(ws.db, experiment.id)
    baseline_id = own[-1].baseline_id
    candidates = [run for run in own if run.baseline_id == baseline_id and run.id != baseline_id]
    confirmations = [
        run
        for run in runs.confirmations(ws.db, experiment.suite_id)
        if run.confirms in {each.id for each in candidates}
    ]
    return ExperimentReport(
        experiment,
        jobs.find(ws.db, experiment.job_id),
        report_of(runs.find(ws.db, baseline_id)) if baseline_id else None,
        [report_of(run) for run in candidates],
        [report_of(run) for run in confirmations],
    )


def verdicts(ws: Workspace, listed: Sequence[Run]) -> dict[str, Verdict | None]:
    """Return each run's verdict by its id. Neighbours that share a baseline load it once."""
    found = {}
    for _, alike in groupby(listed, key=lambda run: run.baseline_id or f"none for {run.id}"):
        neighbours = list(alike)
        baseline = baseline_of(ws, neighbours[0], transcripts=False)
        for run in neighbours:
            own = load_results(ws.db, run, transcripts=False)
            found[run.id] = Report.of(ws.domain(run), own, baseline).verdict
    return found


def _report(ws: Workspace, run: Run, baseline: Results | None, threshold: float) -> Report:
    return Report.of(ws.domain(run), load_results(ws.db, run), baseline, threshold)


def report_to_write(ws: Workspace, run: Run, threshold: float) -> Report:
    """A large run's transcripts are fetched as they are written, and are never held at once."""
    if suites.text_bytes(ws.db, run) < _LARGE_SUITE_BYTES:
        return run_report(ws, run, threshold)
    own = load_results(ws.db, run, transcripts=False)
    lean = Report.of(ws.domain(run), own, baseline_of(ws, run, transcripts=False), threshold)
    return replace(lean, whole=partial(trials.with_transcript, ws.db))
