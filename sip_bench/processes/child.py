"""One child process, whose pipes never block us and whose descendants end with it.

Threads do the reading: asyncio has no subprocesses on the loop that psycopg needs on Windows.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from subprocess import PIPE
from typing import IO, Any

from sip_bench.core.durations import ms_since
from sip_bench.core.settings import Settings
from sip_bench.core.windows import JobObject
from sip_bench.processes import reaper

MOST_ANSWER_BYTES = 4_000_000
MOST_LOG_BYTES = 100_000_000
TOO_LONG = f"It gave more than {MOST_ANSWER_BYTES // 10**6} MB of output."
_LOG_TAIL_BYTES = 20_000
_GRACE_SECONDS = 2
# We read its pipes as UTF-8, and on Windows Python would write them as cp1252.
_ALWAYS_SET = {"BENCHMARK_MODE": "true", "PYTHONIOENCODING": "utf-8"}

# Out of the terminal's reach, so that Ctrl-C lets the trials in flight finish.
DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


@dataclass(frozen=True, kw_only=True)
class Invocation:
    """What came of one call to a team's code. None of its text is redacted yet."""

    text: str = ""
    fault: str | None = None
    log: str = ""
    """The end of what it wrote to standard error."""
    latency_ms: float
    media_type: str | None = None
    """An endpoint's `Content-Type`."""
    arrivals: Sequence[tuple[int, float]] = ()
    """For each piece of an endpoint's reply, the bytes and the milliseconds until then."""


def too_slow(seconds: float) -> str:
    return f"It timed out: no answer within {seconds:g} s."


class Child:
    def __init__(
        self,
        arguments: list[str],
        settings: Settings,
        variables: Mapping[str, str],
        on_end: Callable[["Child"], None],
    ) -> None:
        environment = {**settings.environment, **_ALWAYS_SET, **variables}
        options = {"cwd": settings.folder, "env": environment, **DETACHED}
        self._process = subprocess.Popen(arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE, **options)
        self.pid = self._process.pid
        self._job = JobObject(self.pid)
        self.ended = False
        self._output = bytearray()
        self._log = b""
        self._logged = 0
        self._changed = threading.Condition()
        self._watcher = _in_thread(self._watch, on_end)

    def finish(self) -> None:
        """Let it exit by itself, so that it can flush its files and traces."""
        if self._process.returncode is None:
            members = reaper.family(self.pid)
            _in_thread(self._write, b"", True)
            self._watcher.join(_GRACE_SECONDS)
            reaper.kill(self.pid, members)
        self._watcher.join()

    def kill(self) -> None:
        if self._process.returncode is None:
            reaper.kill(self.pid, reaper.family(self.pid))
        self._watcher.join()

    def ask(self, request: bytes, timeout: float, *, last: bool = False) -> Invocation:
        """Send a line and take a line, or if it is the last, all the output. A fault ends it."""

        def answered() -> bool:
            if last:
                return self.ended and self._process.returncode == 0
            return self._output.endswith(b"\n")

        started = time.perf_counter()
        with self._changed:
            _in_thread(self._write, request, last)
            self._changed.wait_for(lambda: answered() or self.ended or self._flooded, timeout)
            fault = None if answered() and not self._flooded else self._fault(timeout)
            text, self._output = self._output.decode("utf-8-sig", "replace"), bytearray()
        latency_ms = ms_since(started)
        if fault:
            self.kill()
        with self._changed:
            log, self._log, self._logged = self._log.decode(errors="replace"), b"", 0
        return Invocation(text=text, fault=fault, log=log, latency_ms=latency_ms)

    @property
    def _flooded(self) -> bool:
        return len(self._output) > MOST_ANSWER_BYTES or self._logged > MOST_LOG_BYTES

    def _fault(self, timeout: float) -> str:
        if len(self._output) > MOST_ANSWER_BYTES:
            return TOO_LONG
        if self._logged > MOST_LOG_BYTES:
            return f"It logged more than {MOST_LOG_BYTES // 10**6} MB of output."
        if not self.ended:
            return too_slow(timeout)
        status = self._process.returncode
        return (
            f"It was ended by signal {-status}."
            if status < 0
            else f"It exited with status {status}."
        )

    def _watch(self, on_end: Callable[["Child"], None]) -> None:
        readers = [_in_thread(self._read_output), _in_thread(self._read_log)]
        self._process.wait()
        reaper.kill(self.pid, [])  # what it left running would hold the pipes open
        self._job.close()
        for reader in readers:
            reader.join(_GRACE_SECONDS)
        _in_thread(self._write, b"", True)
        on_end(self)
        with self._changed:
            self.ended = True
            self._changed.notify_all()

    def _write(self, data: bytes, last: bool) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it need not read its input
            self._process.stdin.write(data)
            if last:
                self._process.stdin.close()
            else:
                self._process.stdin.flush()

    def _read_output(self) -> None:
        for chunk in _chunks(self._process.stdout):
            with self._changed:
                if len(self._output) <= MOST_ANSWER_BYTES:
                    self._output += chunk
                self._changed.notify_all()

    def _read_log(self) -> None:
        for chunk in _chunks(self._process.stderr):
            with self._changed:
                self._log = (self._log + chunk)[-_LOG_TAIL_BYTES:]
                self._logged += len(chunk)
                self._changed.notify_all()


def _chunks(pipe: IO[bytes] | None) -> Iterator[bytes]:
    assert pipe
    with pipe:
        while chunk := os.read(pipe.fileno(), 2**16):
            yield chunk


def _in_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
