"""What Windows has in place of process groups and UTF-8 paths. Elsewhere, these do nothing."""

import ctypes
import sys
from pathlib import Path

_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101
_LONGEST_PATH = 32_768


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("the_rest", ctypes.c_size_t * 15),
    )


class JobObject:
    """A process and all that it starts. They end when this is closed, or when we die."""

    def __init__(self, pid: int) -> None:
        self._handle: ctypes.c_void_p | None = None
        if sys.platform == "win32":
            kernel = ctypes.windll.kernel32  # its handles fit in an int, even on 64 bits
            self._handle = job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
            limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
            size = ctypes.sizeof(limits)
            kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), size)
            process = ctypes.c_void_p(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
            kernel.AssignProcessToJobObject(job, process)
            kernel.CloseHandle(process)

    def close(self) -> None:
        if sys.platform == "win32":
            ctypes.windll.kernel32.CloseHandle(self._handle)


def in_ascii(path: Path) -> Path:
    """The short name of an existing path. PostgreSQL cannot be set up from C:\\Users\\José."""
    if sys.platform == "win32" and not str(path).isascii():
        short = ctypes.create_unicode_buffer(_LONGEST_PATH)
        if ctypes.windll.kernel32.GetShortPathNameW(str(path), short, _LONGEST_PATH):
            return Path(short.value)
    return path
