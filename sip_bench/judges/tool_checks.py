"""The checks of what an agent did with its tools: `called` and `arguments`."""

import json
import re
from typing import Any, NamedTuple

from sip_bench.core.errors import BadReply
from sip_bench.core.records import Answer, Check, Json, ToolCall
from sip_bench.core.records.transcripts import TOOL_USE, calls_made
from sip_bench.core.text import count, trim

NAMES = ("called", "arguments")
_NAME = re.compile(r"\s*([\w.-]+)\s*")
_HOW = 'write it like get_balance, get_balance {"account": "A1"}, or find_order, refund'


class _Wanted(NamedTuple):
    name: str
    arguments: Json

    def met_by(self, call: ToolCall, *, ignore_case: bool) -> bool:
        fits = not self.arguments or _holds(call.arguments, self.arguments, ignore_case)
        return call.function.name == self.name and fits


def problem_with(check: Check, expected: list[str]) -> str | None:
    if check.name == "arguments":
        return None
    if not (values := _values(check, expected)):
        return f"it names no tool; {_HOW}"
    try:
        for value in values:
            _sequence(value)
    except ValueError:
        return f'"{trim(value, 120)}" is not a list of calls; {_HOW}'
    return None


def tools_named(check: Check, expected: list[str]) -> list[str]:
    values = _values(check, expected) if check.name == "called" else []
    return [wanted.name for value in values for wanted in _sequence(value)]


def find(check: Check, expected: list[str], case_input: Json, answer: Answer) -> tuple[bool, str]:
    """Whether the agent did what is looked for, and a reason that reads true either way."""
    unread = answer.extra.get("tool_calls")
    if any(unread) if isinstance(unread, list) else unread:
        raise BadReply("Its tool_calls cannot be read. Each needs a name, and may have arguments.")
    calls = [call for call, _ in calls_made(answer, case_input)]
    if check.name == "arguments":
        return _arguments(calls, answer)
    made = f"It called {trim(', '.join(map(str, calls)), 600) or 'no tool'}"
    values = _values(check, expected)
    if check.negated:
        return _any_of(calls, values, check, made)
    for value in values:
        rest = iter(calls)  # each wanted call is sought after the one before it
        if all(
            any(w.met_by(c, ignore_case=check.ignore_case) for c in rest) for w in _sequence(value)
        ):
            return True, f"{made}, which includes {value}."
    return False, f"{made}, and not {' or '.join(values)}."


def _any_of(calls: list[ToolCall], values: list[str], check: Check, made: str) -> tuple[bool, str]:
    """Each tool in a list is forbidden by itself."""
    for wanted in (each for value in values for each in _sequence(value)):
        if any(wanted.met_by(call, ignore_case=check.ignore_case) for call in calls):
            return True, f"{made}, which includes {wanted.name}."
    return False, f"{made}, and not {' or '.join(values)}."


def _arguments(calls: list[ToolCall], answer: Answer) -> tuple[bool, str]:
    match answer.extra.get(TOOL_USE):
        case _ if not calls:
            return True, "It called no tool."
        case {"invalid": []}:
            return True, f"The arguments fit their schema in its {count(len(calls), 'call')}."
        case {"invalid": list(problems)}:
            return False, " ".join(map(str, problems[:5]))
    raise BadReply("No schema is known for its calls. Give the run the tools' definitions.")


def _values(check: Check, expected: list[str]) -> list[str]:
    return [value for value in (expected if check.value is None else [check.value]) if value]


def _sequence(text: str) -> list[_Wanted]:
    """Names with commas between, each perhaps followed by a JSON object. Raises `ValueError`."""
    if not (name := _NAME.match(text)):
        raise ValueError
    rest, arguments = text[name.end() :], dict[str, Any]()
    if rest.startswith("{"):
        arguments, end = json.JSONDecoder().raw_decode(rest)
        rest = rest[end:].strip()
    if rest and not rest.startswith(","):
        raise ValueError
    return [_Wanted(name[1], arguments), *(_sequence(rest[1:]) if rest else [])]


def _holds(given: Any, wanted: Any, ignore_case: bool) -> bool:
    """An object may have further fields. Anything else must be equal, and true is not 1."""
    match given, wanted:
        case dict(), dict():
            return all(n in given and _holds(given[n], v, ignore_case) for n, v in wanted.items())
        case list(), list():
            pairs = zip(given, wanted, strict=False)
            return len(given) == len(wanted) and all(_holds(a, b, ignore_case) for a, b in pairs)
        case str(), str() if ignore_case:
            return bool(given.casefold() == wanted.casefold())
    return given == wanted and isinstance(given, bool) == isinstance(wanted, bool)
