"""Delimited text and spreadsheets: finding the separator, the header, and the rows below it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from statistics import median_low

from sip_bench.core.errors import InputError
from sip_bench.core.text import one_line, storable
from sip_bench.tables.limits import MAX_COLUMNS, MAX_FILE_MB, MAX_ROWS, MAX_VALUES, check_limit
from sip_bench.tables.rows import FileTable, Layout, Row, listed, quoted

Line = tuple[int, list[str]]
HEADER_WITHIN = 20
UNNAMED = "unnamed column"
_FENCE = "```"
_SAMPLE_CHARACTERS = 2_000_000

csv.field_size_limit(MAX_FILE_MB * 2**20)  # a transcript in one cell passes the default


def delimited_table(name: str, text: str, layout: Layout) -> FileTable:
    def promise(separator: str) -> tuple[int, int]:
        top: list[Line] = []
        with suppress(InputError):
            top.extend(islice(_lines(name, text[:_SAMPLE_CHARACTERS], separator), HEADER_WITHIN))
        header = top[_header_index(top, layout)][1] if top else []
        return layout.fit(header), _width(header)

    separator = max("\t,;|" if name.lower().endswith((".tsv", ".tsv.gz")) else ",;\t|", key=promise)
    check_limit(name, text.count(separator), MAX_VALUES, "values")
    return grid_table(name, "line", _lines(name, text, separator), layout)


def grid_table(name: str, unit: str, lines: Iterator[Line], layout: Layout) -> FileTable:
    """The lines are those that are not empty."""
    top = list(islice(lines, HEADER_WITHIN))
    if not top:
        return FileTable(name, unit, [], [])
    if supplied := layout.missing_header([cells for _, cells in top]):
        top.insert(0, (0, supplied))
    start = _header_index(top, layout)
    header_number, header = top[start]
    named_width = max(n for n, cell in enumerate(header, 1) if cell)
    check_limit(name, named_width, MAX_COLUMNS, "columns")
    names = [one_line(cell) or f"{UNNAMED} {n}" for n, cell in enumerate(header[:named_width], 1)]
    rows: list[Row] = []
    table = FileTable(name, unit, names, rows)
    for repeated, times in Counter(names).items():
        if times > 1:
            fault = f"has {times} columns named {quoted(repeated)}. Rename all but one."
            raise table.error(Row(header_number, {}), fault)
    if supplied:
        table.notes.append(f"There is no header, so the columns are taken for {listed(supplied)}.")
    if start:
        table.notes.append(f"The header is on {unit} {header_number}; what is above is not read.")

    # Files joined end to end repeat the header, and a table copied from a chat ends in a fence.
    not_rows = [header]
    if any(cells[0].startswith(_FENCE) for _, cells in top[:start]):
        not_rows.append([_FENCE])
    for number, cells in chain(top[start + 1 :], lines):
        row = Row(number, dict(zip(names, chain(cells, repeat("")), strict=False)))
        # In text, a field past the header means that a separator has shifted the row's cells.
        if unit == "line" and len(cells) > len(header) and any(cells[named_width:]):
            raise table.error(
                row,
                f"has {len(cells)} fields; the header has {len(header)}. "
                "Put double quotes around a value that holds the separator.",
            )
        if cells not in not_rows:
            rows.append(row)
        check_limit(name, len(rows), MAX_ROWS, "rows")
        check_limit(name, len(rows) * len(names), MAX_VALUES, "values")
    table.headers[:] = [
        name for name in names if not name.startswith(UNNAMED) or any(r.text(name) for r in rows)
    ]
    return table


def tidy(cells: Iterable[str]) -> list[str]:
    """Spaces around one line are an accident; in several lines they may be indentation."""
    return [cell if "\n" in cell.strip() else cell.strip() for cell in cells]


def _lines(name: str, text: str, separator: str) -> Iterator[Line]:
    # Bytes, because a StringIO would hold four of them for each character.
    stream = io.TextIOWrapper(
        io.BytesIO(_unpadded(storable(text), separator).encode()), encoding="utf-8"
    )
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for fields in reader:
            if any(fields) and any(cells := tidy(fields)):
                yield number, cells
            number = reader.line_num + 1
            check_limit(name, number, MAX_VALUES, "lines")
    except csv.Error:
        raise InputError(
            f"Line {number} of {name} opens a quote that does not close at the end of its value. "
            'Put the whole value in double quotes, and write a quote inside it as "".'
        ) from None


def _unpadded(text: str, separator: str) -> str:
    """The text without the space after each quoted value, which the csv module would refuse."""
    space = "[ ]" if separator == "\t" else "[ \t]"
    if not re.search(rf'"{space}+(?:[{separator}\r\n]|\Z)', text):
        return text
    return re.sub(rf'(?<![^{separator}\r\n])( *+"(?:[^"]++|"")*+"){space}*', r"\1", text)


def _header_index(top: list[Line], layout: Layout) -> int:
    """The row with the most known names, else the first that is as wide as most."""
    widths = [_width(cells) for _, cells in top]

    def known(index: int) -> int:
        fit = layout.fit(top[index][1][:MAX_COLUMNS])
        # One known word in a row no wider than those above it is likelier to be a value.
        is_value = fit == 1 and 1 < widths[index] <= max(widths[:index], default=0)
        return 0 if is_value else fit

    best = max(range(len(top)), key=known)
    if known(best):
        return best
    return next(n for n, width in enumerate(widths) if width >= min(2, median_low(widths)))


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))
