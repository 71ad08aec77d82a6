"""The pass-or-fail checks, which need no model."""

import unicodedata
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sip_bench.core.json_values import as_text, parse_json
from sip_bench.core.options import option
from sip_bench.core.records import Check, Dimension, Scale, Score
from sip_bench.core.text import trim
from sip_bench.judges import choices, mathematics, patterns
from sip_bench.judges.numbers import expected_number, last_number

Finding = tuple[bool | None, str]
"""Whether the answer has what was looked for, and a reason that reads true either way.

None if the answer was not understood, which passes neither a check nor its negation.
"""


class _Sought(NamedTuple):
    values: list[str]
    ignore_case: bool
    options: Mapping[str, str]


async def score(
    answer: Any,
    checks: list[Check],
    expected: list[str],
    scale: Scale,
    options: Mapping[str, str] | None = None,
) -> Score:
    """The top of the scale if every check passes, else the bottom."""
    dimensions = {}
    seen: Counter[str] = Counter()
    for check in checks:
        sought = _Sought(_wanted(check, expected), check.ignore_case, options or {})
        found, reason = await CHECKS[check.name](answer, sought)
        name = f"not {check.name}" if check.negated else check.name
        seen[name] += 1
        label = name if seen[name] == 1 else f"{name} {seen[name]}"
        dimensions[label] = Dimension(score=scale[found is (not check.negated)], reason=reason)
    return Score(value=min(part.score for part in dimensions.values()), dimensions=dimensions)


def problem_with(
    check: Check, expected: list[str], options: Mapping[str, str] | None = None
) -> str | None:
    """Why no answer to a case could be checked, if that is so."""
    if check.name not in CHECKS:
        return f"there is no such check; choose from {', '.join(CHECKS)}"
    wanted = _wanted(check, expected)
    if not wanted and check.name != "json":
        return "it has no expected answer"
    for value in wanted:
        if check.name == "regex":
            try:
                patterns.compiled(value)
            except ValueError as error:
                return f"{_quoted(value)} is not a pattern that can be used ({error})"
        elif fault := _fault_in(value, check.name, options or {}):
            return f"its expected answer, {_quoted(value)}, {fault}"
    return None


def _fault_in(expected: str, check: str, options: Mapping[str, str]) -> str | None:
    match check:
        case "number":
            if (number := expected_number(expected)) is None:
                return "holds no number"
            if number.in_expression or number.in_list or number.hedged:
                hint = option("judge", "math")
                return f"is more than a number. The check math compares expressions ({hint})"
        case "choice" if choices.expected_choice(expected, options) is None:
            return "is none of its options" if options else "is not a letter from A to J"
        case "math" if mathematics.final_expression(expected) is None:
            return "holds no mathematics"
        case "json" if expected.lstrip().startswith(("{", "[")) and _json_or_none(expected) is None:
            return "is not valid JSON"
    return None


async def _exact(answer: Any, sought: _Sought) -> Finding:
    text = as_text(answer)
    for value in sought.values:
        same_text = _folded(text, sought).strip() == _folded(value, sought).strip()
        if same_text or (not isinstance(answer, str) and _same(answer, _json_or_none(value))):
            return True, f"The answer is {_quoted(value)}."
    return False, f"The answer is {_quoted(text)}, not {_either(sought.values)}."


async def _contains(answer: Any, sought: _Sought) -> Finding:
    text = _folded(as_text(answer), sought)
    for value in sought.values:
        if _folded(value, sought) in text:
            return True, f"The answer contains {_quoted(value)}."
    return False, f"The answer does not contain {_either(sought.values)}."


async def _regex(answer: Any, sought: _Sought) -> Finding:
    for pattern in sought.values:
        if await patterns.matches(pattern, as_text(answer), ignore_case=sought.ignore_case):
            return True, f"The answer matches {_quoted(pattern)}."
    return False, f"The answer does not match {_either(sought.values)}."


async def _number(answer: Any, sought: _Sought) -> Finding:
    right = [number for value in sought.values if (number := expected_number(value))]
    expected = _either([number.spelling for number in right])
    given = last_number(as_text(answer))
    if given is None:
        return False, f"The answer holds no number to compare with {expected}."
    last = _quoted(given.spelling)
    if given.in_expression:
        return None, f"The answer's last number, {last}, is only a part of its result."
    if given.hedged:
        return None, f"The answer's last number, {last}, is denied, a bound or one of several."
    if any(map(given.equals, right)):
        return True, f"The answer's last number, {last}, equals {expected}."
    return False, f"The answer's last number is {last}, not {expected}."


async def _choice(answer: Any, sought: _Sought) -> Finding:
    right = [choices.expected_choice(value, sought.options) or value for value in sought.values]
    letter = choices.picked(as_text(answer), sought.options)
    if letter is None:
        return None, f"The answer picks no single option to compare with {_either(right)}."
    if letter in right:
        return True, f"The answer picks {_quoted(letter)}."
    return False, f"The answer picks {_quoted(letter)}, not {_either(right)}."


async def _math(answer: Any, sought: _Sought) -> Finding:
    right = [mathematics.final_expression(value) or value for value in sought.values]
    given = mathematics.final_expression(as_text(answer))
    if given is None:
        return None, f"The answer holds no mathematics to compare with {_either(right)}."
    for expected in right:
        if (same := await mathematics.equal(expected, given)) is None:
            return None, f"The answer's result, {_quoted(given)}, cannot be read as mathematics."
        if same:
            return True, f"The answer's result, {_quoted(given)}, equals {_quoted(expected)}."
    return False, f"The answer's result is {_quoted(given)}, not {_either(right)}."


async def _json(answer: Any, sought: _Sought) -> Finding:
    try:
        value = parse_json(answer) if isinstance(answer, str) else answer
    except ValueError as error:
        cause = "it is in a code fence" if answer.lstrip().startswith("```") else error
        return False, f"The answer is not JSON: {cause}."
    right = {text: v for text in sought.values if isinstance(v := _json_or_none(text), dict | list)}
    if not right:
        return True, "The answer is JSON."
    if any(_same(value, structure) for structure in right.values()):
        return True, "The answer is the expected JSON."
    return False, f"The answer is JSON, but not {_either(list(right))}."


CHECKS: dict[str, Callable[[Any, _Sought], Awaitable[Finding]]] = {
    "exact": _exact,
    "contains": _contains,
    "regex": _regex,
    "number": _number,
    "json": _json,
    "choice": _choice,
    "math": _math,
}


def _wanted(check: Check, expected: list[str]) -> list[str]:
    """An empty value is left out, since every answer would contain it."""
    return [value for value in (expected if check.value is None else [check.value]) if value]


def _folded(text: str, sought: _Sought) -> str:
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n"))
    return text.casefold() if sought.ignore_case else text


def _json_or_none(text: str) -> Any:
    with suppress(ValueError):
        return parse_json(text)
    return None


def _same(one: Any, other: Any) -> bool:
    """Equal as JSON, in which true is not 1."""
    match one, other:
        case dict(), dict():
            return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
        case list(), list():
            return len(one) == len(other) and all(map(_same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def _quoted(text: str) -> str:
    return f'"{trim(text.strip(), 120)}"'


def _either(values: list[str]) -> str:
    return " or ".join(map(_quoted, values[:5])) + " or the others" * (len(values) > 5)
