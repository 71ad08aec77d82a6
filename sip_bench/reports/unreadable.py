"""Telling the replies that no check could read apart from those that were wrong."""

from sip_bench.reports.report import Report
from sip_bench.verdicts.results import Results


def notes(report: Report) -> list[str]:
    results, comparison = report.results, report.comparison
    if not (results.unreadable or (comparison and comparison.baseline.unreadable)):
        return []
    note = f"Replies that did not pass: {_tally(results)}"
    if comparison:
        note += f" (the baseline: {_tally(comparison.baseline)})"
    advice = 'Ask in the prompt for the result last, as "Answer: …"'
    if results.run.judge.extractor is None:
        advice += ", or set JUDGE_MODEL to have a model read them"
    if any(metric.guards_field for metric in results.run.metrics):
        advice = "Ask in the prompt for one JSON object"
    return [f"{note}. {advice}."]


def _tally(results: Results) -> str:
    points = (trial.points(results.scale) for trial in results.trials if trial.score)
    below = sum(value is not None and value < results.run.pass_score for value in points)
    wrong = max(0, below - results.unreadable)
    return f"{wrong:,} wrong, and {results.unreadable:,} with no answer that could be read"
