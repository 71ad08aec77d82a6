"""For a pull request: the verdict, the scorecard and the worst cases, in at most 30 lines."""

from sip_bench.core.document import Block, Bullets, Document, Heading, Paragraph, Table
from sip_bench.core.text import count, one_line, trim
from sip_bench.privacy.masking import masked
from sip_bench.reports import people, scorecard, wording, writers
from sip_bench.reports.case_grid import worst_cases
from sip_bench.reports.cells import number
from sip_bench.reports.report import Report

MARK = "<!-- sip-bench -->"
"""A workflow finds its earlier comment by this mark."""
_MOST_ROWS, _MOST_CASES, _MOST_CAUTIONS = 9, 5, 4


def write(report: Report) -> str:
    table = scorecard.table(report.comparison) if report.comparison else Table("", [], [])
    title = f"{report.verdict or 'Report'}: {report.run.label}"
    return write_several(report, title, wording.headline(report), table)


def write_several(report: Report, title: str, answer: str, table: Table) -> str:
    """The cautions and the worst cases are those of `report`, the best of the runs in the table."""
    blocks: list[Block] = [Heading(trim(title, 200), 3), Paragraph(trim(answer, 2000))]
    blocks.append(Table("", table.header, table.rows[:_MOST_ROWS]))
    worst = [case for case in worst_cases([report]) if report.results.scores[case] is not None]
    notes = []
    if (more := len(table.rows) - _MOST_ROWS) > 0:
        notes.append(f"The full report has {count(more, 'more row')}.")
    if comparison := report.comparison:
        notes.append(" ".join(people.beside_the_verdict(report.results, comparison)))
        notes += [*wording.uncompared(comparison), *wording.cautions(comparison).values()]
        fallen = {case for case, (before, after) in comparison.pairs.items() if after < before}
        worst = [case for case in worst if case in fallen or case in comparison.broken_musts]
    rows = [_row(report, case) for case in worst[:_MOST_CASES]]
    blocks.append(Table("", ["Worst cases", "Input", "Baseline", "Candidate"], rows))
    notes[_MOST_CAUTIONS - 1 :] = [" ".join(notes[_MOST_CAUTIONS - 1 :])]
    blocks.append(Bullets([trim(note, 1500) for note in notes if note]))
    return f"{MARK}\n{writers.write(Document('', blocks), 'md')}"


def _row(report: Report, case: str) -> list[str]:
    comparison = report.comparison
    broken = comparison.broken_musts.get(case) if comparison else None
    return [
        case,
        trim(one_line(masked(report.domain.case_title(report.results.cases[case]))), 80),
        number(comparison.baseline.scores.get(case) if comparison else None),
        number(report.results.scores[case]) + (f", breaks {', '.join(broken)}" if broken else ""),
    ]
