"""A document as Markdown, in which its text stays text. Pictures and charts are left out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from sip_bench.core.document import (
    Block,
    Bullets,
    CaseGrid,
    Cell,
    Details,
    Diff,
    Document,
    Heading,
    Lead,
    Paragraph,
    Quote,
    Table,
    cell_text,
    shown,
)
from sip_bench.core.text import one_line, printable, trim
from sip_bench.prompts.templates import diff

_MARKUP = re.compile(r"[\\`*_\[\]<>|$~&#!]|(?<=\w):(?=//)|(?<=www)\.|(?<=\w)@|:(?=\w+:)")
_LIST_MARKER = re.compile(r"^(\d*)([-+=.)])(?=\s|$|[-=])")
_CASE_TITLE_BYTES = 120


def pieces(document: Document) -> Iterator[str]:
    title = [Heading(document.full_title, 1)] if document.title else []
    for place, part in enumerate(_blocks([*title, *document.blocks])):
        yield f"\n{part}\n" if place else f"{part}\n"


@lru_cache(maxsize=64)  # Labels come again with every case.
def inline(text: str) -> str:
    """Make one line of Markdown that shows as the text that it was made from."""
    escaped = _MARKUP.sub(lambda mark: f"\\{mark[0]}", printable(one_line(text)))
    return _LIST_MARKER.sub(lambda mark: f"{mark[1]}\\{mark[2]}", escaped)


def fenced(text: str, language: str = "text") -> str:
    """Make a code block that nothing in the text can close."""
    fence = "```"
    if fence in text:
        fence = max(re.findall("`+", text)) + "`"
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def _blocks(blocks: Iterable[Block], table_level: int = 2) -> Iterator[str]:
    for block in shown(blocks):
        match block:
            case Heading(text, level):
                yield f"{'#' * level} {inline(text)}"
            case Lead(text):
                yield f"**{inline(text)}**"
            case Paragraph(text):
                yield inline(text)
            case Bullets(items, label):
                if label:
                    yield f"{inline(label)}:"
                yield "\n".join(f"- {inline(item)}" for item in items)
            case Quote(text, label):
                yield f"{inline(label)}:\n{fenced(text)}" if label else fenced(text)
            case Diff(title, before, after):
                yield f"### {inline(title)}"
                yield fenced(diff(before, after), "diff")
            case Table(title, header, rows):
                if title:
                    yield f"{'#' * table_level} {inline(title)}"
                yield "\n".join([_row(header), "|---" * len(header) + "|", *map(_row, rows)])
            case Details(title, tables):
                yield f"## {inline(title)}"
                yield from _blocks(tables, table_level=3)
            case CaseGrid():
                yield from _cases(block)


def _row(cells: Sequence[Cell]) -> str:
    return f"| {' | '.join(inline(cell_text(cell)) for cell in cells)} |"


def _cases(grid: CaseGrid) -> Iterator[str]:
    """Each case is a section, because a table's cell cannot hold a long answer."""
    for row in grid.rows():
        blocks: list[Block] = [Heading(trim(one_line(row.title), _CASE_TITLE_BYTES), 3)]
        blocks += [Paragraph(f"Case {row.id}."), *row.texts]
        for column, cell in zip(grid.columns, row.cells, strict=True):
            findings = "".join(f", {finding}" for finding in cell.findings)
            blocks += [Lead(f"{column}: score {cell.score}{findings}"), *cell.texts]
        yield from _blocks(blocks)
