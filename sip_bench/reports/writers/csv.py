"""A document's rows, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from sip_bench.core.document import Badge, Cell, Document, Table
from sip_bench.core.text import printable

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def pieces(document: Document) -> Iterator[str]:
    if document.sheet:
        table = document.sheet()
    else:
        table = next(block for block in document.blocks if isinstance(block, Table))
    yield csv_table(table.header, table.rows)


def csv_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Numbers stay numbers and None is blank. Text that could run as a formula gets a quote."""
    sheet = io.StringIO()
    # Quoted, or a spreadsheet that splits at semicolons would find formulas inside our cells.
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(_safe, row) for row in chain([header], rows))
    return sheet.getvalue()


def _safe(cell: Cell) -> Cell:
    if not isinstance(cell, str | Badge):
        return cell
    text = str(cell)
    return printable(f"'{text}" if _FORMULA.match(text) else text)
