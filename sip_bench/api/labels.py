"""Giving out a blind sample of a run's answers, and taking people's labels back."""

import getpass
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sip_bench.api import reports, runs
from sip_bench.api.evaluation_result import Evaluation
from sip_bench.api.workspace import opened
from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Run
from sip_bench.review import sheets
from sip_bench.review.samples import Labelling
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.prediction_powered import USUAL_LOOK
from sip_bench.tables.files import File
from sip_bench.tables.rows import FileTable, Row

Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]]


def export_labels(
    run_id: str, path: str | os.PathLike[str] | None = None, *, count: int = USUAL_LOOK
) -> list[Json]:
    """Return a blind, random sheet for so many cases, and write it if a CSV or XLSX is named."""
    with opened() as ws:
        labelling = Labelling.of(ws, runs.find(ws, run_id))
        return export_sheet(labelling, count, Path(path) if path else None)


def import_labels(run_id: str, source: Source, *, by: str | None = None) -> Evaluation:
    """Store the labels of a filled sheet, given as a file or as rows. Return the new verdict."""
    with opened() as ws:
        run = runs.find(ws, run_id)
        import_sheet(ws, run, source, by)
        return Evaluation(reports.report(ws, run.id))


def export_sheet(labelling: Labelling, cases: int, path: Path | None) -> list[Json]:
    rows = sheets.sheet_rows(labelling, cases)
    if path:
        content = sheets.sheet_file(path.name, rows, labelling.run.judge.scale)
        _keep_unstored_labels(labelling, path)
        try:
            path.write_bytes(content)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    return rows


def import_sheet(
    ws: Workspace, run: Run, source: Source, by: str | None, baseline: Run | None = None
) -> tuple[int, int]:
    """Return how many labels were stored, and how many rows were blank."""
    if isinstance(source, str | os.PathLike):
        table = sheets.read_sheet(File.read(Path(source)))
    else:
        rows = [Row(number, _without_nan(cells)) for number, cells in enumerate(source, 1)]
        headers = list(dict.fromkeys(name for row in rows for name in row.cells))
        table = FileTable("the labels", "row", headers, rows)
    return sheets.store_sheet(ws, run, table, by or getpass.getuser(), baseline)


def _keep_unstored_labels(labelling: Labelling, path: Path) -> None:
    """Refuse to write over a file unless it is a sheet whose labels are all stored."""
    if not (path.is_file() and path.stat().st_size):
        return
    table = sheets.read_sheet(File.read(path))
    stored = {item.name for item in labelling.every_item if labelling.sampling.marked.get(item.key)}
    unstored = (row.text("score") and row.text("item") not in stored for row in table.rows)
    if "item" not in table.headers or any(unstored):
        raise InputError(
            f"{path} holds something that is not stored for this run. "
            "Import it first, or choose another name."
        )


def _without_nan(cells: Mapping[str, Any]) -> Json:
    """pandas gives NaN for an empty cell, and only NaN differs from itself."""
    return {name: value for name, value in cells.items() if value == value}
