"""Quality against cost: which model to choose, the table, and the frontier."""

from collections.abc import Sequence

import streamlit as st

from sip_bench.api import models
from sip_bench.api.workspace import Workspace
from sip_bench.core.document import Lead
from sip_bench.core.records import Run
from sip_bench.reports import choice as wording
from sip_bench.reports.choice_document import choice_charts, standings
from sip_bench.ui import loading, markup, url
from sip_bench.ui.document import download_buttons, show_blocks


def show_choice(
    ws: Workspace, among: Sequence[Run], *, decides: bool = True, downloads: bool = True
) -> None:
    """Where a verdict decides instead, only the figures are shown, so that there is one answer."""
    choice = loading.choice(ws, among)
    table = standings(choice)
    rows = [
        [markup.link(str(name), url.view("runs", run=each.results.run.id)), *rest]
        for each, (name, *rest) in zip(choice.contenders, table.rows, strict=True)
    ]
    if not decides:
        figures = [[name, *rest] for name, _, *rest in rows]
        markup.show(markup.table("Variants", ["Variant", *table.header[2:]], figures))
        show_blocks(choice_charts(choice))
        return
    with st.container(border=True):
        show_blocks(Lead(wording.sentence(choice)))
        markup.show(markup.table("Models", table.header, rows))
    show_blocks(choice_charts(choice))
    with st.expander("The method"):
        st.text(wording.method(choice))
    if not downloads:
        return
    run_ids = [run.id for run in among]
    with st.container(horizontal=True):
        download_buttons(f"models-{run_ids[0]}", lambda: models.rank(ws, run_ids).document())
