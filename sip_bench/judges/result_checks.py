"""The checks that find the one result in a free reply: a number, option, expression or label."""

from typing import Any

from sip_bench.core.json_values import as_text
from sip_bench.judges import choices, mathematics, words
from sip_bench.judges.findings import Finding, Sought, either, quoted
from sip_bench.judges.numbers import expected_number, final_number
from sip_bench.judges.units import unit_of


async def number(answer: Any, sought: Sought) -> Finding:
    text = as_text(answer)
    right = {value: found for value in sought.values if (found := expected_number(value))}
    expected = either([found.spelling for found in right.values()])
    if (given := final_number(text)) is None:
        return None, f"The answer holds no number to compare with {expected}."
    said = quoted(given.spelling)
    if not given.stands_alone:
        return None, f"The answer's number, {said}, is not clearly its whole result."
    reason = f"The answer's number is {said}, not {expected}."
    for value, due in right.items():
        if given.equals(due, sought.question):
            if not (clash := _other_unit(given.spelling, text, due.spelling, value)):
                return True, f"The answer's number, {said}, equals {expected}."
            reason = clash
    return False, reason


async def choice(answer: Any, sought: Sought) -> Finding:
    right = [choices.expected_choice(value, sought.options) or value for value in sought.values]
    letter = choices.picked(as_text(answer), sought.options)
    if letter is None:
        return None, f"The answer picks no single option to compare with {either(right)}."
    if letter in right:
        return True, f"The answer picks {quoted(letter)}."
    return False, f"The answer picks {quoted(letter)}, not {either(right)}."


async def math(answer: Any, sought: Sought) -> Finding:
    text = as_text(answer)
    right = {value: mathematics.final_expression(value) or value for value in sought.values}
    expected = either([*right.values()])
    if (given := mathematics.final_expression(text)) is None:
        return None, f"The answer has no clear result to compare with {expected}."
    reason = f"The answer's result is {quoted(given)}, not {expected}."
    for value, due in right.items():
        if (same := await mathematics.equal(due, given)) is None:
            return None, f"The answer's result, {quoted(given)}, cannot be read as mathematics."
        if same:
            if not (clash := _other_unit(given, text, due, value)):
                return True, f"The answer's result, {quoted(given)}, equals {quoted(due)}."
            reason = clash
    return False, reason


async def label(answer: Any, sought: Sought) -> Finding:
    """`contains` in a suite of labels, where an answer that lists them all has picked none."""
    spelled = {sought.folded(each): each for each in (*sought.labels, *sought.values)}
    named = [spelled[each] for each in words.labels_picked(sought.folded(as_text(answer)), spelled)]
    if named[1:]:
        return None, f"The answer names several labels: {', '.join(map(quoted, named))}."
    if not named:
        return False, f"The answer does not contain {either(sought.values)}."
    if named[0] in sought.values:
        return True, f"The answer contains {quoted(named[0])}."
    return False, f"The answer gives {quoted(named[0])}, not {either(sought.values)}."


def _other_unit(given: str, answer: str, due: str, expected: str) -> str | None:
    """The reason, if both results have a unit and the two differ."""
    theirs, ours = unit_of(given, answer), unit_of(due, expected)
    if theirs and ours and theirs != ours:
        return f"The answer's result is in {theirs}, not in {ours}."
    return None
