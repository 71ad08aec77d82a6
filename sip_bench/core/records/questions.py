"""The shapes that the cases of a case file take."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from sip_bench.core.records.base import Json, Record
from sip_bench.core.records.messages import Message

CHECK_NAMES = (
    "exact",
    "contains",
    "substring",
    "regex",
    "number",
    "json",
    "fields",
    "choice",
    "math",
    "called",
    "arguments",
)
OPTION_COLUMN = re.compile(
    r"(?:answer[ _]?)?(?:choices|options)|endings|(?P<letter>[a-j])"
    r"|(?:option|choice|(?:mc_)?answer|ans|ending|sol|op)[ _]?(?P<label>[a-j]|\d\d?)",
    re.IGNORECASE,
)
"""The header of a list of options, or of one option."""


class Question(Record):
    """All that a target is told about a case. A case stores only the fields that it has."""

    input: str = ""
    """The user's message: the input column, the last user message of a chat, or the first turn."""
    messages: list[Message] = Field(default_factory=list)
    """The whole chat, where the file gives one."""
    turns: list[str] = Field(default_factory=list)
    """Every user message, where the file gives several to be sent in sequence."""
    variables: dict[str, Any] = Field(default_factory=dict)
    """Each column under its own header, the input's included and the truth's left out."""
    options: dict[str, str] = Field(default_factory=dict)
    """What a multiple-choice question offers, by letter."""
    passages: list[str] = Field(default_factory=list)
    """The names of the variables that the question is about."""


class Check(Record):
    """One of the checks that need no model, with its own expected value if it has one."""

    name: str
    value: str | None = None
    ignore_case: bool = False
    negated: bool = False

    @property
    def looks_for_label(self) -> bool:
        """Whether, in a suite of labels, an answer that names other labels too must fail it."""
        return self.name == "contains" and self.value is None and not self.negated

    def reads_result(self, labels: Sequence[str]) -> bool:
        """Whether it must find one result in free text, with which a model can help."""
        return self.name in ("number", "choice", "math") or bool(labels and self.looks_for_label)


class Expectation(Record):
    """What a good answer is. Only judges and reports see this."""

    expected: list[str] = Field(default_factory=list)
    """Any one of these is right."""
    checks: list[Check] = Field(default_factory=list)
    """All must pass. They replace the run's judge; with a rubric too, a model then grades."""
    rubric: str | None = None
    """What a model judge is to look for in this case, beside the run's rubric."""
    withheld: dict[str, Any] = Field(default_factory=dict)
    """Further columns that would give the answer away, such as an explanation, by header."""
    written_by: str | None = None
    """The model that wrote the case, if one did."""
    passage: str | None = None
    """The words of a document that support the expected answer."""


def with_options(text: str, options: dict[str, str]) -> str:
    listed = "\n".join(f"{letter}. {option}" for letter, option in options.items())
    return f"{text}\n\n{listed}" if listed else text


def replies_in(output: Any, case_input: Json) -> list[Any]:
    """An output's reply to each turn."""
    return list(output) if len(case_input.get("turns", ())) > 1 else [output]
