"""A table, whatever kind of file it came from."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from sip_bench.core.errors import InputError
from sip_bench.core.json_values import as_text
from sip_bench.core.records import Json
from sip_bench.core.text import one_line, trim
from sip_bench.tables.limits import MAX_COLUMNS, MAX_ROWS, check_limit


@dataclass(frozen=True)
class Layout:
    """What the table reader is told about the kind of table that it is looking for."""

    fit: Callable[[Sequence[str]], int]
    """How many of these headers are known."""
    lists: Collection[str] = ()
    """Keys under which JSON and YAML keep rows, or further such lists."""
    flatten: Callable[[Json, Json], Json] = lambda record, around: record
    """Makes a row's cells from a JSON or YAML record and the object around it."""
    missing_header: Callable[[list[list[str]]], list[str] | None] = lambda rows: None
    """Names the columns of a known kind of table that has no header, given its first rows."""


class Row(NamedTuple):
    number: int
    cells: Json

    def text(self, header: str | None) -> str:
        return "" if header is None else cell_text(self.cells.get(header))

    def label(self, header: str | None) -> str:
        """Text that rows are matched by. macOS writes é as two characters, and others as one."""
        return unicodedata.normalize("NFC", self.text(header).strip())


@dataclass(frozen=True)
class FileTable:
    name: str
    unit: str
    """What a row's number counts: lines, rows or entries."""
    headers: list[str]
    rows: Sequence[Row]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, unit: str, records: Iterable[tuple[int, Json]]) -> Self:
        """The table of these numbered records, whose keys are its headers."""
        rows: list[Row] = []
        headers: Json = {}
        for number, cells in records:
            rows.append(Row(number, cells))
            headers |= cells
            check_limit(name, len(rows), MAX_ROWS, "rows")
            check_limit(name, len(headers), MAX_COLUMNS, "columns")
        return cls(name, unit, list(headers), rows)

    def error(self, row: Row, fault: str) -> InputError:
        return InputError(f"{self.unit.capitalize()} {row.number} of {self.name} {fault}")


def cell_text(value: Any) -> str:
    return "" if value is None else as_text(value)


def quoted(value: Any) -> str:
    return f'"{trim(one_line(cell_text(value)), 80)}"'


def listed(names: Sequence[Any], most: int = 12) -> str:
    shown = ", ".join(trim(str(name), 60) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
