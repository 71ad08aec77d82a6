"""One run: its progress while it works, then its report and what can be done with it."""

from datetime import timedelta
from functools import partial

import streamlit as st

from sip_bench.api import experiments, reports, runs
from sip_bench.api.reports import Report
from sip_bench.api.workspace import Workspace
from sip_bench.core.money import dollars
from sip_bench.core.records import Run, Status, now
from sip_bench.experiments.promotion import choose_baseline
from sip_bench.reports.charts import run_charts
from sip_bench.ui import figures, loading, once, typed, url, verdict
from sip_bench.ui.grid import show_grid
from sip_bench.ui.improve.causes import show_causes
from sip_bench.ui.improve.offers import offer_growth
from sip_bench.ui.notices import problems_shown
from sip_bench.ui.starting import offer_rejudging

_LONGEST_CALL = timedelta(minutes=15)


def show_run(ws: Workspace, run: Run) -> None:
    if run.status.active:
        watch(ws, [run.id])
        return
    if url.read("case"):
        show_grid(ws, [run])
        return
    revision, report = reports.revision(ws, run), loading.report(ws, run)
    verdict.show_verdict(ws, report)
    offer_growth(ws, report.comparison)
    if report.results.resumable:
        _offer_resuming(ws, run)
    verdict.show_key_figures(report)
    verdict.show_caveats(ws, report)
    if report.summary.mean is not None:
        figures.show_in_pairs(run_charts(report))
    if report.domain.about_scores:
        st.caption(report.domain.about_scores)
    show_causes(ws, run)
    st.subheader("Cases", anchor=False)
    show_grid(ws, [run])
    verdict.show_all_figures(report)
    _next_steps(ws, report)
    if run.status is not Status.COMPLETE and now() - (run.finished_at or now()) < _LONGEST_CALL:
        _follow_late_calls(ws, run.id, revision)


@st.fragment(run_every=0.5)
def watch(ws: Workspace, run_ids: list[str]) -> None:
    """Progress, but no score: a look at a half-done run invites stopping on a lucky streak."""
    with problems_shown():
        watched = [runs.find(ws, run_id) for run_id in run_ids]
        if not all(run.status.active for run in watched):
            st.rerun()
        for run in watched:
            counts = runs.counts(ws, run.id, active=True)
            with st.container(border=True):
                with st.container(horizontal=True, vertical_alignment="center"):
                    spent = dollars(runs.cost(ws, run.id))
                    st.text(f"{run.label}: {counts}. Cost so far: {spent}.", width="stretch")
                    cancel = partial(runs.cancel, ws, run)
                    once.button("Cancel", cancel, key=f"cancel {run.id}", icon=":material/stop:")
                st.progress(counts.ended / counts.total)
        st.caption("This goes on if you close the tab.")


@st.fragment(run_every=1)
def _follow_late_calls(ws: Workspace, run_id: str, shown: str) -> None:
    """Calls that were in flight when a run was stopped still arrive, and add to its cost."""
    with problems_shown():
        if reports.revision(ws, runs.find(ws, run_id)) != shown:
            st.rerun()


def _offer_resuming(ws: Workspace, run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cap = None
        if (offer := runs.cap_to_offer(ws, run)) is not None:
            cap = st.number_input(
                "Cap on cost (USD)",
                0.0,
                value=offer,
                format="%g",
                width=200,
                **typed.kept(f"cap {run.id} {offer}"),
            )
        resume = partial(_resume, ws, run, cap)
        once.button("Resume", resume, type="primary", icon=":material/resume:")


def _next_steps(ws: Workspace, report: Report) -> None:
    run, opened = report.run, url.bound("rejudge", default=False)
    with st.expander("Judge these answers again", url.read("rejudge", False), **opened) as box:
        if box.open:
            offer_rejudging(ws, run)
    with st.container(horizontal=True, vertical_alignment="center"):
        verdict.download_buttons(report)
        if report.is_baseline:
            st.badge("This is the suite's baseline", icon=":material/flag:", color="violet")
        elif not (report.results.incomplete or run.partial):
            choose = partial(choose_baseline, ws, run)
            once.button("Make this the baseline", choose, icon=":material/flag:")
        if report.comparison and run.baseline_id:
            both = url.view("compare", baseline=run.baseline_id, candidate=run.id)
            url.link("Compare case by case", both, ":material/balance:")
        url.link("Correct scores", url.view("review", run=run.id), ":material/edit:")
        url.link("This suite's runs", url.view("runs", suite=run.suite_id), ":material/list:")


def _resume(ws: Workspace, run: Run, cap: float | None) -> None:
    experiments.resume(ws, experiments.of_run(ws, run), cap)
