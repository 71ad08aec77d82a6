"""Messages that may quote users and models. Streamlit's own alerts would read them as Markdown."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from sip_bench.core.errors import SipBenchError
from sip_bench.ui.controls import as_controls


def problem(message: str) -> None:
    _notice(":red[:material/error:]", message)


def warning(message: str) -> None:
    _notice(":orange[:material/warning:]", message)


def note(message: str) -> None:
    _notice(":blue[:material/info:]", message)


def success(message: str) -> None:
    _notice(":green[:material/check_circle:]", message)


@contextmanager
def problems_shown() -> Iterator[None]:
    """An error of ours ends the block and is shown in its place."""
    try:
        yield
    except SipBenchError as error:
        problem(str(error))


def _notice(icon: str, message: str) -> None:
    with st.container(border=True, horizontal=True, wrap=False):
        st.markdown(icon, width=20)
        st.text(as_controls(message), width="stretch")
