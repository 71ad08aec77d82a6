"""Showing how a file was read."""

import streamlit as st

from sip_bench.core.records import Json
from sip_bench.core.text import trim
from sip_bench.tables.preview import Preview
from sip_bench.ui.notices import warning

_CELL_BYTES = 500


def show_preview(preview: Preview, *, brief: bool = False) -> None:
    st.text("\n".join([preview.summary, *preview.omissions]))
    for note in preview.notes:
        warning(note)
    if preview.sample:
        with st.expander("The first rows, as they were understood", expanded=not brief):
            st.dataframe(compact(preview.sample), hide_index=True, placeholder="")


def compact(rows: list[Json]) -> dict[str, list[object]]:
    """Turn rows into columns, without those that are empty, and with long texts cut."""
    return {
        header: [
            trim(row[header], _CELL_BYTES) if isinstance(row[header], str) else row[header]
            for row in rows
        ]
        for header in rows[0]
        if any(row[header] is not None for row in rows)
    }
