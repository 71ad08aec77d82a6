"""The pass-or-fail checks of an answer's text."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from sip_bench.core.json_values import as_text, parse_json
from sip_bench.core.options import option
from sip_bench.core.records import Check, Dimension, Scale, Score
from sip_bench.judges import choices, fields, mathematics, patterns, result_checks, words
from sip_bench.judges.findings import (
    Finding,
    Sought,
    either,
    folded,
    json_or_none,
    quoted,
    same_json,
)
from sip_bench.judges.numbers import expected_number

Extract = Callable[[str, Check, Sought], Awaitable[str | None]]
"""Has a model copy the final answer out of a reply. It gives None if the reply has none."""


async def score(
    answer: Any,
    checks: list[Check],
    expected: list[str],
    scale: Scale,
    options: Mapping[str, str] | None = None,
    *,
    question: str = "",
    labels: Sequence[str] = (),
    extract: Extract | None = None,
) -> Score:
    """The top of the scale if every check passes, else the bottom."""
    dimensions = {}
    seen: Counter[str] = Counter()
    for check in checks:
        rivals = labels if check.looks_for_label else ()
        sought = Sought(
            _wanted(check, expected), check.ignore_case, options or {}, question, rivals
        )
        found, reason = await _find(answer, check, sought, extract)
        name = f"not {check.name}" if check.negated else check.name
        seen[name] += 1
        label = name if seen[name] == 1 else f"{name} {seen[name]}"
        mark = scale[found is (not check.negated)]
        dimensions[label] = Dimension(score=mark, reason=reason, unreadable=found is None)
    value = min(part.score for part in dimensions.values())
    return Score(value=value, dimensions=dimensions)


async def _find(answer: Any, check: Check, sought: Sought, extract: Extract | None) -> Finding:
    # What is forbidden is forbidden anywhere: "refund" is in "refunded".
    find = _substring if check.name == "contains" and check.negated else CHECKS[check.name]
    found, reason = await find(answer, sought)
    if found is not None or extract is None or not check.reads_result(sought.labels):
        return found, reason
    if not (result := await extract(as_text(answer), check, sought)):
        return None, f"{reason} The judge model found no single final answer in it either."
    found, reason = await find(result, sought)
    return found, f"The judge model read the reply as {quoted(result)}. {reason}"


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
                return f"{quoted(value)} is not a pattern that can be used ({error})"
        elif fault := _fault_in(value, check.name, options or {}):
            return f"its expected answer, {quoted(value)}, {fault}"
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
        case "json" if expected.lstrip().startswith(("{", "[")) and json_or_none(expected) is None:
            return "is not valid JSON"
        case "fields" if not fields.expected_fields(expected):
            return 'is not a JSON object with fields, such as {"city": "Oslo"}'
    return None


async def _exact(answer: Any, sought: Sought) -> Finding:
    text = as_text(answer)
    for value in sought.values:
        same_text = folded(text, sought).strip() == folded(value, sought).strip()
        if same_text or (not isinstance(answer, str) and same_json(answer, json_or_none(value))):
            return True, f"The answer is {quoted(value)}."
    return False, f"The answer is {quoted(text)}, not {either(sought.values)}."


async def _contains(answer: Any, sought: Sought) -> Finding:
    if sought.labels:
        return await result_checks.label(answer, sought)
    text = folded(_as_words(answer), sought)
    for value in sought.values:
        if words.places(folded(value, sought), text):
            return True, f"The answer contains {quoted(value)}."
    if (await _substring(answer, sought))[0]:
        return False, f"The answer has {either(sought.values)} only inside a word or a number."
    return False, f"The answer does not contain {either(sought.values)}."


async def _substring(answer: Any, sought: Sought) -> Finding:
    text = folded(as_text(answer), sought)
    for value in sought.values:
        if folded(value, sought) in text:
            return True, f"The answer contains {quoted(value)}."
    return False, f"The answer does not contain {either(sought.values)}."


async def _regex(answer: Any, sought: Sought) -> Finding:
    for pattern in sought.values:
        if await patterns.matches(pattern, as_text(answer), ignore_case=sought.ignore_case):
            return True, f"The answer matches {quoted(pattern)}."
    return False, f"The answer does not match {either(sought.values)}."


async def _json(answer: Any, sought: Sought) -> Finding:
    try:
        value = parse_json(answer) if isinstance(answer, str) else answer
    except ValueError as error:
        cause = "it is in a code fence" if answer.lstrip().startswith("```") else error
        return False, f"The answer is not JSON: {cause}."
    right = {text: v for text in sought.values if isinstance(v := json_or_none(text), dict | list)}
    if not right:
        return True, "The answer is JSON."
    if any(same_json(value, structure) for structure in right.values()):
        return True, "The answer is the expected JSON."
    return False, f"The answer is JSON, but not {either(list(right))}."


CHECKS: dict[str, Callable[[Any, Sought], Awaitable[Finding]]] = {
    "exact": _exact,
    "contains": _contains,
    "substring": _substring,
    "regex": _regex,
    "number": result_checks.number,
    "json": _json,
    "fields": fields.find,
    "choice": result_checks.choice,
    "math": result_checks.math,
}


def _wanted(check: Check, expected: list[str]) -> list[str]:
    """An empty value is left out, since every answer would contain it."""
    return [value for value in (expected if check.value is None else [check.value]) if value]


def _as_words(answer: Any) -> str:
    """In JSON, the n of an escaped line break would join the word after it."""
    return answer if isinstance(answer, str) else re.sub(r"(?<!\\)\\[nrt]", " ", as_text(answer))
