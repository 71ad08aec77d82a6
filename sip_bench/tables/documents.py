"""JSON, JSON Lines and YAML as plain values, within the limits."""

import ast
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from sip_bench.core.errors import InputError
from sip_bench.core.text import storable
from sip_bench.tables import limits
from sip_bench.tables.limits import MAX_DEPTH, MAX_ROWS, MAX_VALUES, check_limit, over_limit
from sip_bench.tables.rows import cell_text, quoted

Document = tuple[int, Any]
"""A top-level value, with the line on which it starts."""

_PYTHON_OPENINGS = ("['", '["', "{'", "[{'")
_SPACE = re.compile(r"[\s\ufeff]*")
# Only what reads back as it was typed: YAML's own rules would make 007 seven, and "no" false.
_TYPED = re.compile(r"true|false|0|-?[1-9]\d{0,14}|-?(0|[1-9]\d{0,8})\.\d{0,3}[1-9]", re.ASCII)


def json_documents(name: str, text: str) -> list[Document]:
    """One value, or many in a row as in JSON Lines."""
    check_limit(name, sum(map(text.count, ",[{")), MAX_VALUES, "values")
    decoder = json.JSONDecoder(strict=False)
    documents: list[Document] = []
    line, start, end = 1, 0, 0
    while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {error.lineno} of {name} is not valid JSON ({error.msg.removesuffix(' at')} "
                f"at {quoted(text[error.pos : error.pos + 30])}). Correct it there or just before."
            ) from None
        except RecursionError:
            raise over_limit(name, MAX_DEPTH, "levels of nesting") from None
        except ValueError:
            raise InputError(f"{name} holds a number too long to read. Put it in quotes.") from None
        documents.append((line, plain(name, value)))
        check_limit(name, len(documents), MAX_ROWS, "rows")
    return documents


def plain(name: str, value: Any, depth: int = 1) -> Any:
    """What can be stored: pandas writes NaN for a blank, and JSON can spell NUL."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        check_limit(name, depth, MAX_DEPTH, "levels of nesting")
        return {storable(str(key)): plain(name, item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        check_limit(name, depth, MAX_DEPTH, "levels of nesting")
        check_limit(name, len(value), MAX_ROWS, "rows")
        return [plain(name, item, depth + 1) for item in value]
    return value if value is None or isinstance(value, int) else str(value)  # such as a date


def decoded(cell: Any) -> Any:
    """A spreadsheet holds a list or an object as JSON."""
    if not (isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}")):
        return cell
    try:
        documents = json_documents("", cell)
    except InputError:
        return cell
    return documents[0][1] if len(documents) == 1 else cell


def structure(cell: Any) -> Any:
    """Decode JSON, or a list or an object that pandas wrote to CSV as Python would."""
    cell = decoded(cell)
    if isinstance(cell, str) and cell.startswith(_PYTHON_OPENINGS) and len(cell) < 10**5:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError, InputError):
            return plain("", ast.literal_eval(cell))
    return cell


def yaml_documents(name: str, text: str) -> list[Document]:
    try:
        return list(_Yaml(name, text).documents())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"Line {line} of {name} is not valid YAML ({error.problem}). "
            "Check its indentation, and put quotes around text that holds a colon."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{name} holds control characters. Remove them.") from None


class _Yaml:
    """Builds values from the parser's events.

    PyYAML's own loader overflows the stack on deep nesting and puts no bound on aliases.
    """

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.events = yaml.parse(text, yaml.CSafeLoader)
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = 0
        self.characters = 0

    def documents(self) -> Iterator[Document]:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                yield _line(event), plain(self.name, self._value(event, 1))

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(event, f"uses *{event.anchor} before it is defined.")
            value, values, characters = self.anchors[event.anchor]
            self._grow(values, characters)
            return value
        values, characters = self.values, self.characters
        if isinstance(event, yaml.ScalarEvent):
            self._grow(1, len(event.value))
            value = _scalar(event)
        else:
            self._grow(1, 0)
            check_limit(self.name, depth, MAX_DEPTH, "levels of nesting")
            build = self._list if isinstance(event, yaml.SequenceStartEvent) else self._mapping
            value = build(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - values, self.characters - characters
        return value

    def _list(self, depth: int) -> list[Any]:
        items = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.append(self._value(event, depth))
            check_limit(self.name, len(items), MAX_ROWS, "rows")
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key = cell_text(self._value(event, depth))
            if key in own:
                raise self._error(event, f"repeats the key {quoted(key)}. Is a dash missing?")
            own[key] = self._value(next(self.events), depth)
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise self._error(event, "ends an entry whose << is not a mapping.")
            own = other | own
        return own

    def _grow(self, values: int, characters: int) -> None:
        self.values += values
        self.characters += characters
        check_limit(self.name, self.values, MAX_VALUES, "values")
        check_limit(self.name, self.characters / 2**20, limits.MAX_UNPACKED_MB, "MB when unpacked")

    def _error(self, event: Any, fault: str) -> InputError:
        return InputError(f"Line {_line(event)} of {self.name} {fault}")


def _scalar(event: yaml.ScalarEvent) -> Any:
    unquoted = event.implicit[0]
    if unquoted and event.value in ("", "~", "null"):
        return None
    return json.loads(event.value) if unquoted and _TYPED.fullmatch(event.value) else event.value


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
