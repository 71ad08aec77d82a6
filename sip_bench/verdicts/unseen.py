"""That an agent made no forbidden call can be said only if its calls of tools were seen."""

from sip_bench.core.records import Check, CheckJudge, Metric
from sip_bench.core.records.targets import BuiltIn
from sip_bench.core.records.transcripts import UNWATCHED, shows_calls
from sip_bench.verdicts.results import Results


def blind_metrics(results: Results) -> dict[str, Metric]:
    """Give, by name, the metrics that may have passed only because a call went unseen."""
    found = {
        metric.name: metric
        for metric in results.run.metrics
        if isinstance(metric.judge, CheckJudge) and _passes_on_nothing(metric.judge.check)
    }
    return found if found and _may_be_unseen(results) else {}


def has_blind_cases(results: Results) -> bool:
    """Say whether the same holds for a check of some case's own."""
    if not _is_own_agent(results):
        return False
    checks = (check for case in results.cases.values() for check in case.checks)
    return any(map(_passes_on_nothing, checks)) and _may_be_unseen(results)


def blind_spots(results: Results) -> list[str]:
    """Name the programs and libraries of a recorded agent that could not be watched."""
    marks = (trial.extra.get(UNWATCHED) for trial in results.trials)
    return sorted({str(name) for mark in marks if isinstance(mark, list) for name in mark})


def _is_own_agent(results: Results) -> bool:
    return not (isinstance(results.run.variant.spec, BuiltIn) or results.scores_only)


def _may_be_unseen(results: Results) -> bool:
    if not _is_own_agent(results):
        return False
    if results.run.variant.record:
        return any(UNWATCHED in trial.extra for trial in results.trials)
    return not any(map(shows_calls, results.trials))


def _passes_on_nothing(check: Check) -> bool:
    return check.name == "arguments" or (check.name == "called" and check.negated)
