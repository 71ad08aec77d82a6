"""What a check looks for, what it finds, and the wording of its reasons."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from sip_bench.core.json_values import parse_json
from sip_bench.core.records import Check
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

    def folded(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text.replace("\r\n", "\n"))
        return text.casefold() if self.ignore_case else text


def wanted(check: Check, expected: list[str]) -> list[str]:
    """What a check looks for. An empty value is left out, since every answer would contain it."""
    return [value for value in (expected if check.value is None else [check.value]) if value]


def json_or_none(text: str) -> Any:
    with suppress(ValueError):
        return parse_json(text)
    return None


def same_json(
    given: Any, due: Any, plain: Callable[[str], str] = str, *, allow_extra: bool = False
) -> bool:
    """Whether two values are equal as JSON, in which true is not 1.

    Texts are compared as `plain` makes them. With `allow_extra`, a given object may hold more.
    """
    same = partial(same_json, plain=plain, allow_extra=allow_extra)
    match given, due:
        case dict(), dict():
            same_keys = given.keys() >= due.keys() if allow_extra else given.keys() == due.keys()
            return same_keys and all(same(given[key], due[key]) for key in due)
        case list(), list():
            return len(given) == len(due) and all(map(same, given, due))
        case str(), str():
            return plain(given) == plain(due)
    return given == due and isinstance(given, bool) == isinstance(due, bool)


def quoted(text: str) -> str:
    return f'"{trim(text.strip(), 120)}"'


def either(values: Sequence[str]) -> str:
    shown = " or ".join(map(quoted, values[:5]))
    return f"{shown} or the others" if values[5:] else shown
