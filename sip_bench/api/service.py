"""What the dashboard keeps going behind its pages: the database, a worker, and background work."""

import logging
import threading
from contextlib import ExitStack

from sip_bench.api import background, runs
from sip_bench.api.workspace import opened, refreshed
from sip_bench.runs.worker import owned_here
from sip_bench.runs.workspace import Workspace

log = logging.getLogger(__name__)

_turn = threading.Lock()
_resources = ExitStack()
_open: list[Workspace] = []


def workspace() -> Workspace:
    """Opened at the first call, and shared by every page from then on."""
    with _turn:
        if not _open:
            _open.append(ws := _resources.enter_context(opened()))
            background.start(None, lambda _: runs.help_others(ws, background.closing, log.info))
        return refreshed(_open[0])


def stop() -> None:
    """Wait for the calls in flight to be stored."""
    for run_id in owned_here:
        log.warning("Stopping a run. To go on: sip-benchmark resume --run-id %s", run_id)
    background.close()
    _resources.close()
