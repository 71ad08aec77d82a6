"""Sending one message to many models, and reading the answers later."""

import threading

from sip_bench.api import background
from sip_bench.api.workspace import Workspace, on_database
from sip_bench.core.records import Progress
from sip_bench.side_by_side import context, drafts, exports, fan_out, models
from sip_bench.side_by_side.phone import Phone
from sip_bench.store import side_by_side as stored
from sip_bench.store.side_by_side import Answer, SideBySide, SideBySideSummary, UserContext
from sip_bench.targets.tool_definitions import read_tools

find = on_database(stored.find)
newest_first = on_database(stored.newest_first)
stop = on_database(stored.ask_to_stop)
delete = on_database(stored.delete)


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
        draft.id, lambda task: fan_out.send(ws, job, draft, phone, task.progress, task.leave)
    )
