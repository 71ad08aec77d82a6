"""Ends process trees. Run as a script, it ends those that its parent left behind by dying.

It reads `+pid` and `-pid` lines, and acts when the pipe closes, which even `kill -9` does.
"""

import os
import signal
import sys
from contextlib import suppress

import psutil


def family(pid: int) -> list[psutil.Process]:
    """A process and its descendants, some of which may have left its process group."""
    try:
        leader = psutil.Process(pid)
        return [leader, *leader.children(recursive=True)]
    except psutil.Error:
        return []


def kill(group: int, members: list[psutil.Process]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
    for member in members:
        with suppress(psutil.Error):
            member.kill()


def main() -> None:
    alive: set[int] = set()
    for line in sys.stdin:
        change = alive.add if line.startswith("+") else alive.discard
        change(int(line[1:]))
    for pid in alive:
        kill(pid, family(pid))


if __name__ == "__main__":
    main()
