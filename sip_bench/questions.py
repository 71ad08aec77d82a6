"""The shapes that the cases of a case file take."""

import json
import math
from typing import Any

from sip_bench.records import Json, Message, Record

CHECK_NAMES = ("exact", "contains", "regex", "number", "json")
MOST_DEPTH = 100


class Question(Record):
    """All that a target is told about a case. A case stores only the fields that it has."""

    input: str = ""
    """The user's message: the input column, the last user message of a chat, or the first turn."""
    messages: list[Message] = []
    """The whole chat, where the file gives one."""
    turns: list[str] = []
    """Every user message, where the file gives several to be sent in sequence."""
    variables: dict[str, Any] = {}
    """Each column under its own header, the input's included and the truth's left out."""


class Check(Record):
    """One of the checks that need no model, with its own expected value if it has one."""

    name: str
    value: str | None = None
    ignore_case: bool = False
    negated: bool = False


class Expectation(Record):
    """What a good answer is. Only judges and reports see this."""

    expected: list[str] = []
    """Any one of these is right."""
    checks: list[Check] = []
    """All must pass. They replace the run's judge; with a rubric too, a model then grades."""
    rubric: str | None = None
    """What a model judge is to look for in this case, beside the run's rubric."""


def as_text(value: Any) -> str:
    """Text as it is, and any other answer or variable as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def replies_in(output: Any, case_input: Json) -> list[Any]:
    """An output's reply to each turn."""
    return list(output) if len(case_input.get("turns", ())) > 1 else [output]


def parse_json(text: str) -> Any:
    """Strictly, and no deeper than can be stored: else a `ValueError` that says why not."""
    try:
        value = json.loads(text, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    level = [value]
    for _ in range(MOST_DEPTH):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [part for c in containers for part in (c.values() if isinstance(c, dict) else c)]
        if not level:
            return value
    raise ValueError("it is nested too deeply")


def _finite(spelling: str) -> float:
    if not math.isfinite(number := float(spelling)):
        raise ValueError("it holds NaN or an infinite number")
    return number
