"""Dates as people and programs write them. The order of day and month is decided per column."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from dateutil import parser

from sip_bench.tables.columns import name_key
from sip_bench.tables.numbers import Cell, known_text, readings
from sip_bench.tables.rows import FileTable, quoted

# In English, German, Spanish, Portuguese and French.
_MONTH_NAMES = [
    "january januar jänner enero janeiro janvier",
    "february februar febrero fevereiro février",
    "march märz mrz marzo março mars",
    "april abril avril",
    "may mai mayo maio",
    "june juni junio junho juin",
    "july juli julio julho juillet",
    "august agosto août",
    "september septiembre setiembre setembro septembre",
    "october oktober octubre outubro octobre",
    "november noviembre novembro novembre",
    "december dezember diciembre dezembro décembre",
]
_MONTHS = {
    name_key(name)[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_CLOCK = re.compile(r"(?<!\d)\d{1,2}:\d\d.*")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_FIRST_UPLOAD_YEAR = 2005


def read_dates(table: FileTable, cells: Sequence[Cell]) -> list[datetime | None]:
    """Return the dates in UTC, which is assumed where no zone is given."""
    ways = [partial(_moment, day_first=True)]
    if any(
        re.search(r"(?<![\d:./-])\d\d?[ ./-]+\d\d?[ ./-]+\d\d", known_text(c) or "") for c in cells
    ):
        ways.append(partial(_moment, day_first=False))
    dates, *others = readings(table, cells, ways, "a date such as 2022-12-18")
    for other in others:
        for (row, header), one, another in zip(cells, dates, other, strict=True):
            if one != another:
                raise table.error(
                    row,
                    f"has {quoted(row.text(header))} under {quoted(header)}, which could be "
                    f"{one:%d %B} or {another:%d %B}, and no other date settles it. "
                    "Write the dates as year-month-day, such as 2022-12-18.",
                )
    return dates


def _moment(text: str, day_first: bool) -> datetime:
    moment = _parse(text, day_first)
    if not 1970 <= moment.year <= 2100:
        raise ValueError(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _parse(text: str, day_first: bool) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        days = float(text.replace(",", "."))
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86_400))
    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text):  # Unix time, in seconds or milliseconds
        return datetime.fromtimestamp(int(text[:10]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper().removesuffix(".0"))
    if len(text) > 100 or text.endswith("ago"):  # which is also August in Spanish
        raise ValueError(text)
    clock = _CLOCK.search(text)
    day = _day(text[: clock.start()] if clock else text, day_first)
    if not clock:
        return day
    time = re.sub(r"(GMT|UTC)(?=[+-])|\(.*", "", clock[0].upper())  # dateutil negates GMT+1
    # A zone that is only named, such as PST, is read as UTC: a few hours change no tier.
    return parser.parse(time, default=day, tzinfos=lambda _, offset: offset or 0)


def _day(text: str, day_first: bool) -> datetime:
    numbers = re.findall(r"\d+", text)
    words = map(name_key, re.findall(r"[^\W\d]+", text))
    months = [_MONTHS[word] for word in words if word in _MONTHS]
    if months:
        day, year = reversed(numbers) if numbers and len(numbers[0]) == 4 else numbers
        month = months[-1]  # an earlier "mar" is a Tuesday
    elif numbers and len(numbers[0]) == 4:
        year, month, day = numbers
    else:
        day, month, year = numbers
        if not day_first:
            day, month = month, day
    full_year = int(year) + 2000 * (len(year) == 2)
    if len(year) == 2 and not _FIRST_UPLOAD_YEAR <= full_year <= datetime.now(UTC).year + 1:
        raise ValueError(text)
    return datetime(full_year, int(month), int(day), tzinfo=UTC)
