"""JSON from outside, read strictly and shown as text."""

import json
import math
from collections.abc import Callable
from typing import Any

MOST_DEPTH = 100


def as_text(value: Any) -> str:
    """Text as it is, and any other answer or variable as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def map_texts(change: Callable[[str], str], value: Any) -> Any:
    """Change a text, or every text of a JSON value, its keys included."""
    match value:
        case str():
            return change(value)
        case dict():
            return {map_texts(change, key): map_texts(change, item) for key, item in value.items()}
        case list():
            return [map_texts(change, item) for item in value]
    return value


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
