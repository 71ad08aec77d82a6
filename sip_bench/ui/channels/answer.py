"""A quick test's result: the answer, its pictures and its misses, then the figures behind it."""

import streamlit as st

from sip_bench.core.records import Run
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import figures, loading, url, verdict
from sip_bench.ui.channels.rating import show_rating_form
from sip_bench.ui.grid import show_grid
from sip_bench.ui.run_view import show_run


def show_result(ws: Workspace, run: Run) -> None:
    report = None if run.status.active else loading.report(ws, run)
    if report is None or not report.answer or url.read("case"):
        show_run(ws, run)
        return
    verdict.show_answer(report)
    parts = {"test": "How it did", "ideas": "Rate new ideas"}
    part = st.segmented_control(
        "Part",
        list(parts),
        format_func=parts.__getitem__,
        required=True,
        label_visibility="collapsed",
        **url.bound("part", "test", parts),
    )
    if part == "ideas":
        show_rating_form(ws, report)
    else:
        _show_test(ws, report)


def _show_test(ws: Workspace, report: Report) -> None:
    verdict.show_key_figures(report)
    figures.show_in_pairs(report.domain.charts(report.results))
    st.caption(
        "A video's percentile is the share of the channel's videos that it beat. Only hits and "
        "flops are tested, so a good predictor's calibration is steeper than the dotted line."
    )
    _show_misses(report)
    verdict.show_caveats(ws, report)
    with st.container(horizontal=True, vertical_alignment="center"):
        verdict.download_buttons(report)
        url.link(
            "Resume, judge again or compare",
            url.view("runs", run=report.run.id),
            ":material/play_circle:",
        )
    st.subheader("Cases", anchor=False)
    st.caption(report.domain.about_scores)
    show_grid(ws, [report.run])
    verdict.show_all_figures(report)


def _show_misses(report: Report) -> None:
    st.subheader("Worst misses", anchor=False)
    if not (misses := report.section.fields["worst_misses"]):
        st.caption("None: every hit was predicted above 50, and every flop below.")
    for miss in misses:
        with st.container(border=True, gap=None):
            st.text(miss["title"])
            predicted, real = miss["predicted_percentile"], miss["real_percentile"]
            st.caption(f"Predicted percentile {predicted:.0f}; its real one is {real:.0f}.")
            st.text("\n".join(f"• {reason}" for reason in miss["reasons"]))
