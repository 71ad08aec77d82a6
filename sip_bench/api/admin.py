"""Looking after an installation: backups, workers, and the default models."""

from pathlib import Path

from sip_bench.runs.queue import Queue
from sip_bench.runs.workspace import Workspace
from sip_bench.store import backup, leases, runs, workers


def contents(ws: Workspace) -> dict[str, int]:
    return backup.contents(ws.db)


def back_up(ws: Workspace, path: Path) -> None:
    backup.back_up(ws.db, path)


def workers_on_duty(ws: Workspace) -> list[str]:
    return workers.names(ws.db)


def workers_by_run(ws: Workspace) -> dict[str, int]:
    return leases.workers_by_run(ws.db)


def restore(ws: Workspace, path: Path) -> None:
    replaced = runs.newest_first(ws.db)
    backup.restore(ws.db, path)
    for run in replaced:
        Queue(ws.db, run.id).clear()
