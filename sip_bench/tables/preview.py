"""How a file was read, for a person to check before anything is made from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.tables.columns import Columns
from sip_bench.tables.rows import FileTable, Row, listed

SAMPLE_ROWS = 5


@dataclass
class Preview:
    name: str
    unit: str
    headers: list[str] = field(default_factory=list)
    columns: Columns = field(default_factory=dict)
    found: str = ""
    """What the file holds, such as "200 cases"."""
    sample: list[Json] = field(default_factory=list)
    """The first rows, as they were understood."""
    left_out: dict[str, list[int]] = field(default_factory=dict)
    """The numbers of the rows that will not be used, by reason."""
    notes: list[str] = field(default_factory=list)
    given: list[str] = field(default_factory=list)
    """The columns that a target is given."""
    withheld: list[str] = field(default_factory=list)
    """The columns with no role that no target is given."""
    unsupported: list[str] = field(default_factory=list)
    """What the file asks for and cannot be had, which a person may choose to go without."""

    @classmethod
    def of(cls, table: FileTable, columns: Columns) -> Self:
        return cls(table.name, table.unit, table.headers, columns, notes=list(table.notes))

    def leave_out(self, row: Row, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(row.number)

    @property
    def summary(self) -> str:
        roles = ", ".join(f"{role} = {header}" for role, header in self.columns.items() if header)
        parts = {
            self.name: self.found,
            "Columns": roles,
            "A target is given": listed(self.given, 30),
        }
        return " ".join(f"{subject}: {text}." for subject, text in parts.items() if text)

    @property
    def omissions(self) -> list[str]:
        plural = "entries" if self.unit == "entry" else f"{self.unit}s"
        return [
            f"{len(numbers):,} left out, {reason}: "
            f"{self.unit if len(numbers) == 1 else plural} {listed(numbers, 8)}."
            for reason, numbers in self.left_out.items()
        ]

    @property
    def remarks(self) -> list[str]:
        """All that is worth keeping with a suite."""
        return [self.summary, *self.omissions, *self.notes]

    @contextmanager
    def attached_to_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise Misread(str(error), self) from None


class Misread(InputError):
    """A table was found but not understood, so another choice of columns may mend it."""

    def __init__(self, message: str, preview: Preview) -> None:
        super().__init__(message)
        self.preview = preview
