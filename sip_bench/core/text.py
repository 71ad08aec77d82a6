"""Text from outside: making it storable, fitting it to a budget, and wording counts."""

import hashlib
import json
import re
from functools import partial
from typing import Any

from sip_bench.core.json_values import map_texts

REPLACEMENT = "\ufffd"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_canonical = json.JSONEncoder(sort_keys=True, default=str).encode


def storable(value: Any) -> Any:
    """Replace NUL and lone surrogates, which PostgreSQL and UTF-8 refuse, at any depth."""
    return map_texts(partial(_UNSTORABLE.sub, REPLACEMENT), value)


def printable(text: str) -> str:
    """Replace the control characters that a terminal would obey or XML would refuse."""
    return _CONTROLS.sub(REPLACEMENT, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(text.split())


def trim(text: str, max_bytes: int) -> str:
    """Cut by UTF-8 bytes, which track tokens across scripts far better than characters do."""
    encoded = text.encode()
    if len(encoded) <= max_bytes:
        return text
    return encoded[:max_bytes].decode(errors="ignore").rstrip() + "…"


def fingerprint(*parts: Any) -> str:
    """A hash of JSON values that is the same on every machine."""
    return hashlib.sha256(_canonical(parts).encode()).hexdigest()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
