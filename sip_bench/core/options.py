"""Naming an option in a message, so that each face can word it in its own way.

`option` marks the name, and the mark reads as a flag. It is text, so it survives being quoted in
another message, stored with a job or written into a report. A face rewords it when it shows it.
"""

import json
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

_MARK = re.compile(r"( \()?`(--|sip-benchmark )([a-z][a-z-]*)(?: ([^`\n]+))?`(?(1)\))")
_PLURALS = {"must": "musts", "guard": "guards", "param": "params"}
_SWITCHES = {"reuse", "stop_early", "record", "skip_persona_regen"}
_NOT_IN_PYTHON = {"column", "encoding", "show", "withhold", "skip_unsupported", "run_id", "suite"}


class Mention(NamedTuple):
    """An option or a command, as a message names it."""

    name: str
    value: str | None
    is_command: bool
    is_hint: bool
    """It stands alone in brackets, so the message is whole without it."""

    @property
    def key(self) -> str:
        return _PLURALS.get(self.name, self.name)


def option(name: str, value: object = None) -> str:
    """Name an option by its flag in snake_case. A placeholder for a value is in capitals."""
    flag = "--" + name.replace("_", "-")
    return f"`{flag}`" if value is None else f"`{flag} {value}`"


def command(words: str) -> str:
    """Name a command, which a page words as the control that does the same."""
    return f"`sip-benchmark {words}`"


def reworded(message: str, word: Callable[[Mention], str | None]) -> str:
    """Word each mention. Where `word` gives None it stays, and a hint with no words is left out."""

    def replace(mark: re.Match[str]) -> str:
        bracket, prefix, name, value = mark.groups()
        words = word(Mention(name.replace("-", "_"), value, prefix != "--", bool(bracket)))
        if words is None:
            return mark.group()
        return f" ({words})" if bracket and words else words

    return _MARK.sub(replace, message)


def as_flags(message: str) -> str:
    """Word a message for the terminal."""

    def word(mention: Mention) -> str | None:
        return None if mention.is_command else option(mention.name, mention.value).strip("`")

    return reworded(message, word)


def as_keywords(message: str) -> str:
    """Word a message for Python."""

    def word(mention: Mention) -> str | None:
        if mention.is_command or mention.name in _NOT_IN_PYTHON:
            return None
        return f"{mention.key}={'True' if mention.name in _SWITCHES else _literal(mention)}"

    return reworded(message, word)


def as_keys(message: str, keys: Collection[str]) -> str:
    """Word a message for an experiment's file, which has these keys. Other options stay."""

    def word(mention: Mention) -> str | None:
        if mention.is_command or mention.key not in keys:
            return None
        value = "true" if mention.name in _SWITCHES else _literal(mention)
        return f"`{mention.key} = {value}`" if value else f"`{mention.key}`"

    return reworded(message, word)


def _literal(mention: Mention) -> str:
    if mention.value is None or re.fullmatch(r"-?\d+(\.\d+)?", mention.value):
        return mention.value or ""
    return json.dumps(mention.value, ensure_ascii=False)
