"""For spreadsheets: one row for each trial."""

from collections.abc import Sequence

from sip_bench.core.document import Cell, Table
from sip_bench.core.records import GOAL, Trial
from sip_bench.reports import answers
from sip_bench.reports.report import Report


def trials(reports: Sequence[Report]) -> Table:
    """The rows of several runs begin with the run's label."""
    rows = [
        ({"run": report.run.label} if len(reports) > 1 else {}) | _row(report, trial)
        for report in reports
        for repeats in report.results.by_case.values()
        for trial in repeats
    ]
    header = list(dict.fromkeys(name for row in rows for name in row))
    return Table("Trials", header, [[row.get(name) for name in header] for row in rows])


def _row(report: Report, trial: Trial) -> dict[str, Cell]:
    results, case = report.results, report.results.cases[trial.case_id]
    row: dict[str, Cell] = {
        "case_id": case.id,
        "repeat": trial.repeat + 1,
        "category": case.category,
        "outcome": trial.outcome,
        "score": trial.points(results.scale),
    }
    if report.comparison:
        paired = report.comparison.pairs.get(case.id)
        row["baseline_score"] = report.comparison.baseline.scores.get(case.id)
        row["difference"] = round(paired[1] - paired[0], 12) if paired else None
    judged = trial.score
    row["judge_score"] = judged.value if judged else None
    row |= {name: judged.dimensions[name].score if judged else None for name in results.dimensions}
    others = {name: trial.scores.get(name) for name in results.roles if name != GOAL}
    row |= {f"score: {name}": score.value if score else None for name, score in others.items()}
    row |= report.domain.columns(case, trial.output)
    return row | {
        "cost_usd": trial.cost_usd,
        "latency_ms": trial.latency_ms and round(trial.latency_ms),
        "input": case.text,
        "truth": report.domain.truth_text(case),
        "output": report.domain.output_text(trial.output),
        "reasons": answers.reasons(trial),
        "extra": answers.extras(trial),
    }
