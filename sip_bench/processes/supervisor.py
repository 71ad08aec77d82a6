"""Keeping count of child processes, so that none outlives its run."""

import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from subprocess import PIPE

from sip_bench.core.errors import Outage
from sip_bench.core.settings import Settings
from sip_bench.processes import reaper
from sip_bench.processes.child import DETACHED, Child


class Supervisor:
    """It starts children, and ends those still alive when it closes or this process dies."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._children: set[Child] = set()
        self._lock = threading.Lock()
        self._reaper = subprocess.Popen(
            [sys.executable, reaper.__file__], stdin=PIPE, bufsize=0, **DETACHED
        )
        assert self._reaper.stdin
        self._lifeline = self._reaper.stdin

    def start(self, arguments: list[str], variables: Mapping[str, str]) -> Child:
        with self._lock:
            if self._lifeline.closed:
                raise Outage("The run has ended.")
            try:
                child = Child(arguments, self._settings, variables, self._forget)
            except OSError as error:
                raise Outage(f"{arguments[0]} could not be started: {error.strerror}.") from None
            self._children.add(child)
            self._tell(f"+{child.pid}\n")
            return child

    def close(self) -> None:
        with self._lock:
            self._lifeline.close()
            children = list(self._children)
        for child in children:
            child.kill()
        self._reaper.wait()

    def _forget(self, child: Child) -> None:
        with self._lock:
            self._children.discard(child)
            self._tell(f"-{child.pid}\n")

    def _tell(self, line: str) -> None:
        with suppress(OSError, ValueError):
            self._lifeline.write(line.encode())
