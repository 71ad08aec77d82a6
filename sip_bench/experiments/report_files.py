"""The reports that commands leave in the folder, for scripts and people to read later."""

from collections.abc import Iterable
from pathlib import Path

from sip_bench.core.errors import InputError
from sip_bench.core.records import Run
from sip_bench.experiments.outcome import outcome, report_to_write
from sip_bench.reports.experiment import ExperimentReport
from sip_bench.reports.formats import FORMATS, pieces_of_several
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace

REPORTS = Path("reports")


def write_reports(report: Report) -> list[Path]:
    kinds = FORMATS["json"], FORMATS["md"]
    return [_save(kind.file_name(report), kind.pieces(report), report.run) for kind in kinds]


def write_experiment(whole: ExperimentReport) -> list[Path]:
    stem, leader = f"experiment-{whole.experiment.id}", whole.leader.run
    kinds = "html", "md", "json"
    return [_save(f"{stem}.{kind}", pieces_of_several(whole, kind), leader) for kind in kinds]


def rewrite(ws: Workspace, run: Run) -> None:
    """Bring the files that hold a run's verdict up to date, if a command has written any."""
    if any(REPORTS.glob(f"*-{run.id}.*")):
        write_reports(report_to_write(ws, run))
    if any(REPORTS.glob(f"experiment-{run.experiment_id}.*")):
        write_experiment(outcome(ws, run.experiment_id))


def _save(name: str, pieces: Iterable[str], run: Run) -> Path:
    path = REPORTS / name
    try:
        REPORTS.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            file.writelines(pieces)
    except OSError as error:
        raise InputError(
            f"{path.resolve()} cannot be written: {error.strerror}. "
            f"The run is stored; `sip-benchmark report --run-id {run.id}` prints its report."
        ) from None
    return path
