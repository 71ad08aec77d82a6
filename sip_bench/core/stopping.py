"""Ending work when it is asked to, at a point where nothing that was paid for is lost."""

import threading
from typing import TYPE_CHECKING

from sip_bench.core.errors import Stopped

if TYPE_CHECKING:
    from sip_bench.core.records import Progress

INTERRUPTED = (
    "It was interrupted. To go on, start it again as it was: no finished call is paid for twice."
)


def unwatched(stage: str, done: int, total: int) -> None:
    """Stand in for a report of progress where nobody is watching."""


def stop_if_asked(stop_event: threading.Event) -> None:
    if stop_event.is_set():
        raise Stopped(INTERRUPTED)


def stoppable(progress: "Progress", stop_event: threading.Event) -> "Progress":
    """Make a report of progress end the work, once it has been asked to stop."""

    def report(stage: str, done: int, total: int) -> None:
        progress(stage, done, total)
        stop_if_asked(stop_event)

    return report
