"""The top of every result: the answer, the next step, caveats, figures and downloads."""

from dataclasses import replace
from functools import partial

import streamlit as st

from sip_bench.core.document import Paragraph
from sip_bench.core.money import dollars
from sip_bench.reports import tables, wording
from sip_bench.reports.cells import number
from sip_bench.reports.formats import FORMATS
from sip_bench.reports.picture import picture
from sip_bench.reports.report import Report
from sip_bench.reports.run_document import caveats, run_document
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.decision import Verdict
from sip_bench.ui import document, markup, names, url
from sip_bench.ui.next_step import has_stored_baseline, offer_next_step, part_of
from sip_bench.ui.notices import problems_shown, warning
from sip_bench.verdicts.comparison import Comparison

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


def show_verdict(ws: Workspace, report: Report, lead: str | None = None) -> None:
    comparison = report.comparison
    if report.answer:
        show_answer(report)
    if report.is_reference:
        return
    with st.container(border=True, gap="xsmall"):
        st.subheader(_HEADINGS[report.verdict], anchor=False)
        markup.show(markup.tag("div.lead", names.reworded(ws, lead or wording.headline(report))))
        for line in [] if report.answer else wording.findings(report):
            st.text(line)
        if comparison and report.verdict is not Verdict.INCOMPLETE:
            _show_picture(ws, comparison)
        with st.container(horizontal=True, vertical_alignment="center"), problems_shown():
            offer_next_step(ws, report)
    if error := wording.commonest_error(report.results):
        warning(error)


def _show_picture(ws: Workspace, comparison: Comparison) -> None:
    """A category links to its answers."""
    drawn, is_stored = picture(comparison), has_stored_baseline(ws, comparison)
    rows = [
        replace(row, name=markup.link(row.name, part_of(comparison, "answers", category=row.name)))
        if is_stored and row.is_category
        else row
        for row in drawn.rows
    ]
    document.show_blocks(drawn._replace(rows=rows))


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
    document.show_blocks(*caveats([names.reworded(ws, each) for each in wording.caveats(report)]))


def download_buttons(report: Report) -> None:
    as_json = partial(FORMATS["json"].pieces, report)
    document.download_buttons(f"benchmark-{report.run.id}", partial(run_document, report), as_json)


def show_all_figures(report: Report) -> None:
    with url.section("The method, and all the figures", "figures") as box:
        if box.open:
            method = Paragraph(_METHOD if report.comparison else "")
            document.show_blocks(method, *tables.statistics(report), tables.about(report))
