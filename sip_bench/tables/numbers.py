"""Counts and durations as people write them. A column is read by one convention throughout."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import TypeVar

from sip_bench.tables.rows import FileTable, Row, quoted

Value = TypeVar("Value")
Cell = tuple[Row, str]
"""A row and a header."""

_UNKNOWN = {"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "nat", "none", "null", "<na>"}
_MULTIPLES = {"k": 10**3, "m": 10**6, "b": 10**9}
_NUMBERS = {
    point: re.compile(
        rf"\+?(?P<whole>\d{{1,15}}|[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{2,3}}){{0,3}}[{group}\s'’]\d{{3}})"
        rf"(?:[{point}](?P<fraction>\d{{1,20}}))?(?:e\+?(?P<power>[01]?\d))?"
        r"\s?(?P<multiple>[kmb])?(?: views?)?"
    )
    for point, group in (".,", ",.")
}
_ISO_DURATION = re.compile(r"p(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:(\d+(?:\.\d+)?)s)?)?")
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)")


def known_text(cell: Cell) -> str | None:
    row, header = cell
    text = row.text(header).strip().casefold()
    return None if text in _UNKNOWN else text


def readings(
    table: FileTable, cells: Sequence[Cell], ways: Sequence[Callable[[str], Value]], wanted: str
) -> list[list[Value | None]]:
    """The cells' values by each way that can read them all. A way raises ValueError if not."""
    texts = [*map(known_text, cells)]
    complete, failures = [], []
    for way in ways:
        values: list[Value | None] = []
        try:
            values.extend(None if text is None else way(text) for text in texts)
            complete.append(values)
        except (ValueError, OverflowError):
            failures.append(len(values))
    if complete:
        return complete
    (row, header), (earlier, other) = cells[max(failures)], cells[min(failures)]
    fault = f"which is not {wanted}. Correct it, or choose another column."
    for way in ways:
        with suppress(ValueError, OverflowError):
            way(texts[max(failures)] or "")
            fault = (
                f"but {table.unit} {earlier.number} has {quoted(earlier.text(other))}, which is "
                "written another way. Write the whole column one way."
            )
    raise table.error(row, f"has {quoted(row.text(header))} under {quoted(header)}, {fault}")


def one_of(meanings: Mapping[str, Value]) -> Callable[[str], Value]:
    """A way to read a column of these words."""

    def read(text: str) -> Value:
        if text not in meanings:
            raise ValueError(text)
        return meanings[text]

    return read


def read_counts(table: FileTable, cells: Sequence[Cell]) -> list[int | None]:
    """A count is whole, so `1.234` can only be 1234; and `1.000` is taken for a thousand."""
    ways = [lambda text: _count(text, "."), lambda text: _count(text, ",")]
    found = readings(table, cells, ways, "a whole number of 0 or more")
    return max(found, key=lambda counts: sum(filter(None, counts)))


def read_durations(table: FileTable, cells: Sequence[Cell]) -> list[float | None]:
    """Return seconds. Where `1,234` could be read either way, the likelier lengths win."""
    ways = [lambda text: _seconds(text, "."), lambda text: _seconds(text, ",")]
    found = readings(table, cells, ways, "a duration such as 754, 12:34 or PT12M34S")
    return max(found, key=lambda lengths: sum(5 <= (s or 0) <= 12 * 3600 for s in lengths))


def _count(text: str, point: str) -> int:
    number = _number(text, point)
    if number != int(number):
        raise ValueError(text)
    return int(number)


def _seconds(text: str, point: str) -> float:
    if parts := _ISO_DURATION.fullmatch(text) or _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in parts.groups())
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    if not text[-1].isdigit():  # "5m" is not five million seconds
        raise ValueError(text)
    return float(_number(text, point))


def _number(text: str, point: str) -> Decimal:
    if text.isdecimal() and len(text) <= 15:
        return Decimal(text)
    if not (found := _NUMBERS[point].fullmatch(text)):
        raise ValueError(text)
    whole = re.sub(r"\D", "", found["whole"])
    if whole != found["whole"] and (found["power"] or found["multiple"]):
        raise ValueError(text)  # the point in 1.234E+06 or 1.234K groups nothing
    number = Decimal(f"{whole}.{found['fraction'] or 0}e{found['power'] or 0}")
    return number * _MULTIPLES.get(found["multiple"], 1)
