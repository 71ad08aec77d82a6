"""Work that goes on in a thread of its own, whoever is watching."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from sip_bench.core.errors import SipBenchError
from sip_bench.core.records import new_id
from sip_bench.runs.jobs import OWN_FAULT

closing = threading.Event()
"""Set when the process has been asked to end. Runs then stop, keeping what is in flight."""

_tasks: dict[str, "Task"] = {}
_starting = threading.Lock()


class Task:
    def __init__(self, key: str | None, work: Callable[["Task"], Any]) -> None:
        self.id = new_id()
        self.key = key
        self.stages: dict[str, tuple[int, int]] = {}
        self.stop_event = threading.Event()
        """Set when a person stops the task, or the process is closing."""
        self.result: Any = None
        self.error: str | None = None
        self._thread = threading.Thread(target=self._do, args=[work], daemon=True)

    @property
    def done(self) -> bool:
        return not self._thread.is_alive()

    def progress(self, stage: str, done: int, total: int) -> None:
        self.stages = {**self.stages, stage: (done, total)}

    def _do(self, work: Callable[["Task"], Any]) -> None:
        try:
            self.result = work(self)
        except SipBenchError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A background task failed")
            self.error = OWN_FAULT


def start(key: str | None, work: Callable[[Task], Any]) -> Task:
    """While a task with this key is under way it is given instead, so a double click starts one."""
    with _starting:
        task = next((t for t in _tasks.values() if key and t.key == key and not t.done), None)
        if task is None:
            task = Task(key, work)
            task._thread.start()
            _tasks[task.id] = task
        return task


def find(task_id: str) -> Task | None:
    return _tasks.get(task_id)


def close() -> None:
    """Ask every task to stop, and wait until it has."""
    closing.set()
    tasks = list(_tasks.values())
    for task in tasks:
        task.stop_event.set()
    for task in tasks:
        task._thread.join()
