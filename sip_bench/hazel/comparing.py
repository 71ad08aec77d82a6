"""The per-case comparison. Nothing is rounded: as in HazelJS, floating point decides the edges."""

import math
from collections.abc import Iterable, Mapping

from sip_bench.core.errors import InputError
from sip_bench.hazel.shapes import BenchmarkComparison, BenchmarkRun, ScoreChange, check_run

THRESHOLD = 0.05


def compare_benchmark_runs(
    baseline: BenchmarkRun, candidate: BenchmarkRun, threshold: float = THRESHOLD
) -> BenchmarkComparison:
    """The change in each stored average, and the cases that moved by the threshold or more."""
    check_run(baseline, "baseline")
    check_run(candidate, "candidate")
    regressions, improvements = _changes(
        {case["id"]: case["score"] for case in baseline["cases"]},
        ((case["id"], case["score"]) for case in candidate["cases"]),
        threshold,
    )
    return {
        "baseline": baseline,
        "candidate": candidate,
        "scoreDelta": candidate["averageScore"] - baseline["averageScore"],
        "durationDeltaMs": candidate["averageDurationMs"] - baseline["averageDurationMs"],
        "passRateDelta": candidate["passRate"] - baseline["passRate"],
        "regressions": regressions,
        "improvements": improvements,
    }


def changes(
    baseline: Mapping[str, float | None], candidate: Mapping[str, float | None], threshold: float
) -> tuple[list[ScoreChange], list[ScoreChange]]:
    """Regressions and improvements, in the candidate's order. The threshold is in points."""
    return _changes(baseline, candidate.items(), threshold)


def _changes(
    baseline: Mapping[str, float | None],
    candidate: Iterable[tuple[str, float | None]],
    threshold: float,
) -> tuple[list[ScoreChange], list[ScoreChange]]:
    if math.isnan(threshold):
        raise InputError("The threshold must be a number, such as 0.05.")
    regressions: list[ScoreChange] = []
    improvements: list[ScoreChange] = []
    for case, after in candidate:
        if after is None or (before := baseline.get(case)) is None:
            continue
        change = ScoreChange(id=case, baselineScore=before, candidateScore=after)
        if after - before <= -threshold:
            regressions.append(change)
        elif after - before >= threshold:
            improvements.append(change)
    return regressions, improvements
