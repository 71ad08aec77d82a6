"""Quality against cost: which model to choose, the table, and the frontier."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sip_bench.api import models
from sip_bench.core.document import Cell, Lead
from sip_bench.core.records import Run
from sip_bench.reports import choice as wording
from sip_bench.reports.ranking import choice_charts
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, markup, url
from sip_bench.ui.document import download_buttons, show_blocks
from sip_bench.verdicts.choice import Choice


def show_choice(choice: Choice) -> DeltaGenerator:
    """Show the choice, and give its card, in which a next step can follow."""
    header, rows = _table(choice)
    with (card := st.container(border=True)):
        show_blocks(Lead(wording.sentence(choice)))
        markup.show(markup.table("Models", header, rows))
    show_blocks(choice_charts(choice))
    with st.expander("The method"):
        st.text(wording.method(choice))
    return card


def choose_among(ws: Workspace, among: Sequence[Run]) -> None:
    show_choice(loading.choice(ws, among))
    run_ids = [run.id for run in among]
    with st.container(horizontal=True):
        download_buttons(f"models-{run_ids[0]}", lambda: models.rank(ws, run_ids).document())


def show_figures(ws: Workspace, among: Sequence[Run]) -> None:
    """Beside a verdict no run is chosen, so that the page has one answer."""
    header, rows = _table(measured := loading.figures(ws, among))
    figures = [[name, *rest] for name, _, *rest in rows]
    markup.show(markup.table("Variants", ["Variant", *header[2:]], figures))
    show_blocks(choice_charts(measured))


def _table(choice: Choice) -> tuple[Sequence[str], list[list[Cell]]]:
    table = wording.table(choice)
    return table.header, [
        [markup.link(str(name), url.view("runs", run=each.results.run.id)), *rest]
        for each, (name, *rest) in zip(choice.contenders, table.rows, strict=True)
    ]
