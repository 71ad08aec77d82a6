"""What a check looks for, what it finds, and the wording of its reasons."""

import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sip_bench.core.json_values import parse_json
from sip_bench.core.text import trim

Finding = tuple[bool | None, str]
"""Whether the answer has what was looked for, and a reason that reads true either way.

It is None if no answer could be read, which passes neither a check nor its negation.
"""


class Sought(NamedTuple):
    values: list[str]
    """Any one of these will do."""
    ignore_case: bool = False
    options: Mapping[str, str] = {}
    question: str = ""
    labels: Sequence[str] = ()
    """All of the suite's labels, if the value is one of them."""


def folded(text: str, sought: Sought) -> str:
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n"))
    return text.casefold() if sought.ignore_case else text


def json_or_none(text: str) -> Any:
    with suppress(ValueError):
        return parse_json(text)
    return None


def same_json(one: Any, other: Any) -> bool:
    """Whether two values are equal as JSON, in which true is not 1."""
    match one, other:
        case dict(), dict():
            return one.keys() == other.keys() and all(same_json(one[k], other[k]) for k in one)
        case list(), list():
            return len(one) == len(other) and all(map(same_json, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def quoted(text: str) -> str:
    return f'"{trim(text.strip(), 120)}"'


def either(values: Sequence[str]) -> str:
    shown = " or ".join(map(quoted, values[:5]))
    return f"{shown} or the others" if values[5:] else shown
