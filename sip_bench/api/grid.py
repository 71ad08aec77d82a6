"""Reading several runs' answers beside each other, case by case."""

from collections.abc import Sequence

from sip_bench.core.records import Run
from sip_bench.reports import grid as grids
from sip_bench.reports.grid import Grid, GridRow
from sip_bench.runs.workspace import Workspace
from sip_bench.store import grid as stored


def of(ws: Workspace, runs: Sequence[Run]) -> Grid:
    return Grid.of(ws.db, runs)


def rows(ws: Workspace, runs: Sequence[Run], case_ids: Sequence[str]) -> list[GridRow]:
    return grids.rows(ws.db, runs, case_ids)


def holding(ws: Workspace, runs: Sequence[Run], words: str) -> set[str]:
    return stored.holding(ws.db, runs, words)
