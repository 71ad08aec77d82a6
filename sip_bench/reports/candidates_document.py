"""Several candidates against one baseline as a document: one sentence, one table, then each."""

from collections.abc import Iterator, Sequence
from functools import partial

from sip_bench.core.document import (
    Badge,
    Block,
    Bullets,
    Cell,
    Document,
    Heading,
    Lead,
    Paragraph,
    Table,
)
from sip_bench.core.text import count
from sip_bench.reports import sheet, wording
from sip_bench.reports.case_grid import cases_section
from sip_bench.reports.picture import rivals_picture, signed, verdict_badge
from sip_bench.reports.report import Report
from sip_bench.reports.run_document import (
    all_figures,
    caveats,
    charts,
    plain_figures,
    what_changed,
)
from sip_bench.stats.decision import Verdict


def candidates_document(
    title: str,
    reports: Sequence[Report],
    *,
    status: Badge | None = None,
    lead: str = "",
    with_cases: bool = True,
) -> Document:
    """Give the best candidate first: the charts are its own, and `lead` is taken to be about it."""
    each = [wording.caveats(report) for report in reports]
    first_page = [note for note in each[0] if lead or all(note in others for others in each)]
    decided = [report for report in reports if report.verdict is not Verdict.INCOMPLETE]
    comparisons = [report.comparison for report in decided if report.comparison]
    blocks: list[Block] = [Lead(lead)]
    if lead:
        blocks += map(Paragraph, wording.findings(reports[0]))
    if comparisons:
        blocks.append(rivals_picture(comparisons, [c.candidate.run.label for c in comparisons]))
    blocks.append(candidates_table(reports)._replace(title="At a glance"))
    blocks += caveats(first_page)
    blocks += charts(reports[0], f"The scores of {reports[0].run.label}")
    for report, own in zip(reports, each, strict=True):
        blocks += _candidate(report, [note for note in own if note not in first_page])
    if with_cases:
        blocks += cases_section(reports)
    return Document(title, blocks, status, partial(sheet.trials, reports))


def candidates_table(reports: Sequence[Report]) -> Table:
    """A candidate's figures are of the cases that it shares with the baseline."""
    rows: list[list[Cell]] = []
    if first := next((report.comparison for report in reports if report.comparison), None):
        figures = plain_figures(first.summaries[0])
        rows.append([first.baseline.run.label, Badge("baseline"), None, *figures])
    for report in reports:
        summary = report.comparison.summaries[1] if report.comparison else report.summary
        verdict = verdict_badge(report.verdict)
        if report.run.dropped:
            cases = count(len(report.results.scores), "case")
            verdict = Badge(f"{verdict}, dropped after {cases}", verdict.tone)
        rows.append([report.run.label, verdict, _difference(report), *plain_figures(summary)])
    header = ["Variant", "Verdict", "Difference", "Score", "Pass rate", "Per 1,000", "Wait"]
    return Table("", header, rows)


def _difference(report: Report) -> str | None:
    decision = report.comparison.decision if report.comparison else None
    if decision is None or decision.delta is None or report.verdict is Verdict.INCOMPLETE:
        return None
    return signed(decision, decision.delta)


def _candidate(report: Report, notes: list[str]) -> Iterator[Block]:
    yield Heading(f"{verdict_badge(report.verdict)}: {report.run.label}")
    yield Paragraph(wording.headline(report))
    yield from map(Paragraph, wording.findings(report))
    yield Paragraph(wording.commonest_error(report.results) or "")
    yield Bullets(notes)
    if report.comparison:
        yield from what_changed(report.comparison)
    yield all_figures(report, f"All the figures of {report.run.label}")
