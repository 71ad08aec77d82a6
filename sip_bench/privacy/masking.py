"""Replacing personal data and keys with the name of their kind, such as [card number]."""

import json
from typing import Any, TypeVar

from sip_bench.privacy.detector import find_in_field

Value = TypeVar("Value")


def masked(value: Value) -> Value:
    """Mask a text, or every text in a JSON value. Mask before cutting, or half a value is left."""
    result: Value = _masked(value, "")
    return result


def _masked(value: Any, name: str) -> Any:
    match value:
        case str():
            return _masked_text(value, name)
        case dict():
            return {_masked(key, ""): _masked(item, str(key)) for key, item in value.items()}
        case list() | tuple():
            return [_masked(item, name) for item in value]
        case int() if (text := _masked_text(json.dumps(value), name)) != json.dumps(value):
            return text
    return value


def _masked_text(text: str, name: str) -> str:
    parts, position = [], 0
    for finding in find_in_field(name, text):
        parts += [text[position : finding.start], finding.kind.mask]
        position = finding.end
    return "".join([*parts, text[position:]])
