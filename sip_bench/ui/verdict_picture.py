"""The verdict's picture on a page, where a category links to its answers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sip_bench.reports.picture import picture, rivals_picture
from sip_bench.ui import markup, url
from sip_bench.ui.document import show_blocks
from sip_bench.verdicts.comparison import Comparison


def show_picture(comparison: Comparison, grid: Callable[..., url.View] | None = None) -> None:
    """`grid` gives the view of the answers, with filters."""
    drawn = picture(comparison)
    rows = [
        replace(row, name=markup.link(row.name, grid(category=row.name)))
        if grid and row.is_category
        else row
        for row in drawn.rows
    ]
    show_blocks(drawn._replace(rows=rows))


def show_rivals(comparisons: Sequence[Comparison], titles: Sequence[str]) -> None:
    show_blocks(rivals_picture(comparisons, titles))
