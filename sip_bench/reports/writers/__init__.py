"""The formats that any document can be written in."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from sip_bench.core.document import Block, Document, shown
from sip_bench.core.errors import InputError

if TYPE_CHECKING:
    from markupsafe import Markup


class Writer(NamedTuple):
    title: str
    module: str
    """Its module in this package, which is loaded only when it is used."""
    file_encoding: str = "utf-8"

    def pieces(self, document: Document) -> Iterable[str]:
        """Give the text in parts, so that a large document is never in memory whole."""
        yield from import_module(f"{__name__}.{self.module}").pieces(document)


WRITERS = {
    "html": Writer("HTML", "html"),
    "md": Writer("Markdown", "markdown"),
    # Excel reads a CSV as UTF-8 only if it starts with the byte order mark.
    "csv": Writer("CSV", "csv", "utf-8-sig"),
    "text": Writer("Text", "text"),
}


def write(document: Document, format_name: str = "text") -> str:
    if format_name not in WRITERS:
        raise InputError(f'There is no format "{format_name}". Choose from {", ".join(WRITERS)}.')
    return "".join(WRITERS[format_name].pieces(document))


def html_fragment(*blocks: Block) -> "Markup":
    """Write blocks for a page or a notebook, which brings its own styles."""
    from sip_bench.reports.writers.html import macro

    return macro("blocks")(shown(blocks))
