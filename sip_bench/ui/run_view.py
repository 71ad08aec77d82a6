"""One run: its progress while it works, then its report and what can be done with it."""

from functools import partial
from typing import Any

import streamlit as st

from sip_bench.api import jobs, suites
from sip_bench.core.document import Block, Charts
from sip_bench.core.records import Run
from sip_bench.experiments.promotion import choose_baseline
from sip_bench.reports.charts import run_charts
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, names, once, url, verdict
from sip_bench.ui.document import show_blocks
from sip_bench.ui.experiment.progress import follow_late_calls, watch_run
from sip_bench.ui.grid import show_grid
from sip_bench.ui.improve.causes import show_causes
from sip_bench.ui.rerunning import offer_rejudging


def show_run(ws: Workspace, run: Run) -> None:
    if run.status.active:
        watch_run(ws, run)
        return
    if url.read("case"):
        show_grid(ws, [run])
        return
    job = jobs.find(ws, run.job_id)
    report = loading.report(ws, run)
    verdict.show_verdict(ws, report)
    show_details(ws, report, Charts(partial(run_charts, report)))
    if not run.search_id:
        follow_late_calls(ws, job)


def show_details(ws: Workspace, report: Report, *findings: Block) -> None:
    """Show all that follows a run's answer. The findings are its charts, and what they mean."""
    run = report.run
    with st.container(horizontal=True):
        verdict.download_buttons(report)
    verdict.show_key_figures(report)
    verdict.show_caveats(ws, report)
    if report.summary.mean is not None:
        show_blocks(*findings)
    if not report.is_reference:
        show_causes(ws, run)
    st.subheader("Cases", anchor=False)
    if report.domain.about_scores:
        st.caption(report.domain.about_scores)
    show_grid(ws, [run])
    verdict.show_all_figures(report)
    with url.section("Judge these answers again", "rejudge") as box:
        if box.open:
            offer_rejudging(ws, run)
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer_links(ws, report)


def offer_as_baseline(ws: Workspace, run: Run, label: str, **look: Any) -> None:
    standing = suites.find(ws, run.suite_id).baseline_id
    now = f"The baseline is now {names.of_runs(ws).get(standing or '', 'none')}."
    choose = partial(choose_baseline, ws, run)
    once.button(label, choose, against=now, icon=":material/flag:", **look)


def _offer_links(ws: Workspace, report: Report) -> None:
    run = report.run
    if report.is_baseline:
        st.badge("This is the suite's baseline", icon=":material/flag:", color="violet")
    elif not (report.results.incomplete or run.partial):
        offer_as_baseline(ws, run, "Make this the baseline")
    if report.comparison and run.baseline_id:
        both = url.view("compare", baseline=run.baseline_id, candidate=run.id)
        url.link("Compare case by case", both, ":material/balance:")
    url.link("Label answers", url.view("review", run=run.id), ":material/edit:")
    url.link("This suite's runs", url.view("runs", suite=run.suite_id), ":material/list:")
