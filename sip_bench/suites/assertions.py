"""A case's own checks, under our names or promptfoo's. One that we lack is refused by name."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import CHECK_NAMES, Check
from sip_bench.core.text import one_line
from sip_bench.tables.rows import cell_text, quoted

_WRITTEN = re.compile(r"(not-)?(i)?([a-z]+)(?::\s*(.*))?", re.DOTALL | re.IGNORECASE)

_SAME = {"equals": "exact", "contains": "substring", "icontains": "substring", "regex": "regex"}
_RUBRICS = ("llm-rubric", "grade")
SUPPORTED = (
    "equals, contains, icontains, contains-any, contains-all, icontains-any, icontains-all, "
    "starts-with, regex and is-json, each also with not-, and llm-rubric"
)
# All that promptfoo takes for a type in a cell. Any other text is an answer to be equalled.
_IN_A_CELL = re.compile(
    r"""((?:not-)?(?:
        equals|i?contains(?:-[a-z]+)?|starts-with|regex|is-(?:json|xml|sql|html|refusal|valid-[\w-]+)
        |llm-rubric|similar(?::(?:cosine|dot|euclidean))?|levenshtein|rouge-\w|bleu|gleu|meteor
        |javascript|python|ruby|webhook|cost|latency|perplexity(?:-score)?|factuality|g-eval|pi
        |model-graded-[\w-]+|answer-relevance|context-(?:faithfulness|recall|relevance)|classifier
        |conversation-relevance|moderation|guardrails|finish-reason|select-best|max-score|word-count
        |search-rubric|tool-call-f1|skill-used|trace-[\w-]+|trajectory(?=:)|(?:grade|fn|eval)(?=:)
    ))(?:\([\d.]+\))?(?::(.*))?""",
    re.DOTALL | re.VERBOSE,
)


class Lacking(Exception):
    """Names a feature of promptfoo's that Sip Bench does not have."""


def read_checks(text: str) -> list[Check]:
    """Read one check from each line, such as `number` or `not-icontains: sorry`."""
    return [_check(line.strip()) for line in text.splitlines() if line.strip()]


def _check(line: str) -> Check:
    found = _WRITTEN.fullmatch(line)
    if not found or (name := found[3].lower()) not in CHECK_NAMES:
        raise InputError(
            f"names the check {quoted(line)}. The checks are {', '.join(CHECK_NAMES)}. "
            "Correct it, or choose another column for the check."
        )
    negated, ignore_case, _, value = found.groups()
    return Check(
        name=name, value=value or None, ignore_case=bool(ignore_case), negated=bool(negated)
    )


def write_checks(checks: Iterable[Check]) -> str:
    return "\n".join(map(_written, checks))


def _written(check: Check) -> str:
    name = f"i{check.name}" if check.ignore_case else check.name
    if check.negated:
        name = f"not-{name}"
    return name if check.value is None else f"{name}: {check.value}"


def assertion_in_cell(text: str) -> dict[str, Any]:
    found = _IN_A_CELL.fullmatch(text)
    if not found:
        return {"type": "equals", "value": text}
    return {"type": found[1], "value": (found[2] or "").strip()}


def translate(kind: str, value: Any) -> list[Check] | str:
    """A promptfoo assertion as checks, or as a rubric."""
    plain = kind.removeprefix("not-")
    negated, ignore_case = plain != kind, plain.startswith("icontains")
    several = re.fullmatch(r"i?contains-(any|all)", plain)
    if several and isinstance(value, str):
        parts = csv.reader([one_line(value)], skipinitialspace=True)
        value = [part.strip() for part in next(parts, [])]
    values = [cell_text(item) for item in value] if isinstance(value, list) else [cell_text(value)]

    def check(name: str, value: str | None) -> Check:
        return Check(name=name, value=value, ignore_case=ignore_case, negated=negated)

    if plain == "is-json":
        if value:
            raise Lacking("is-json with a schema")
        return [check("json", None)]
    if not (several or plain in _SAME or plain == "starts-with" or kind in _RUBRICS):
        raise Lacking(kind)
    if not values or not all(values):
        raise InputError(f"has the assertion {quoted(kind)} with no value. Give it one.")
    if kind in _RUBRICS:
        return cell_text(value)
    if plain == "equals" and isinstance(value, dict | list):
        return [check("json", cell_text(value))]
    if plain == "starts-with":
        return [check("regex", rf"\A{re.escape(cell_text(value))}")]
    if not several:
        return [check(_SAME[plain], cell_text(value))]
    if several[1] == "any":
        return [check("regex", "|".join(map(re.escape, values)))]
    if negated:
        return [check("regex", r"(?s)\A" + "".join(f"(?=.*{re.escape(v)})" for v in values))]
    return [check("substring", item) for item in values]
