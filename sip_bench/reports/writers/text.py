"""A document as plain text, for a terminal. Pictures, details and cases are left out."""

from collections.abc import Iterator
from textwrap import indent

from sip_bench.core.document import (
    Block,
    Bullets,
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
from sip_bench.core.text import one_line, printable
from sip_bench.prompts.templates import diff


def pieces(document: Document) -> Iterator[str]:
    parts = [document.full_title, *map(_block, shown(document.blocks))]
    text = "\n".join(filter(None, parts))
    yield printable(text).strip("\n")


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"\n{one_line(text)}"
        case Lead(text) | Paragraph(text):
            return text
        case Bullets(items, label):
            return _labelled(label, "\n".join(f"- {item}" for item in items))
        case Quote(text, label):
            return _labelled(label, indent(text, "    "))
        case Diff(title, before, after):
            return f"\n{title}:\n{diff(before, after)}"
        case Table():
            return "\n" + _labelled(block.title, _aligned(block)) + "\n"
    return ""


def _labelled(label: str, text: str) -> str:
    return f"{label}:\n{text}" if label else text


def _aligned(table: Table) -> str:
    rows = [[one_line(cell_text(cell)) for cell in row] for row in [table.header, *table.rows]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
