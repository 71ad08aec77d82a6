"""What differs between two texts, word by word."""

from sip_bench.core.document import Diff
from sip_bench.reports.writers.html import macro
from sip_bench.ui.document import show_blocks
from sip_bench.ui.markup import Html


def show_diff(before: str, after: str) -> None:
    """Long stretches that are the same are left out."""
    show_blocks(Diff("", before, after))


def marked(before: str, after: str) -> Html:
    return macro("marked")(before, after)
