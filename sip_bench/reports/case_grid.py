"""Every case of a report, with what each run made of it. Keys and personal data are masked."""

import math
from collections.abc import Iterator, Sequence

from sip_bench.core.document import (
    DASH,
    Badge,
    Block,
    CaseCell,
    CaseGrid,
    CaseRow,
    Heading,
    Paragraph,
    Quote,
)
from sip_bench.core.records import Outcome, Trial
from sip_bench.privacy.masking import masked
from sip_bench.reports import answers, traces
from sip_bench.reports.cells import number
from sip_bench.reports.report import Report

_ABOUT = "The worst come first. Keys and personal data are masked here, but not in JSON or CSV."


def cases_section(reports: Sequence[Report]) -> list[Block]:
    return [Heading("Cases"), Paragraph(_ABOUT), _grid(reports)]


def _grid(reports: Sequence[Report]) -> CaseGrid:
    """A baseline that all the reports share gets a column too."""
    columns = list(reports)
    names = [report.run.label for report in reports]
    comparisons = [report.comparison for report in reports if report.comparison]
    baselines = {each.baseline.run.id for each in comparisons}
    if len(baselines) == 1 and not baselines & {report.run.id for report in reports}:
        columns.insert(0, Report(reports[0].domain, comparisons[0].baseline))
        names.insert(0, f"Baseline: {columns[0].run.label}")
    case_ids = worst_cases(reports)
    return CaseGrid(
        names, len(case_ids), lambda: (_row(columns, reports, case) for case in case_ids)
    )


def worst_cases(reports: Sequence[Report]) -> list[str]:
    """List those that break a must, then the rest by their greatest loss, then by their score."""

    def badness(case_id: str) -> tuple[bool, float, float]:
        scores = (report.results.scores.get(case_id) for report in reports)
        return (
            not any(_broken_musts(report, case_id) for report in reports),
            min(_change(report, case_id) for report in reports),
            min(math.inf if score is None else score for score in scores),
        )

    return sorted({case: None for report in reports for case in report.results.scores}, key=badness)


def _row(columns: Sequence[Report], reports: Sequence[Report], case_id: str) -> CaseRow:
    having = [report for report in reports if case_id in report.results.scores]
    domain, case = having[0].domain, having[0].results.cases[case_id]
    title, text = domain.case_title(case), masked(case.text)
    return CaseRow(
        id=case_id,
        title=text if title == case.text else masked(title),
        category=case.category,
        marks=list(dict.fromkeys(mark for report in having for mark in _marks(report, case_id))),
        texts=[Quote(text, "Input"), Quote(masked(domain.truth_text(case)), "Truth")],
        cells=[_cell(report, case_id) for report in columns],
    )


def _change(report: Report, case_id: str) -> float:
    before, after = report.comparison.pairs.get(case_id, (0, 0)) if report.comparison else (0, 0)
    return round(after - before, 9)


def _broken_musts(report: Report, case_id: str) -> list[str]:
    return report.comparison.broken_musts.get(case_id, []) if report.comparison else []


def _troubles(report: Report, case_id: str) -> list[Outcome]:
    outcomes = {trial.outcome for trial in report.results.by_case[case_id]}
    return [each for each in (Outcome.FAILED, Outcome.UNSCORED) if each in outcomes]


def _marks(report: Report, case_id: str) -> list[str]:
    score, change = report.results.scores[case_id], _change(report, case_id)
    tests = {
        "Breaks a must": _broken_musts(report, case_id),
        "Worse": change < 0,
        "Better": change > 0,
        "Under the pass mark": score is not None and score < report.run.pass_score,
        "Failed or unscored": _troubles(report, case_id),
    }
    return [mark for mark, holds in tests.items() if holds]


def _cell(report: Report, case_id: str) -> CaseCell:
    if case_id not in report.results.by_case:
        return CaseCell(DASH, [Badge("not run")], [])
    findings = [Badge(f"breaks {must}", "bad") for must in _broken_musts(report, case_id)]
    if change := _change(report, case_id):
        word = "better" if change > 0 else "worse"
        findings.insert(0, Badge(f"{word} by {abs(change):.3g}", "good" if change > 0 else "bad"))
    findings += [Badge(trouble, "unsure") for trouble in _troubles(report, case_id)]
    return CaseCell(number(report.results.scores[case_id]), findings, [*_texts(report, case_id)])


def _parting(report: Report, trial: Trial) -> int | None:
    theirs = report.comparison.baseline.by_case.get(trial.case_id) if report.comparison else None
    before = traces.partner(theirs or [], trial)
    return traces.parting(before, trial) if before else None


def _texts(report: Report, case_id: str) -> Iterator[Quote]:
    for trial in report.results.by_case[case_id]:
        repeat = f" (repeat {trial.repeat + 1})" if report.run.repeats > 1 else ""
        texts = {
            "Answer": report.domain.output_text(trial.output),
            "Conversation": answers.conversation(report.whole(trial)),
            "Steps": traces.trace_text(trial, _parting(report, trial)),
            "Also reported": answers.extras(trial),
            "Judged": answers.reasons(trial),
        }
        yield from (Quote(masked(text), label + repeat) for label, text in texts.items() if text)
