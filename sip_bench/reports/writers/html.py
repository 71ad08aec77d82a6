"""A document as one HTML file that needs no network, and its blocks as parts of a page."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sip_bench.core.document import (
    Badge,
    Block,
    CaseGrid,
    CaseRow,
    Charts,
    Document,
    Heading,
    Quote,
    Table,
    cell_text,
    shown,
)
from sip_bench.core.text import printable, trim
from sip_bench.reports.writers.word_diff import word_diff

TEMPLATES = Path(__file__).parent / "templates"
_GRID_BYTES = 4_500_000
"""Plotly takes nearly 5 MB, and the whole file must stay under 10 MB to go by mail."""
_BYTES_AROUND_TEXT, _BYTES_AROUND_CELL = 110, 230
_FEWEST_BYTES_PER_TEXT = 200
_TITLE_BYTES = 200
_ESCAPED = re.compile("""[&<>"']""")


def pieces(document: Document) -> Iterator[str]:
    sections = _sections(document.blocks)
    scripts = [_asset("report.js")]
    if any(isinstance(block, Charts) for section in sections for block in section):
        from plotly.offline import get_plotlyjs

        scripts.insert(0, Markup(get_plotlyjs()))
    template = _environment().get_template("report.html")
    parts = template.generate(
        document=document,
        sections=sections,
        styles=[_asset("report.css"), _asset("blocks.css")],
        scripts=scripts,
        script_hashes=[_hash(script) for script in scripts],
    )
    return map(printable, parts)


def macro(name: str) -> Callable[..., Markup]:
    """Give a macro of `blocks.html`. It escapes every string that is not already markup."""
    found: Callable[..., Markup] = getattr(_environment().get_template("blocks.html").module, name)
    return found


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"cell_text": _cell, "kind": _kind, "figures": _figures, "fitted": _fit}
    environment.tests["badge"] = lambda value: isinstance(value, Badge)
    environment.globals["word_diff"] = word_diff
    return environment


def _asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text("utf-8"))


def _hash(script: str) -> str:
    """The file's security policy lets only scripts with these hashes run."""
    return base64.b64encode(hashlib.sha256(printable(script).encode()).digest()).decode()


def _sections(blocks: Iterable[Block]) -> list[list[Block]]:
    """Start a new section at each main heading, so that a printed one stays with its text."""
    sections: list[list[Block]] = [[]]
    for block in shown(blocks):
        is_titled = isinstance(block, Table | Charts) and block.title
        if is_titled or (isinstance(block, Heading) and block.level == 2):
            sections.append([])
        sections[-1].append(block)
    return sections


def _kind(block: Block) -> str:
    return type(block).__name__


def _cell(cell: Any) -> Any:
    """A page may put its own markup, such as a link, into a cell."""
    return cell if isinstance(cell, Markup) else cell_text(cell)


def _figures(charts: Charts) -> list[str]:
    return [figure.update_layout(template="none").to_json() for figure in charts.draw()]


def _fit(grid: CaseGrid) -> list[CaseRow]:
    """Keep as many of the first cases as fit, and cut the longest texts to make room for them."""
    rows, sizes, room, least = [], [], _GRID_BYTES, 0
    for row in grid.rows():
        quotes = [*row.texts, *(quote for cell in row.cells for quote in cell.texts)]
        own = [_escaped_size(quote.text) for quote in quotes if quote.text]
        markup = _BYTES_AROUND_TEXT * len(own) + _BYTES_AROUND_CELL * (len(row.cells) + 2)
        least += sum(min(size, _FEWEST_BYTES_PER_TEXT) for size in own)
        if least > room - markup:
            break
        rows.append(row)
        sizes += own
        room -= markup
    limit = _longest_allowed(sizes, room)

    def cut(quotes: Sequence[Quote]) -> list[Quote]:
        return [quote._replace(text=_cut(quote.text, limit)) for quote in quotes if quote.text]

    return [
        row._replace(
            title=trim(row.title, _TITLE_BYTES),
            texts=cut(row.texts),
            cells=[cell._replace(texts=cut(cell.texts)) for cell in row.cells],
        )
        for row in rows
    ]


def _longest_allowed(sizes: list[int], room: int) -> int:
    """Find the longest that a text may be, if all shorter ones are to stay whole."""
    for place, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - place)):
            return share
        room -= size
    return _GRID_BYTES


def _escaped_size(text: str) -> int:
    return len(text.encode(errors="replace")) + 4 * len(_ESCAPED.findall(text))


def _cut(text: str, limit: int) -> str:
    if _escaped_size(text) <= limit:
        return text
    while (size := _escaped_size(text)) > limit:
        text = text[: len(text) * limit // size]
    return text.rstrip() + " … [cut to keep this file small]"
