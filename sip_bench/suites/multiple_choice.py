"""A multiple-choice case's options, and which of them its expected answer stands for."""

import re
import string
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sip_bench.core.records import Json
from sip_bench.core.records.questions import OPTION_COLUMN
from sip_bench.tables.documents import structure
from sip_bench.tables.rows import Row, cell_text

LETTERS = string.ascii_uppercase
_MARKED = re.compile(r"\(?(\w)[).:]\s*(.+)", re.DOTALL)


class MultipleChoice(NamedTuple):
    options: dict[str, str]
    """Each text by its letter."""
    expected: list[str] | None
    """The right letters, where the file's own way to name them would not be understood."""


class _Option(NamedTuple):
    own_label: str
    text: str


_Reading = Callable[[str, int, _Option], bool]
_READINGS: dict[str, _Reading] = {
    "labels": lambda answer, _, option: answer.strip("().").upper() == option.own_label,
    "texts": lambda answer, _, option: answer.casefold() == option.text.casefold(),
    "positions counted from 0": lambda answer, n, _: answer.removesuffix(".0") == str(n),
    "positions counted from 1": lambda answer, n, _: answer.removesuffix(".0") == str(n + 1),
}


def read_choices(
    rows: Sequence[Row], variables: list[str], expected: str | None
) -> tuple[list[MultipleChoice | None], list[str]]:
    """Each row's choice, and notes. Columns are options only if the answers name them."""
    headers = [header for header in variables if OPTION_COLUMN.fullmatch(header)]
    if not (headers and expected):
        return [None] * len(rows), []
    listed = [_options(row, headers) for row in rows]
    cells = [row.cells.get(expected) for row in rows]
    picks = {
        name: [_picked(reading, cell, options) for cell, options in zip(cells, listed, strict=True)]
        for name, reading in _READINGS.items()
        # Columns named a and b are often two things to add or compare.
        if name == "labels" or len(headers) > 2 or len(headers[0]) > 1
    }
    found = {name: sum(map(bool, places)) for name, places in picks.items()}
    if 2 * max(found.values()) <= sum(map(bool, listed)) or not any(listed):
        return [None] * len(rows), []
    fitting = [name for name in picks if found[name] == max(found.values())]
    if all(isinstance(cell, int | float) for cell in cells):  # A text would be in quotes.
        fitting.sort(key=lambda name: name == "texts")
    way, *rivals = fitting
    notes = []
    if way.startswith("positions"):
        notes.append(f"The answers under {expected} are read as {way}, and kept as letters.")
    if rival := next((name for name in rivals if picks[name] != picks[way]), None):
        notes.append(
            f"The answers under {expected} fit the options as {way}, which is assumed, and as "
            f"{rival} too. If that is what they are, write them as letters."
        )
    return [*map(_choice, listed, cells, picks[way])], notes


def options_in(variables: Json) -> dict[str, str]:
    headers = [header for header in variables if OPTION_COLUMN.fullmatch(header)]
    return _lettered(_options(Row(0, variables), headers))


def _lettered(options: list[_Option]) -> dict[str, str]:
    return {LETTERS[place]: option.text for place, option in enumerate(options)}


def _picked(reading: _Reading, cell: Any, options: list[_Option]) -> list[int]:
    answers = [cell_text(item).strip() for item in (cell if isinstance(cell, list) else [cell])]
    return [n for n, each in enumerate(options) if any(reading(a, n, each) for a in answers)]


def _choice(options: list[_Option], cell: Any, places: list[int]) -> MultipleChoice | None:
    if not options:
        return None
    texts = _lettered(options)
    letters = [LETTERS[place] for place in places]
    written = cell_text(cell).strip()
    is_clear = [written.strip("().")] == letters or (
        [written] == [texts[letter] for letter in letters] and written.upper() not in texts
    )
    return MultipleChoice(texts, None if is_clear or not letters else letters)


def _options(row: Row, headers: list[str]) -> list[_Option]:
    lists = (_in_cell(structure(row.cells.get(header))) for header in headers)
    options = next(filter(None, lists), None) or [
        _Option(label.upper(), row.text(header).strip())
        for header in sorted(headers, key=lambda header: _label(header).upper().zfill(2))
        if (label := _label(header)) and row.text(header).strip()
    ]
    return options if 1 < len(options) <= len(LETTERS) else []


def _label(header: str) -> str:
    found = OPTION_COLUMN.fullmatch(header)
    return (found and (found["label"] or found["letter"])) or ""


def _in_cell(value: Any) -> list[_Option]:
    match value:
        case {"label": list(labels), "text": list(texts)}:
            pairs = list(zip(labels, texts, strict=False))
        case dict():
            pairs = list(value.items())
        case list() if all(isinstance(item, dict) and "text" in item for item in value):
            pairs = [
                (item.get("label", LETTERS[n % 26]), item["text"]) for n, item in enumerate(value)
            ]
        case list() if len(value) <= len(LETTERS):
            pairs = list(zip(LETTERS, _without_letters([*map(cell_text, value)]), strict=False))
        case _:
            return []
    return [_Option(cell_text(label).upper(), cell_text(text).strip()) for label, text in pairs]


def _without_letters(texts: list[str]) -> list[str]:
    """Some sets write `A) 21` and `B) 22`."""
    marked = [found for text in texts if (found := _MARKED.fullmatch(text))]
    in_order = "".join(found[1].upper() for found in marked) == LETTERS[: len(texts)]
    return [found[2] for found in marked] if in_order else texts
