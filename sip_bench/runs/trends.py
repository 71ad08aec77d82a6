"""A suite's scores by date."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sip_bench.core.records import Run
from sip_bench.runs.history import Entry
from sip_bench.verdicts.comparable import Mismatch, judge_mismatch


class Point(NamedTuple):
    run: Run
    mean: float
    answered_at: datetime
    """When its answers were given. Judging them again does not move it."""


def trends(entries: Sequence[Entry]) -> list[list[Point]]:
    """One line for each judge, because a judge moves scores by itself. The longest comes first."""
    runs = {entry.run.id: entry.run for entry in entries}
    lines: list[list[Point]] = []
    for entry in entries:
        if entry.mean is None:
            continue
        source = entry.run
        while source.outputs_from in runs:
            source = runs[source.outputs_from]
        line = next((each for each in lines if _judged_alike(each[0].run, entry.run)), None)
        if line is None:
            lines.append(line := [])
        line.append(Point(entry.run, entry.mean, source.created_at))
    by_date = (sorted(line, key=lambda point: point.answered_at) for line in lines)
    return sorted(by_date, key=len, reverse=True)


def _judged_alike(one: Run, other: Run) -> bool:
    return judge_mismatch(one.judge, other.judge) in (None, Mismatch.UNKNOWN_JUDGE)
