"""The one detector of personal data and keys. A library is loaded when a text first needs it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sip_bench.privacy.findings import Detection, Kind
from sip_bench.privacy.keys import find_keys
from sip_bench.privacy.numbers import find_bare_numbers, find_numbers
from sip_bench.privacy.phones import find_phones

REVISION = 1
"""Raise it when the detector finds more. Answers that were stored as clean are then read again."""

_EMAIL = re.compile(
    r"(?<![A-Za-z0-9.%+-])(?!git@)[A-Za-z0-9À-ɏ][A-Za-z0-9À-ɏ_.%+'-]{0,63}(?:@|%40)"
    r"(?:[A-Za-z0-9À-ɏ-]{1,63}\.){1,8}(?!(?:png|jpe?g|gif|svg|webp)\b)[A-Za-z]{2,24}"
)
_URL_USER = re.compile(r"://[^\s/]*\Z")
# These two spare most texts the many slower patterns.
_LONG_NUMBER = re.compile(r"[0-9](?:[ ()./-]{0,3}[0-9]){6}")
_CODE_OR_UNBROKEN_NUMBER = re.compile(r"[0-9][0-9](?:(?:[ .-]?[0-9]){5}|[A-Z]| [A-D]\b| [A-Z]{4} )")
_LOOKALIKE = re.compile(r"[\u00a0\u2007-\u200a\u202f\u2010-\u2013\u2212\uff01-\uff5e]|[^\D0-9]")


def find(text: str) -> list[Detection]:
    """List what a text holds, in its order. Of two findings that overlap, the graver one stays."""
    if not (every := list(_all_findings(plain(text)))):
        return []
    taken = bytearray(len(text))
    findings = []
    for finding in every:
        if not any(taken[finding.start : finding.end]):
            taken[finding.start : finding.end] = b"\1" * (finding.end - finding.start)
            findings.append(finding)
    return sorted(findings, key=lambda finding: finding.start)


def find_in_field(name: str, text: str) -> list[Detection]:
    """Read a field's name with its value, since "password" or "ssn" says what that is."""
    if not name:
        return find(text)
    label = f"{name}: "
    return [
        replace(finding, start=finding.start - len(label), end=finding.end - len(label))
        for finding in find(label + text)
        if finding.start >= len(label)
    ]


def find_within(value: Any, name: str = "") -> Iterator[Detection]:
    """Search every text and whole number of a JSON value, for bare numbers too."""
    match value:
        case dict():
            for key, item in value.items():
                yield from find_within(item, key)
        case list():
            for item in value:
                yield from find_within(item, name)
        case str() | int():
            yield from find_in_field(name, text := str(value))
            if _LONG_NUMBER.search(text):
                yield from find_bare_numbers(plain(f"{name}: {text}"))


def plain(text: str) -> str:
    """Put ASCII in place of other digits, dashes and spaces, and keep every position as it is."""
    return text if text.isascii() else _LOOKALIKE.sub(_as_ascii, text)


def _all_findings(text: str) -> Iterator[Detection]:
    yield from find_keys(text)
    if "@" in text or "%40" in text:
        for match in _EMAIL.finditer(text):
            if not _URL_USER.search(text, max(0, match.start() - 100), match.start()):
                yield Detection(Kind.EMAIL, *match.span(), match[0].replace("%40", "@"))
    if _CODE_OR_UNBROKEN_NUMBER.search(text):
        yield from find_numbers(text)
    if _LONG_NUMBER.search(text):
        yield from find_phones(text)


def _as_ascii(match: re.Match[str]) -> str:
    character = match[0]
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if character.isspace():
        return " "
    return unicodedata.normalize("NFKC", character) if character >= "\uff01" else "-"
