"""The pass-or-fail checks of an answer."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from sip_bench.core.json_values import as_text, parse_json
from sip_bench.core.options import option
from sip_bench.core.records import Answer, Case, Check, Dimension, Judge, Score, replies_in
from sip_bench.core.records.transcripts import turns_in
from sip_bench.judges import choices, fields, mathematics, patterns, result_checks, tool_checks
from sip_bench.judges.extraction import extract
from sip_bench.judges.findings import (
    Finding,
    Sought,
    either,
    json_or_none,
    quoted,
    same_json,
    wanted,
)
from sip_bench.judges.numbers import expected_number
from sip_bench.judges.words import places
from sip_bench.llm.caller import Caller
from sip_bench.llm.structured import without_thinking

_BANS = ("contains", "substring", "regex")


async def score(
    case: Case, answer: Answer, checks: list[Check], judge: Judge, caller: Caller, throughout: bool
) -> Score:
    """The top of the judge's scale if every check passes, else the bottom.

    Text is checked in the last reply. With `throughout`, what is forbidden is sought in every one.
    """
    expected, options = case.expectation.expected, case.input.get("options", {})
    *earlier, last = replies_in(answer.output, case.input)

    async def find(check: Check) -> Finding:
        if check.name in tool_checks.NAMES:
            return tool_checks.find(check, expected, case.input, answer)
        labels = judge.labels if check.looks_for_label else ()
        sought = Sought(wanted(check, expected), check.ignore_case, options, case.text, labels)
        # What is forbidden is forbidden anywhere: "refund" is in "refunded".
        read = _substring if check.name == "contains" and check.negated else CHECKS[check.name]
        if throughout and check.negated and check.name in _BANS:
            for said in (*earlier, *_asides(case, answer)):
                if (finding := await read(said, sought))[0]:
                    return finding
        found, reason = await read(last, sought)
        if found is not None or not (judge.extractor and check.reads_result(labels)):
            return found, reason
        if not (result := await extract(judge.extractor, caller, as_text(last), check, sought)):
            return None, f"{reason} The judge model found no single final answer in it either."
        found, reason = await read(result, sought)
        return found, f"The judge model read the reply as {quoted(result)}. {reason}"

    dimensions, seen = {}, Counter[str]()
    for check in checks:
        found, reason = await find(check)
        name = f"not {check.name}" if check.negated else check.name
        seen[name] += 1
        label = name if seen[name] == 1 else f"{name} {seen[name]}"
        mark = judge.scale[found is (not check.negated)]
        dimensions[label] = Dimension(score=mark, reason=reason, unreadable=found is None)
    return Score(value=min(part.score for part in dimensions.values()), dimensions=dimensions)


def _asides(case: Case, answer: Answer) -> list[str]:
    """What a model wrote beside its calls of tools, which a user may be shown too."""
    messages = (each for turn in turns_in(answer, case.input) for each in turn.messages)
    return [without_thinking(each.text) for each in messages if each.tool_calls and each.text]


def problem_with(check: Check, case: Case) -> str | None:
    """Why no answer to a case could be checked, if that is so."""
    if check.name in tool_checks.NAMES:
        return tool_checks.problem_with(check, case.expectation.expected)
    if check.name not in CHECKS:
        return f"there is no such check; choose from {', '.join(CHECKS)}"
    values = wanted(check, case.expectation.expected)
    if not values and check.name != "json":
        return "it has no expected answer"
    for value in values:
        if check.name == "regex":
            try:
                patterns.compiled(value)
            except ValueError as error:
                return f"{quoted(value)} is not a pattern that can be used ({error})"
        elif fault := _fault_in(value, check.name, case.input.get("options", {})):
            return f"its expected answer, {quoted(value)}, {fault}"
    return None


def _fault_in(expected: str, check: str, options: Mapping[str, str]) -> str | None:
    match check:
        case "number":
            if (number := expected_number(expected)) is None:
                return "holds no number"
            if not number.stands_alone:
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
        same_text = sought.folded(text).strip() == sought.folded(value).strip()
        if same_text or (not isinstance(answer, str) and same_json(answer, json_or_none(value))):
            return True, f"The answer is {quoted(value)}."
    return False, f"The answer is {quoted(text)}, not {either(sought.values)}."


async def _contains(answer: Any, sought: Sought) -> Finding:
    if sought.labels:
        return await result_checks.label(answer, sought)
    text = sought.folded(_as_words(answer))
    for value in sought.values:
        if places(sought.folded(value), text):
            return True, f"The answer contains {quoted(value)}."
    if (await _substring(answer, sought))[0]:
        return False, f"The answer has {either(sought.values)} only inside a word or a number."
    return False, f"The answer does not contain {either(sought.values)}."


async def _substring(answer: Any, sought: Sought) -> Finding:
    text = sought.folded(as_text(answer))
    for value in sought.values:
        if sought.folded(value) in text:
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


def _as_words(answer: Any) -> str:
    """In JSON, the n of an escaped line break would join the word after it."""
    return answer if isinstance(answer, str) else re.sub(r"(?<!\\)\\[nrt]", " ", as_text(answer))
