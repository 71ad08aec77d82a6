"""The top of every result: the answer, the next step, caveats, figures and downloads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from sip_bench.core.money import dollars
from sip_bench.reports import tables, wording
from sip_bench.reports.cells import number
from sip_bench.reports.formats import FORMATS
from sip_bench.reports.report import Report
from sip_bench.reports.run_document import run_document
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.decision import Verdict
from sip_bench.ui import document, markup, names, url
from sip_bench.ui.next_step import offer_next_step, part_of
from sip_bench.ui.notices import problems_shown, warning
from sip_bench.ui.verdict_picture import show_picture

_HEADINGS = {
    Verdict.DEPLOY: ":green[:material/check_circle: DEPLOY]",
    Verdict.REJECT: ":red[:material/cancel: REJECT]",
    Verdict.EQUIVALENT: ":violet[:material/drag_handle: EQUIVALENT]",
    Verdict.INCONCLUSIVE: ":yellow[:material/help: INCONCLUSIVE]",
    Verdict.INCOMPLETE: ":yellow[:material/pending: INCOMPLETE]",
    Verdict.BASELINE: ":violet[:material/flag: BASELINE]",
    None: ":gray[:material/remove: No verdict]",
}
_METHOD = (
    "Both runs answered the same cases, and each case's two scores give one difference. "
    "The dot is the mean difference, and the line is the range in which the true one very likely "
    "lies. The grey band is the margin: a difference too small to matter. The verdict follows the "
    "goal, unless a must, a guard or a harmed category blocks it. The other rows decide nothing."
)


def show_answer(report: Report) -> None:
    with st.container(border=True, gap="xsmall"):
        markup.show(markup.tag("div.lead", report.answer or ""))
        for line in report.findings:
            st.text(line)


def show_verdict(
    ws: Workspace, report: Report, lead: str | None = None, *, resumes: bool = True
) -> None:
    comparison = report.comparison
    if report.answer:
        show_answer(report)
    if report.of_yardstick:
        return
    with st.container(border=True, gap="xsmall"):
        st.subheader(_HEADINGS[report.verdict], anchor=False)
        markup.show(markup.tag("div.lead", names.reworded(ws, lead or wording.headline(report))))
        for line in [] if report.answer else wording.findings(report):
            st.text(line)
        if comparison and report.verdict is not Verdict.INCOMPLETE:
            stored = report.run.baseline_id or not comparison.baseline.scores_only
            show_picture(comparison, partial(part_of, comparison, "answers") if stored else None)
        with st.container(horizontal=True, vertical_alignment="center"), problems_shown():
            offer_next_step(ws, report, resumes=resumes)
    if error := wording.commonest_error(report.results):
        warning(error)


def show_key_figures(report: Report) -> None:
    results, counts = report.results, report.results.counts
    tiles = [
        ("Mean score", number(report.summary.mean), f"Out of {results.scale[1]:g}"),
        (
            "Trials scored",
            f"{counts.scored:,} of {counts.total:,}",
            f"{counts.failed:,} failed, {counts.unscored:,} unscored",
        ),
        ("Cost", dollars(results.cost_usd), "Paid for this run, judge included"),
    ]
    tiles[1:1] = report.section.tiles
    row = st.grid(len(tiles), min_column_width=170)
    for label, value, meaning in tiles:
        with row.container(border=True, gap=None, height="stretch"):
            st.metric(label, value.replace("$", r"\$"))
            st.caption(meaning)
    if counts.scored < counts.total:
        st.caption(
            "A failed trial is the variant's own fault, and counts as the lowest score. "
            "An unscored one is not its fault, and is left out."
        )


def show_caveats(ws: Workspace, report: Report) -> None:
    if caveats := wording.caveats(report):
        st.subheader("Before you act on it", anchor=False)
        st.text(names.reworded(ws, "\n".join(f"• {caveat}" for caveat in caveats)))


def download_buttons(report: Report) -> None:
    """Each file is written only when it is asked for."""
    document.download_buttons(f"benchmark-{report.run.id}", partial(run_document, report))
    download_json(f"benchmark-{report.run.id}", partial(FORMATS["json"].write, report))


def download_json(file_stem: str, write: Callable[[], str]) -> None:
    look: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:"}
    st.download_button("JSON", write, f"{file_stem}.json", "application/json", **look)


def show_all_figures(report: Report) -> None:
    opened = url.bound("figures", default=False)
    box = st.expander("The method, and all the figures", url.read("figures", False), **opened)
    if box.open:
        with box:
            if report.comparison:
                st.write(_METHOD)
            document.show_blocks(*tables.statistics(report), tables.about(report))
