"""HTML for what Streamlit's tables cannot show. Jinja escapes every plain string in it."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import streamlit as st
from markupsafe import Markup

from sip_bench.core.document import Badge, Cell, Tone
from sip_bench.core.durations import ago
from sip_bench.reports.writers.html import macro
from sip_bench.ui.url import View


def tag(name: str, *children: str | None, **attributes: str) -> Markup:
    """`"div.a.b"` has the classes a and b. An underscore in an attribute's name is a hyphen."""
    name, *classes = name.split(".")
    named = {key.replace("_", "-"): value for key, value in attributes.items()}
    return macro("tag")(name, named | {"class": " ".join(classes) or None}, children)


def link(text: str, to: View) -> Markup:
    """In a table, a click anywhere in its row follows it."""
    return tag("a", text, href=to.href)


def badge(text: str, tone: Tone = "plain") -> Markup:
    return macro("badge")(Badge(text, tone))


def marked(before: str, after: str) -> Markup:
    """Mark what differs between two texts, word by word."""
    return macro("marked")(before, after)


def when(time: datetime) -> Markup:
    return tag("span.figure", ago(time), title=f"{time:%Y-%m-%d %H:%M}")


def table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], kind: str = "list"
) -> Markup:
    return macro("table")(title, header, rows, kind)


def show(*parts: str | None) -> None:
    st.html(tag("div.sip", *parts))
