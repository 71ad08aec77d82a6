"""Lengths of time, as people say them."""

import time
from datetime import datetime

from sip_bench.core.records import now
from sip_bench.core.text import count


def ms_since(started: float) -> float:
    """The milliseconds since `time.perf_counter()` gave this value."""
    return (time.perf_counter() - started) * 1000


def wait(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "unknown"
    if milliseconds < 995:
        return f"{round(milliseconds, -1 if milliseconds >= 100 else 0):.0f} ms"
    seconds = milliseconds / 1000
    if seconds < 120:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.0f} min"


def ago(moment: datetime) -> str:
    minutes = int((now() - moment).total_seconds() // 60)
    if minutes < 60:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    if (hours := minutes // 60) < 24:
        return f"{count(hours, 'hour')} ago"
    return f"{count(hours // 24, 'day')} ago" if hours < 7 * 24 else f"{moment:%Y-%m-%d}"
