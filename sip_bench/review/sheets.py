"""A sample as a sheet to fill in elsewhere, and reading such a sheet or a plain table back."""

import io
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Label, Run, Scale, Trial
from sip_bench.core.text import count, printable
from sip_bench.reports.writers.csv import csv_table
from sip_bench.review.labels import new_label, scored_trials, store_chosen
from sip_bench.review.samples import Item, Labelling
from sip_bench.runs.workspace import Workspace
from sip_bench.tables.columns import Columns, Roles
from sip_bench.tables.files import File
from sip_bench.tables.reader import read_table
from sip_bench.tables.rows import FileTable, Row, listed, quoted

COLUMNS = {"item": 14, "input": 50, "expected": 35, "answer": 70, "score": 8, "note": 30}
"""Each with its width in a workbook."""
_ROLES = Roles(item="item", id="id, case_id", repeat="repeat", score="score", note="note")
_PASS_OR_FAIL = {"pass": 1, "true": 1, "yes": 1, "fail": 0, "false": 0, "no": 0}


def sheet_rows(labelling: Labelling, cases: int) -> list[Json]:
    """Return both answers to the next so many cases of the sample, with nothing filled in."""
    if cases < 1:
        raise InputError(f"A sheet needs at least one case, not {cases}.")
    if not (items := labelling.unlabelled(cases)):
        raise InputError(f"Every answer of run {labelling.run.label} has been labelled already.")
    return [
        {"item": item.name, "input": item.case.text, **texts._asdict(), "score": None, "note": ""}
        for item, texts in zip(items, labelling.texts(items), strict=True)
    ]


def sheet_file(name: str, rows: Sequence[Json], scale: Scale) -> bytes:
    """The name's ending chooses the format."""
    cells = [[row[column] for column in COLUMNS] for row in rows]
    match PurePath(name).suffix.lower():
        case ".csv":
            text = csv_table(list(COLUMNS), cells)
            # Without a byte-order mark, Excel reads UTF-8 as the local code page.
            return text.encode("utf-8" if text.isascii() else "utf-8-sig")
        case ".xlsx":
            return _workbook(cells, scale)
    raise InputError(f"A sheet is written as CSV or XLSX, so {name} must end in .csv or .xlsx.")


def read_sheet(file: File) -> FileTable:
    return read_table(file, _ROLES.layout({}))


def store_sheet(
    ws: Workspace, run: Run, table: FileTable, person: str, baseline: Run | None = None
) -> tuple[int, int]:
    """Store all of its labels, or none. Return their number, and that of the blank rows."""
    columns = _ROLES.assign(table, {})
    if not (key := columns["item"] or columns["id"]):
        raise InputError(
            f'{table.name} needs the column "item" of a sheet of labels, or a case\'s "id". '
            f"It has {listed(table.headers)}."
        )
    filled = [row for row in table.rows if row.text(columns["score"]).strip()]
    if not filled:
        raise InputError(f'{table.name} has nothing under "score". Fill it in, and try again.')
    given = [(row, _label(table, row, columns, run.judge.scale, person)) for row in filled]
    _refuse_contradictions(table, given, [key, columns["repeat"]])
    if columns["item"]:
        labelling = Labelling.of(ws, run, baseline)
        items = {item.name: item for item in labelling.every_item}
        labelling.add(person, [(_item(table, row, key, items), label) for row, label in given])
    else:
        by_case = defaultdict(list)
        for trial in scored_trials(ws, run):
            by_case[trial.case_id].append(trial)
        chosen = [(_trial(table, row, columns, by_case), label) for row, label in given]
        store_chosen(ws, run, chosen, baseline)
    return len(filled), len(table.rows) - len(filled)


def what_was_stored(stored: int, blank: int) -> str:
    said = f"Stored {count(stored, 'label')}."
    return f"{said} Left blank, and so not labelled: {count(blank, 'row')}." if blank else said


def _label(table: FileTable, row: Row, columns: Columns, scale: Scale, person: str) -> Label:
    text, (low, high) = row.text(columns["score"]).strip(), scale
    try:
        value = float(text.replace(",", "."))  # Many spreadsheets save a decimal comma.
    except ValueError:
        value = _PASS_OR_FAIL.get(text.casefold(), math.nan) if scale == (0, 1) else math.nan
    if not low <= value <= high:
        fault = f"has the score {quoted(text)}, which is not a number from {low:g} to {high:g}."
        raise _refusal(table, row, fault)
    return new_label(value, scale, person, row.text(columns["note"]))


def _refuse_contradictions(
    table: FileTable, given: Sequence[tuple[Row, Label]], keys: Sequence[str | None]
) -> None:
    first: dict[tuple[str, ...], tuple[Row, Label]] = {}
    for row, label in given:
        earlier, its_label = first.setdefault(tuple(map(row.label, keys)), (row, label))
        if its_label.value != label.value:
            fault = f"gives another score than {table.unit} {earlier.number} for the same answer."
            raise _refusal(table, row, fault)


def _item(table: FileTable, row: Row, header: str, items: dict[str, Item]) -> Item:
    if (name := row.label(header).casefold()) not in items:
        fault = f"has the item {quoted(row.text(header))}, which was never given out for this run."
        raise _refusal(table, row, fault)
    return items[name]


def _trial(table: FileTable, row: Row, columns: Columns, by_case: dict[str, list[Trial]]) -> Trial:
    case, repeat = row.label(columns["id"]), row.label(columns["repeat"])
    found = [t for t in by_case.get(case, []) if repeat in ("", str(t.repeat + 1))]
    if not found:
        fault = f"has the id {quoted(case)}, for which this run has no scored answer."
        raise _refusal(table, row, fault)
    if any(trial.output != found[0].output for trial in found):
        fault = f"has the id {quoted(case)}, which has several answers."
        raise _refusal(table, row, f'{fault} Add a column "repeat", counted from 1.')
    return found[0]


def _refusal(table: FileTable, row: Row, fault: str) -> InputError:
    return table.error(row, f"{fault} Nothing was stored.")


def _workbook(rows: Sequence[Sequence[str | None]], scale: Scale) -> bytes:
    import openpyxl
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.datavalidation import DataValidation

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Labels", "A2"
    for number, row in enumerate([list(COLUMNS), *rows], 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, printable(text) if text else None)
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            if text:
                cell.data_type = "s"  # Otherwise a text that starts with = becomes a formula.
    for letter, width in zip("ABCDEF", COLUMNS.values(), strict=True):
        sheet.column_dimensions[letter].width = width
    hint = f"A score from {scale[0]:g} to {scale[1]:g}"
    on_scale = DataValidation("decimal", scale[0], scale[1], operator="between", allow_blank=True)
    on_scale.prompt = on_scale.error = hint
    on_scale.showInputMessage = on_scale.showErrorMessage = True
    on_scale.add(f"E2:E{len(rows) + 1}")
    sheet.add_data_validation(on_scale)
    book.save(content := io.BytesIO())
    return content.getvalue()
