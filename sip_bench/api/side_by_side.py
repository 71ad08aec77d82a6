"""Sending one message to many models, and reading the answers later."""

import threading

from sip_bench.api import background
from sip_bench.core.records import Progress
from sip_bench.runs.workspace import Workspace
from sip_bench.side_by_side import fan_out
from sip_bench.side_by_side.phone import Phone
from sip_bench.store import side_by_side as stored
from sip_bench.store.side_by_side import ModelAnswer as ModelAnswer
from sip_bench.store.side_by_side import SideBySide as SideBySide
from sip_bench.store.side_by_side import SideBySideSummary as SideBySideSummary
from sip_bench.store.side_by_side import UserContext as UserContext


def find(ws: Workspace, side_by_side_id: str) -> SideBySide:
    return stored.find(ws.db, side_by_side_id)


def newest_first(ws: Workspace) -> list[SideBySideSummary]:
    return stored.newest_first(ws.db)


def stop(ws: Workspace, side_by_side_id: str) -> None:
    stored.ask_to_stop(ws.db, side_by_side_id)


def delete(ws: Workspace, side_by_side_id: str) -> None:
    stored.delete(ws.db, side_by_side_id)


def send(
    ws: Workspace,
    draft: SideBySide,
    phone: Phone,
    progress: Progress,
    stop_event: threading.Event,
    max_cost: float | None = None,
) -> SideBySide:
    job = fan_out.job_for(ws.settings, draft, max_cost)
    stored.add(ws.db, draft)
    return fan_out.send(ws, job, draft, phone, progress, stop_event)


def send_in_background(ws: Workspace, draft: SideBySide, phone: Phone) -> None:
    job = fan_out.job_for(ws.settings, draft)
    stored.add(ws.db, draft)
    background.start(
        draft.id, lambda task: fan_out.send(ws, job, draft, phone, task.progress, task.stop_event)
    )
