"""A worker that looks for runs under way, and helps with those that it can serve."""

import logging
import threading
from collections.abc import Callable

from sip_bench.core.errors import DatabaseLost, SipBenchError
from sip_bench.core.records import Run, Status
from sip_bench.runs import worker
from sip_bench.runs.environment import can_serve
from sip_bench.runs.workspace import Workspace
from sip_bench.store import runs, workers

log = logging.getLogger(__name__)
_LOOK_EVERY_SECONDS = 0.5


def serve(
    current: Callable[[], Workspace],
    stop_event: threading.Event,
    tell: Callable[[str], None] = log.info,
) -> None:
    """Help until the event is set. A run that it has left, or cannot serve, is passed over.

    `current` is asked for each run, since keys may be added meanwhile.
    """
    db = current().db
    seen: set[str] = set()
    threads: list[threading.Thread] = []
    while not stop_event.is_set():
        try:
            with workers.on_duty(db) as still_connected:
                while not stop_event.wait(_LOOK_EVERY_SECONDS):
                    still_connected()
                    running = {r.id: r for r in runs.active(db) if r.status is Status.RUNNING}
                    for run_id in running.keys() - seen - set(worker.owned_here):
                        arguments = current, running[run_id], stop_event, tell
                        threads.append(threading.Thread(target=_help, args=arguments))
                        threads[-1].start()
                    seen = set(running)
                    threads = [thread for thread in threads if thread.is_alive()]
        except DatabaseLost:
            seen.clear()
            stop_event.wait(_LOOK_EVERY_SECONDS)
    for thread in threads:
        thread.join()


def _help(
    current: Callable[[], Workspace],
    run: Run,
    stop_event: threading.Event,
    tell: Callable[[str], None],
) -> None:
    try:
        if not can_serve(ws := current(), run):
            tell(f"Not joining run {run.id}: its keys, addresses or code are not this worker's.")
            return
        tell(f"Joining run {run.id}.")
        worker.work(ws, run.id, stop_event, owner=False)
        tell(f"Left run {run.id}.")
    except SipBenchError as error:
        tell(f"Left run {run.id}: {error}")
