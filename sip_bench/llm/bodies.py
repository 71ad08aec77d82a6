"""Reading the JSON of a request or a reply. It comes from outside, so no shape is assumed."""

from contextlib import suppress
from typing import Any

from sip_bench.core.json_values import parse_json
from sip_bench.core.records import Json

TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


def json_object(text: str | bytes | bytearray) -> Json:
    """Give the object that a text holds, or else an empty one."""
    with suppress(ValueError):
        parsed = parse_json(text if isinstance(text, str) else text.decode("utf-8-sig", "replace"))
        if isinstance(parsed, dict):
            return parsed
    return {}


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def member(container: Json, *names: str) -> Json:
    """Give the first of these members that is an object with fields, or else an empty one."""
    values = map(container.get, names)
    return next((value for value in values if value and isinstance(value, dict)), {})


def count_in(container: Json, *names: str) -> int | None:
    values = map(container.get, names)
    return next((value for value in values if type(value) is int and 0 <= value < 2**31), None)


def first_choice(body: Json) -> Json:
    return next(iter(objects(body.get("choices"))), {})
