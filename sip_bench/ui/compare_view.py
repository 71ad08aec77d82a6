"""Choosing runs to compare, and the verdict on each."""

from collections.abc import Sequence

import streamlit as st

from sip_bench.api import reports, runs
from sip_bench.core.document import Heading
from sip_bench.core.records import Run
from sip_bench.reports.picture import rivals_picture, verdict_badge
from sip_bench.reports.report import Report
from sip_bench.reports.run_document import charts, what_changed
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, names, url, verdict
from sip_bench.ui.document import show_blocks
from sip_bench.ui.improve.causes import show_causes
from sip_bench.ui.markup import badge, tag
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
    by_id = {each.candidate.run.id: reports.comparing(each) for each in comparisons}
    shown = by_id[url.read("into", next(iter(by_id)), by_id)]
    show_candidates(ws, [*by_id.values()], shown)
    verdict.show_verdict(ws, shown)
    with st.container(horizontal=True):
        verdict.download_buttons(shown)
    show_differences(ws, shown)
    show_scores(ws, shown)
    verdict.show_all_figures(shown)


def show_candidates(ws: Workspace, every: Sequence[Report], shown: Report) -> None:
    """Draw each one's difference from the baseline, with a link to its verdict."""
    if len(every) < 2:
        return
    titles = names.of_runs(ws)

    def name(run: Run) -> str:
        link = markup.link(titles[run.id], url.here(into=run.id, cause=None))
        marks = {"shown": run.id == shown.run.id, "dropped": run.dropped}
        return tag("span", link, " ", *(badge(text) for text, so in marks.items() if so))

    st.subheader("Every candidate", anchor=False)
    st.caption("Click one to read its verdict.")
    if compared := [each.comparison for each in every if each.comparison]:
        show_blocks(rivals_picture(compared, [name(each.candidate.run) for each in compared]))
    for report in every:
        if not report.comparison:
            found = verdict_badge(report.verdict)
            markup.show(name(report.run), " ", badge(found.text, found.tone))


def show_differences(ws: Workspace, report: Report) -> None:
    verdict.show_caveats(ws, report)
    if report.comparison:
        show_blocks(Heading("What changed"), *what_changed(report.comparison))


def show_scores(ws: Workspace, report: Report) -> None:
    if comparison := report.comparison:
        if comparison.pairs:
            show_blocks(Heading("Scores"), *charts(report, ""))
        show_causes(ws, report.run, comparison.baseline.run)
