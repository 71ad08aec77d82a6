"""A result as headings, text and tables. `reports/writers/` has one writer for each format.

All text in a document is plain text. Each writer escapes it as its format needs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

DASH = "–"
Tone = Literal["good", "bad", "unsure", "info", "plain"]


@dataclass(frozen=True)
class Badge:
    """A word that has a colour and a sign where the format allows."""

    text: str
    tone: Tone = "plain"

    def __str__(self) -> str:
        return self.text


Cell = str | int | float | Badge | None


class Heading(NamedTuple):
    text: str
    level: int = 2
    beside: bool = False
    """Its section stands beside its neighbours, where the format has room."""


class Lead(NamedTuple):
    """The answer in a sentence, set larger than other text."""

    text: str


class Paragraph(NamedTuple):
    text: str


class Bullets(NamedTuple):
    items: Sequence[str]
    label: str = ""


class Quote(NamedTuple):
    """Text that is shown exactly as it is, such as a model's answer."""

    text: str
    label: str = ""


class Diff(NamedTuple):
    title: str
    before: str
    after: str


class Table(NamedTuple):
    """An empty title gives no heading, and a table with no rows is left out."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True, kw_only=True)
class Interval:
    """One row of a picture. Gains lie to the right, whatever is measured."""

    name: str
    about: str
    delta: float | None
    ends: tuple[float, float] | None
    delta_text: str
    ends_text: str
    margin: float
    reach: float
    """Half the width of its axis."""
    finding: Badge | None
    is_category: bool = False


class Picture(NamedTuple):
    """Differences drawn against zero and the margin. Formats with no pictures leave it out."""

    title: str
    rows: Sequence[Interval]


class Charts(NamedTuple):
    """They are drawn only by a format that shows them, because Plotly is slow to load."""

    draw: Callable[[], Sequence["Figure"]]
    title: str = ""


class Details(NamedTuple):
    """Tables that few readers need. A format that can fold them away does so."""

    title: str
    tables: Sequence[Table]


class CaseCell(NamedTuple):
    """What one run made of a case."""

    score: str
    findings: Sequence[Badge]
    texts: Sequence[Quote]
    """The answer comes first."""


class CaseRow(NamedTuple):
    id: str
    title: str
    category: str | None
    marks: Sequence[str]
    """The names of the grid's filters that it passes."""
    texts: Sequence[Quote]
    cells: Sequence[CaseCell]


class CaseGrid(NamedTuple):
    """Cases down and runs across. Rows are made one at a time, so a large run is never whole."""

    columns: Sequence[str]
    case_count: int
    rows: Callable[[], Iterable[CaseRow]]


TextBlock = Heading | Lead | Paragraph | Bullets | Quote | Diff
Block = TextBlock | Table | Details | Picture | Charts | CaseGrid


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    status: Badge | None = None
    """It stands before the title, as a verdict does."""
    sheet: Callable[[], Table] | None = None
    """Makes the rows for a spreadsheet, where those are not the document's first table."""

    @property
    def full_title(self) -> str:
        return f"{self.status}: {self.title}" if self.status else self.title


def shown(blocks: Iterable[Block]) -> list[Block]:
    """Leave out the blocks that hold nothing, so that a result need not test for each."""
    return [block for block in blocks if not _is_empty(block)]


def cell_text(cell: Cell) -> str:
    return DASH if cell is None else str(cell)


def _is_empty(block: Block) -> bool:
    match block:
        case Lead(content) | Paragraph(content) | Quote(content):
            return not content
        case Bullets(rows) | Table(rows=rows) | Picture(rows=rows):
            return not rows
    return False
