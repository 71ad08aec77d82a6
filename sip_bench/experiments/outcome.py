"""Reading what came of a run or an experiment. Every face takes its verdicts from here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from sip_bench.core.records import Experiment, Run, Verdict
from sip_bench.reports.experiment import ExperimentReport
from sip_bench.reports.report import Report
from sip_bench.runs.results import baseline_of, load_results, open_results
from sip_bench.runs.workspace import Workspace
from sip_bench.store import experiments, jobs, runs, suites, trials
from sip_bench.verdicts.comparison import THRESHOLD
from sip_bench.verdicts.results import Results

_LARGE_SUITE_BYTES = 10_000_000


def run_report(ws: Workspace, run: Run, threshold: float = THRESHOLD) -> Report:
    return _reporter(ws, threshold)(run)


def outcome(
    ws: Workspace, experiment_id: str | None, threshold: float = THRESHOLD
) -> ExperimentReport:
    return outcome_from(ws, experiments.find(ws.db, experiment_id), _reporter(ws, threshold))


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
    opened = lru_cache(maxsize=2)(lambda run_id: open_results(ws.db, runs.find(ws.db, run_id)))

    def verdict(run: Run) -> Verdict | None:
        baseline = opened(run.baseline_id) if run.baseline_id else baseline_of(ws, run)
        return Report.of(ws.domain(run), opened(run.id), baseline).verdict

    return {run.id: verdict(run) for run in listed}


def report_to_write(ws: Workspace, run: Run, threshold: float = THRESHOLD) -> Report:
    """A large run's transcripts are fetched as they are written, and are never held at once."""
    if suites.text_bytes(ws.db, run) < _LARGE_SUITE_BYTES:
        return run_report(ws, run, threshold)
    lean = _reporter(ws, threshold, transcripts=False)(run)
    return replace(lean, whole=partial(trials.with_transcript, ws.db))


def _reporter(
    ws: Workspace, threshold: float, *, transcripts: bool = True
) -> Callable[[Run], Report]:
    """Give a function that loads a run's report. Neighbours that share a baseline load it once."""

    @lru_cache(maxsize=1)
    def stored(run_id: str) -> Results:
        return load_results(ws.db, runs.find(ws.db, run_id), transcripts=False)

    def report_of(run: Run) -> Report:
        baseline = stored(run.baseline_id) if run.baseline_id else baseline_of(ws, run)
        own = load_results(ws.db, run, transcripts=transcripts)
        return Report.of(ws.domain(run), own, baseline, threshold)

    return report_of
