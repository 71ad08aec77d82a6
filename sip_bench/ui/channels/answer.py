"""A quick test's result: the answer, its pictures and its misses, then the figures behind it."""

from functools import partial

from sip_bench.core.document import Charts, Paragraph
from sip_bench.core.records import Run
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, url, verdict
from sip_bench.ui.channels.rating import show_rating_form
from sip_bench.ui.run_view import show_details, show_run

_PARTS = {"test": "How it did", "ideas": "Rate new ideas"}
_ABOUT_CHARTS = (
    "A video's percentile is the share of the channel's videos that it beat. Only hits and "
    "flops are tested, so a good predictor's calibration is steeper than the dotted line."
)


def show_result(ws: Workspace, run: Run) -> None:
    report = None if run.status.active else loading.report(ws, run)
    if report is None or not report.answer or url.read("case"):
        show_run(ws, run)
        return
    verdict.show_answer(report)
    if url.pick("Part", "part", _PARTS, "test") == "ideas":
        show_rating_form(ws, report)
        return
    charts = Charts(partial(report.domain.charts, report.results))
    misses = [table for table in report.section.tables if table.title == "Worst misses"]
    show_details(ws, report, charts, Paragraph(_ABOUT_CHARTS), *misses)
