"""The sheets of an XLSX workbook, with each cell as the text that it stands for."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from sip_bench.core.errors import InputError
from sip_bench.core.text import storable
from sip_bench.tables.delimited import Line, grid_table, tidy
from sip_bench.tables.files import File
from sip_bench.tables.limits import MAX_VALUES, check_limit
from sip_bench.tables.rows import FileTable, Layout

# It warns of styles and extensions that it would lose on saving, and we never save.
warnings.filterwarnings("ignore", module="openpyxl")


def sheet_tables(file: File, layout: Layout) -> Iterator[FileTable]:
    try:
        book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
        with closing(book):
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    name = f"{file.name} (sheet {sheet.title})"
                    yield grid_table(name, "row", _lines(name, sheet), layout)
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise
        raise InputError(f"{file.name} is a damaged workbook. Save it again.") from None


def _lines(name: str, sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs state a size that cuts rows off
    values = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        values += len(row) + 1
        check_limit(name, values, MAX_VALUES, "values")
        if any(cells := tidy("" if cell.value is None else _text(cell) for cell in row)):
            yield number, cells


def _text(cell: Any) -> str:
    match value := cell.value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, cell.number_format)
        case datetime():
            return str(value.date() if value.time() == time() else value)
        case time():
            return _clock(value.hour * 3600 + value.minute * 60 + value.second, cell.number_format)
        case timedelta():
            return _clock(round(value.total_seconds()), cell.number_format)
    return str(storable(unescape(str(value)))).replace("\r\n", "\n")


def _clock(seconds: int, style: str) -> str:
    """Return a time as it is shown, since a typed 12:34 is stored as hours and minutes."""
    shown = f"{seconds // 3600}:{seconds // 60 % 60:02}"
    return f"{shown}:{seconds % 60:02}" if "s" in style.lower() else shown


def _number(value: float, style: str) -> str:
    """`50%` and `007` are kept as 0.5 and 7 with a style. Fifteen digits are all that Excel has."""
    if style.endswith("%"):
        return f"{value * 100:.15g}%"
    digits = str(value) if isinstance(value, int) else f"{value:.15g}"
    return digits.zfill(len(style)) if re.fullmatch("0+", style) else digits
