"""Telling the replies that no check could read apart from those that were wrong."""

from sip_bench.reports.report import Report
from sip_bench.verdicts.results import Results


def count(results: Results) -> int:
    """How many replies failed the goal's check because no answer could be read from them."""
    checked = (case.truth.get("checks") for case in results.cases.values())
    if results.run.judge.model and not any(checked):
        return 0
    return sum(bool(t.score and t.score.unreadable and not t.correction) for t in results.trials)


def notes(report: Report) -> list[str]:
    results, comparison = report.results, report.comparison
    if not (count(results) or (comparison and count(comparison.baseline))):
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
    wrong = max(0, below - count(results))
    return f"{wrong:,} wrong, and {count(results):,} with no answer that could be read"
