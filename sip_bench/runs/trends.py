"""A suite's scores by date, and where a provider changed the model behind a name."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sip_bench.core.records import Run
from sip_bench.runs.history import HistoryEntry
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls
from sip_bench.verdicts.comparable import scored_alike
from sip_bench.verdicts.snapshots import Served, SnapshotChange, changes_between, served_in


class Point(NamedTuple):
    run: Run
    mean: float
    answered_at: datetime
    """When its answers were given. Judging them again does not move it."""


def trends(entries: Sequence[HistoryEntry]) -> list[list[Point]]:
    """One line for each judge, because a judge moves scores by itself. The longest comes first."""
    runs = {entry.run.id: entry.run for entry in entries}
    lines: list[list[Point]] = []
    for entry in entries:
        if entry.mean is None or entry.run.dropped:
            continue
        source = entry.run
        while source.outputs_from in runs:
            source = runs[source.outputs_from]
        line = next((each for each in lines if scored_alike(each[0].run, entry.run)), None)
        if line is None:
            lines.append(line := [])
        line.append(Point(entry.run, entry.mean, source.created_at))
    by_date = (sorted(line, key=lambda point: point.answered_at) for line in lines)
    return sorted(by_date, key=len, reverse=True)


def model_changes(ws: Workspace, line: Sequence[Point]) -> list[tuple[Point, SnapshotChange]]:
    """Each point at which a model was served by another snapshot than the time before."""
    last: Served = {}
    found = []
    for point in line:
        served = served_in(calls.spend(ws.db, run_id=point.run.id))
        found += [(point, change) for change in changes_between(last, served)]
        last |= served
    return found
