"""What differs between two texts, word by word."""

from sip_bench.core.document import Diff
from sip_bench.ui.document import show_blocks


def show_diff(before: str, after: str) -> None:
    """Long stretches that are the same are left out."""
    show_blocks(Diff("", before, after))
