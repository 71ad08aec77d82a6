"""The writer that draws a document on a page, and the buttons that download one."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from sip_bench.core.document import Block, Bullets, Charts, Document, Lead, Paragraph, shown
from sip_bench.reports.writers import WRITERS, html_fragment, write
from sip_bench.ui import markup
from sip_bench.ui.controls import as_controls


def show_blocks(*blocks: Block) -> None:
    """A grid of cases is left out: a page has its own, which reads the store a page at a time."""
    for are_charts, group in groupby(shown(blocks), lambda block: isinstance(block, Charts)):
        if not are_charts:
            markup.show(html_fragment(*map(_worded, group)))
            continue
        with st.grid(2, min_column_width=420):
            for chart in (c for each in group if isinstance(each, Charts) for c in each.draw()):
                show_chart(chart)


def show_chart(chart: go.Figure) -> None:
    title = chart.layout.title.text
    st.plotly_chart(chart, key=title, alt=title, config={"displayModeBar": False})


def _worded(block: Block) -> Block:
    match block:
        case Lead(text) | Paragraph(text):
            return block._replace(text=as_controls(text))
        case Bullets(items):
            return block._replace(items=list(map(as_controls, items)))
    return block


def download_button(
    label: str, file_name: str, content: Callable[[], str | bytes], **look: Any
) -> None:
    """The file is written only when the button is pressed."""
    look |= {"key": f"download {file_name}", "on_click": "ignore", "icon": ":material/download:"}
    st.download_button(label, content, file_name, "application/octet-stream", **look)


def download_buttons(
    file_stem: str,
    document: Callable[[], Document],
    as_json: Callable[[], Iterable[str]] | None = None,
) -> None:
    for name in ("html", "md", "csv"):
        content = partial(_content, document, name)
        download_button(WRITERS[name].title, f"{file_stem}.{name}", content, type="tertiary")
    if as_json:
        download_button("JSON", f"{file_stem}.json", lambda: "".join(as_json()), type="tertiary")


def _content(document: Callable[[], Document], name: str) -> bytes:
    return write(document(), name).encode(WRITERS[name].file_encoding)
