"""Choosing runs to compare, and the verdict on each."""

import streamlit as st

from sip_bench.api import reports, runs
from sip_bench.core.records import Run
from sip_bench.reports.charts import comparison_charts
from sip_bench.reports.run_document import what_changed
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import figures, names, url, verdict
from sip_bench.ui.document import show_blocks
from sip_bench.ui.improve.causes import show_causes
from sip_bench.ui.verdict_picture import show_rivals
from sip_bench.verdicts.comparison import Comparison

_OF_OTHER_RUNS = dict.fromkeys(["into", "case", "page", "cause"])


def choose_runs(ws: Workspace, every: list[Run]) -> tuple[Run | None, list[Run]]:
    """The runs that the URL names. Nothing is chosen unasked, so a link always shows the same."""
    baseline = runs.find(ws, reference) if (reference := url.read("baseline")) else None
    named = (runs.find(ws, each) for each in url.read("candidate", []))
    chosen = {run.id: run for run in named if baseline and run.id != baseline.id}

    suite_id = baseline and baseline.suite_id
    of_suites, titles = names.of_suites(ws), names.of_runs(ws)
    for run in every:
        if run.suite_id != suite_id:  # It goes to the end of the list, with its suite's name.
            titles[run.id] = f"{titles.pop(run.id)} · {of_suites[run.suite_id]}"
    st.session_state.update(baseline=baseline and baseline.id, candidate=list(chosen))

    def follow() -> None:
        sides = {key: st.session_state[key] for key in ("baseline", "candidate")}
        url.change(**_OF_OTHER_RUNS, **sides)

    left, right = st.columns([1, 2])
    title = titles.__getitem__
    left.selectbox("Baseline", titles, None, title, key="baseline", on_change=follow)
    right.multiselect(
        "Candidates",
        [run_id for run_id in titles if baseline and run_id != baseline.id],
        format_func=title,
        key="candidate",
        on_change=follow,
        disabled=baseline is None,
        select_all=False,
        wrap=True,
    )
    return baseline, list(chosen.values())


def show_verdicts(ws: Workspace, comparisons: list[Comparison]) -> None:
    by_id = {comparison.candidate.run.id: comparison for comparison in comparisons}
    shown, titles = comparisons[0], names.of_runs(ws)
    if len(comparisons) > 1:
        show_rivals(comparisons, [titles[run_id] for run_id in by_id])
        into = url.bound("into", next(iter(by_id)), by_id)
        title = titles.__getitem__
        shown = by_id[st.selectbox("Look into", by_id, format_func=title, width=360, **into)]
    report = reports.comparing(shown)
    verdict.show_verdict(ws, report)
    verdict.show_caveats(ws, report)
    show_differences(shown)
    show_scores(ws, shown)
    verdict.show_all_figures(report)
    with st.container(horizontal=True):
        verdict.download_buttons(report)


def show_differences(comparison: Comparison) -> None:
    st.subheader("What changed", anchor=False)
    show_blocks(*what_changed(comparison))


def show_scores(ws: Workspace, comparison: Comparison) -> None:
    if comparison.pairs:
        st.subheader("Scores", anchor=False)
        figures.show_in_pairs(comparison_charts(comparison, ws.domain(comparison.candidate.run)))
    show_causes(ws, comparison.candidate.run, comparison.baseline.run)
