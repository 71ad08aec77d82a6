"""A run or a comparison as a document: a first page for anyone, then the figures and the cases."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from sip_bench.core.document import (
    Block,
    Bullets,
    Charts,
    Details,
    Diff,
    Document,
    Heading,
    Lead,
    Paragraph,
    Quote,
    Table,
)
from sip_bench.core.durations import wait
from sip_bench.core.money import dollars
from sip_bench.core.text import count
from sip_bench.reports import sheet, tables, traces, wording
from sip_bench.reports.case_grid import cases_section
from sip_bench.reports.cells import number
from sip_bench.reports.picture import picture, verdict_badge
from sip_bench.reports.report import Report
from sip_bench.stats.decision import Verdict
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.differences import prompt_title
from sip_bench.verdicts.summary import Summary

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def run_document(report: Report, *, with_cases: bool = True) -> Document:
    """Without its cases it fits a CI job's summary, however large the suite."""
    blocks = [
        *_first_page(report),
        *charts(report, "The scores"),
        all_figures(report, "All the figures"),
    ]
    if with_cases:
        blocks += cases_section([report])
    rows = partial(sheet.trials, [report])
    if report.answer:
        return Document(report.answer, blocks, sheet=rows)
    return Document(report.run.label, blocks, verdict_badge(report.verdict), rows)


def what_changed(comparison: Comparison) -> Iterator[Block]:
    """Give the settings that differ, and then each changed text with its changes marked."""
    old, new = comparison.baseline.run, comparison.candidate.run
    rows = [
        [change.what, change.before, change.after]
        for change in comparison.changes or []
        if change.before != change.after or not change.diff
    ]
    if old.commit != new.commit:
        rows.append(["Commit", old.commit or "none", new.commit or "none"])
    if comparison.changes is None:
        yield Paragraph("A file of scores does not say what was changed.")
    elif not comparison.changes:
        yield Paragraph("Nothing in their settings. A team's own code may have changed.")
    yield Table("", ["Setting", "Baseline", "Candidate"], rows)
    before, after = (
        {prompt_title(name): prompt.text for name, prompt in run.variant.prompts.items()}
        for run in (old, new)
    )
    for change in comparison.changes or []:
        if change.what in before | after:
            yield Diff(change.what, before.get(change.what, ""), after.get(change.what, ""))
        elif change.diff:
            yield Quote(change.diff, change.what)


def all_figures(report: Report, title: str) -> Details:
    return Details(title, [*tables.statistics(report), tables.about(report)])


def caveats(notes: list[str]) -> list[Block]:
    return [Heading("Before you act on it"), Bullets(notes)] if notes else []


def _first_page(report: Report) -> Iterator[Block]:
    comparison = report.comparison
    if not report.answer:
        yield Lead(wording.headline(report))
    yield from map(Paragraph, wording.findings(report))
    yield Paragraph(_what_was_tested(report))
    yield Paragraph(wording.commonest_error(report.results) or "")
    if comparison and report.verdict is not Verdict.INCOMPLETE:
        yield picture(comparison)
    if report.summary.mean is not None:
        yield _at_a_glance(report)
    yield from caveats(wording.caveats(report))
    if comparison:
        yield Heading("What changed")
        yield from what_changed(comparison)


def _what_was_tested(report: Report) -> str:
    results, comparison = report.results, report.comparison
    suite = "" if results.scores_only else f" of the suite {results.suite.name}"
    if comparison is None:
        return f"It ran on {count(len(results.scores), 'case')}{suite}. Trials: {results.counts}."
    changes = [round(after - before, 9) for before, after in comparison.pairs.values()]
    higher, lower = sum(change > 0 for change in changes), sum(change < 0 for change in changes)
    return (
        f"The candidate was compared with the baseline, {comparison.baseline.run.label}, on "
        f"{count(len(changes), 'case')}{suite}. It scored higher in {higher:,} and lower in "
        f"{lower:,}. Trials: {results.counts}."
    )


def _at_a_glance(report: Report) -> Table:
    sides = report.comparison.summaries if report.comparison else [report.summary]
    names = ["Baseline", "Candidate"] if report.comparison else ["This run"]
    ran = [report.comparison.baseline, report.results] if report.comparison else [report.results]
    top = report.results.scale[1]
    figures = [f"Average score, out of {top:g}", "Cases that pass", "Cost of 1,000 answers"]
    rows = zip([*figures, "Time for an answer"], *map(plain_figures, sides), strict=True)
    return Table("At a glance", ["", *names], [*rows, *traces.count_rows(ran)])


def plain_figures(summary: Summary) -> list[str | None]:
    """Give the mean score, the pass rate, the cost of 1,000 answers and the time for one."""
    cost, time = summary.cost_per_trial_usd, summary.latency_per_trial_ms
    return [
        number(summary.mean),
        number(summary.pass_rate, ".1%"),
        dollars(cost and 1000 * cost),
        None if time is None else wait(time),
    ]


def charts(report: Report, title: str) -> list[Charts]:
    """A run with no score has nothing to draw."""

    def draw() -> list["Figure"]:
        from sip_bench.reports.charts import comparison_charts, run_charts

        if report.comparison and report.comparison.pairs:
            own = report.domain.charts(report.results)
            return [*comparison_charts(report.comparison, report.domain), *own]
        return run_charts(report)

    return [] if report.summary.mean is None else [Charts(draw, title)]
