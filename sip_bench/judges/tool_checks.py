"""The checks of what an agent did with its tools: `called` and `arguments`."""

import json
import re
from typing import Any, NamedTuple

from sip_bench.core.errors import BadReply
from sip_bench.core.records import Answer, Check, Json, ToolCall
from sip_bench.core.records.transcripts import TOOL_USE, calls_made
from sip_bench.core.text import count, trim
from sip_bench.judges.findings import Finding, same_json, wanted

NAMES = ("called", "arguments")
_NAME = re.compile(r"\s*([\w.-]+)\s*")
_HOW = 'write it like get_balance, get_balance {"account": "A1"}, or find_order, refund'


class _Pattern(NamedTuple):
    name: str
    arguments: Json

    def met_by(self, call: ToolCall, check: Check) -> bool:
        plain = str.casefold if check.ignore_case else str
        fits = same_json(call.arguments or {}, self.arguments, plain, allow_extra=True)
        return call.function.name == self.name and fits


def problem_with(check: Check, expected: list[str]) -> str | None:
    if check.name == "arguments":
        return None
    if not (values := wanted(check, expected)):
        return f"it names no tool; {_HOW}"
    try:
        for value in values:
            _sequence(value)
    except ValueError:
        return f'"{trim(value, 120)}" is not a list of calls; {_HOW}'
    return None


def tools_named(check: Check, expected: list[str]) -> list[str]:
    values = wanted(check, expected) if check.name == "called" else []
    return [pattern.name for value in values for pattern in _sequence(value)]


def find(check: Check, expected: list[str], case_input: Json, answer: Answer) -> Finding:
    """Whether the agent did what is looked for, and a reason that reads true either way."""
    unread = answer.extra.get("tool_calls")
    if any(unread) if isinstance(unread, list) else unread:
        raise BadReply("Its tool_calls cannot be read. Each needs a name, and may have arguments.")
    calls = [call for call, _ in calls_made(answer, case_input)]
    if check.name == "arguments":
        return _arguments(calls, answer)
    made = f"It called {trim(', '.join(map(str, calls)), 600) or 'no tool'}"
    values = wanted(check, expected)
    sequences = [(value, _sequence(value)) for value in values]
    if check.negated:  # Each tool in a list is forbidden by itself.
        sequences = [(each.name, [each]) for _, sequence in sequences for each in sequence]
    for name, sequence in sequences:
        rest = iter(calls)  # Each call is sought after the one before it.
        if all(any(pattern.met_by(call, check) for call in rest) for pattern in sequence):
            return True, f"{made}, which includes {name}."
    return False, f"{made}, and not {' or '.join(values)}."


def _arguments(calls: list[ToolCall], answer: Answer) -> Finding:
    match answer.extra.get(TOOL_USE):
        case _ if not calls:
            return True, "It called no tool."
        case {"invalid": []}:
            return True, f"The arguments fit their schema in its {count(len(calls), 'call')}."
        case {"invalid": list(problems)}:
            return False, " ".join(map(str, problems[:5]))
    raise BadReply("No schema is known for its calls. Give the run the tools' definitions.")


def _sequence(text: str) -> list[_Pattern]:
    """Names with commas between, each perhaps followed by a JSON object. Raises `ValueError`."""
    if not (name := _NAME.match(text)):
        raise ValueError
    rest, arguments = text[name.end() :], dict[str, Any]()
    if rest.startswith("{"):
        arguments, end = json.JSONDecoder().raw_decode(rest)
        rest = rest[end:].strip()
    if rest and not rest.startswith(","):
        raise ValueError
    return [_Pattern(name[1], arguments), *(_sequence(rest[1:]) if rest else [])]
