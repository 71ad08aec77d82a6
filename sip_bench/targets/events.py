"""Reading server-sent events as their bytes arrive."""

import re
from typing import NamedTuple

EVENT_STREAM = "text/event-stream"
_BLANK_LINE = re.compile(rb"\r\n\r\n|\n\n|\r\r")
_LINE_END = re.compile(r"\r\n|\n|\r")


class Event(NamedTuple):
    raw: bytes
    """The bytes as they came, with the blank line that ends them."""
    name: str
    data: str | None
    """None for an event that has only comments."""


class EventReader:
    def __init__(self) -> None:
        self._rest = b""

    def feed(self, chunk: bytes, *, last: bool = False) -> list[Event]:
        """Give the events that this chunk completes. The last may lack its blank line."""
        pending, start, events = self._rest + chunk, 0, []
        for end in _BLANK_LINE.finditer(pending, max(0, len(self._rest) - 3)):
            events.append(_event(pending[start : end.end()]))
            start = end.end()
        self._rest = pending[start:]
        return [*events, _event(self._rest)] if last and self._rest else events


def _event(raw: bytes) -> Event:
    name, data = "message", []
    for line in _LINE_END.split(raw.decode("utf-8-sig", "replace")):
        field, _, value = line.partition(":")
        if field == "event":
            name = value.strip()
        elif field == "data":
            data.append(value.removeprefix(" "))
    return Event(raw, name, "\n".join(data) if data else None)
