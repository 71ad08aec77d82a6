"""The entries of a log file. A line that is broken costs only itself."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.improve.logs.traces import one_per_trace
from sip_bench.tables.columns import name_key
from sip_bench.tables.documents import json_documents
from sip_bench.tables.files import File
from sip_bench.tables.limits import MAX_ROWS, check_limit
from sip_bench.tables.preview import Preview
from sip_bench.tables.reader import read_table
from sip_bench.tables.rows import Layout, Row

_SHEETS = (".csv", ".tsv", ".xlsx", ".parquet")
_LISTS = ("data", "traces", "logs", "runs")
"""Keys under which a download keeps its entries."""


def read_entries(file: File, columns: Sequence[str]) -> tuple[list[Row], Preview]:
    """Each request with its response, where the two are logged apart."""
    if file.suffix in _SHEETS:
        rows, preview = _sheet(file, {name_key(name): name for name in columns if name})
    else:
        rows, preview = _documents(file)
    return one_per_trace(rows, preview), preview


def _documents(file: File) -> tuple[list[Row], Preview]:
    values, unit = _values(file)
    preview, rows = Preview(file.name, unit, notes=file.encoding_notes()), []
    for number, value in values:
        if isinstance(value, dict):
            rows.append(Row(number, value))
        else:
            preview.leave_out(Row(number, {}), "broken, or no JSON object")
    return _joined(rows), preview


def _sheet(file: File, known: dict[str, str]) -> tuple[list[Row], Preview]:
    """A column gets its known name, however its header is spelt."""
    table = read_table(file, Layout(lambda headers: len(known.keys() & map(name_key, headers))))
    names = {header: known.get(name_key(header), header) for header in table.headers}
    rows = [Row(n, {names[h]: cells.get(h) for h in names} | cells) for n, cells in table.rows]
    return rows, Preview(file.name, table.unit, notes=table.notes)


def _values(file: File) -> tuple[list[tuple[int, Any]], str]:
    text = file.text()
    try:
        documents = json_documents(file.name, text)
    except InputError:
        if re.match(r"\s*[\[{]\s*\n", text):  # one document, of which no line is whole
            raise
        return list(_lines(file.name, text)), "line"
    if len(documents) == 1:
        whole = documents[0][1]
        lists = [*map(whole.get, _LISTS)] if isinstance(whole, dict) else [whole]
        if isinstance(whole, dict) and whole.keys() == {"observations"}:
            lists.append(whole["observations"])
        if entries := next((each for each in lists if isinstance(each, list)), None):
            return list(enumerate(entries, 1)), "entry"
    return documents, "line"


def _lines(name: str, text: str) -> Iterator[tuple[int, Any]]:
    check_limit(name, text.count("\n"), MAX_ROWS, "rows")
    for number, line in enumerate(text.split("\n"), 1):
        documents = [(1, None)]
        with suppress(InputError):
            documents = json_documents(name, line)
        yield from ((number, value) for _, value in documents)


def _joined(rows: list[Row]) -> list[Row]:
    """A batch's lines share a `custom_id`. Otherwise a response must follow its lone request."""
    joined: list[Row] = []
    waiting: dict[str, list[Row]] = {}
    for row in rows:
        key = str(row.cells.get("custom_id") or row.cells.get("request_id") or "")
        if row.cells.keys() & {"messages", "input", "request", "body"}:
            joined.append(row)
            if not row.cells.keys() & {"choices", "output", "response"}:
                waiting.setdefault(key, []).append(row)
        elif row.cells.keys() & {"choices", "output", "response"} and key in waiting:
            # With two requests waiting, nothing tells whose answer this is.
            request, *others = waiting.pop(key)
            if not others:
                request.cells["response"] = row.cells.get("response", row.cells)
        else:
            joined.append(row)
    return joined
