"""A place for each answer, wide enough to read however many there are."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

_WIDTHS = {1: 700, 2: 400, 4: 400}
_NARROWEST = 260


def cards(number: int) -> list[DeltaGenerator]:
    """Columns would shrink to fit the window. These keep their width, and wrap."""
    row = st.container(horizontal=True)
    width = _WIDTHS.get(number, _NARROWEST)
    return [
        row.container(border=True, width=width, height="stretch", gap="xsmall")
        for _ in range(number)
    ]
