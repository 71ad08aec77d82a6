"""Offering to run a winner and its baseline afresh."""

import streamlit as st

from sip_bench.api import experiments
from sip_bench.api.reports import Report
from sip_bench.api.workspace import Workspace
from sip_bench.core.text import count
from sip_bench.experiments.confirming import plan_confirmation
from sip_bench.ui import once, typed, url
from sip_bench.ui.notices import problems_shown, warning


def offer_confirming(ws: Workspace, report: Report) -> None:
    """A button that opens to the price. Nothing is planned until it is opened."""
    run = report.run
    if (
        report.comparison is None
        or run.confirms
        or run.baseline_id != report.comparison.baseline.run.id
    ):
        return
    box = st.popover(
        "Confirm", icon=":material/verified:", key=f"confirming {run.id}", on_change="rerun"
    )
    if not box.open:
        return
    with box, problems_shown():
        cap = st.number_input(
            "Cap on cost (USD)",
            0.0,
            value=None,
            placeholder="None",
            format="%g",
            **typed.kept(f"confirming cap {run.id}"),
        )
        both = plan_confirmation(ws, run, cap, named_code_only=True)
        unseen = both.runs[-1].run.unseen
        cases = count(len(both.runs[-1].case_ids), "held-out case" if unseen else "case")
        limit = " The suite holds none out, so this rules out luck but not tuning." * (not unseen)
        st.text(f"Both variants run afresh on {cases}.{limit} {both.estimate}", width=420)
        for message in both.warnings:
            warning(message)
        once.button(
            "Run both",
            lambda: url.view(
                "runs", run=experiments.runs_of(ws, experiments.start(ws, both))[-1].id
            ),
            key=f"confirm {run.id}",
            type="primary",
        )
