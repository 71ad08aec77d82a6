"""The check `fields`: a JSON answer against the expected object, one field at a time."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sip_bench.core.records import Case, CheckJudge, Json, Judge, Metric, Role, Score
from sip_bench.core.records.metrics import FIELD_PREFIX
from sip_bench.core.text import trim
from sip_bench.judges.findings import Finding, Sought, json_or_none, same_json
from sip_bench.judges.protocol import Scores, explained
from sip_bench.stats.power import FEWEST_UNITS

_FENCED = re.compile(r"```[ \w]*\n?(.*?)```", re.DOTALL)
_NO_OBJECT = "The answer holds no single JSON object."

Path = tuple[str, ...]
Faults = dict[str, str | None]
"""What is wrong with each field, if anything."""


def expected_fields(text: str) -> dict[Path, Any]:
    """Each field by its path. An object inside it gives its own fields, and a list is one field."""
    value = json_or_none(text)
    return _leaves(value, ()) if isinstance(value, dict) else {}


def guards(judge: Judge, cases: Sequence[Case]) -> list[Metric]:
    """A guard for each field that enough cases expect. A rarer one counts only in the total."""
    if not (isinstance(judge, CheckJudge) and judge.by_field):
        return []
    units = defaultdict(set)
    for case in (case for case in cases if not case.checks):
        first, *others = map(expected_fields, filter(None, case.expectation.expected))
        for path in (path for path in first if all(path in other for other in others)):
            units[FIELD_PREFIX + ".".join(path)].add(case.unit)
    names = (name for name, each in units.items() if len(each) >= FEWEST_UNITS)
    return [Metric(name=name, role=Role.GUARD, judge=judge, part=name) for name in names]


def scores(answer: Any, expected: list[str], ignore_case: bool) -> Scores:
    """The share of the fields that are right, and beside it a score for each field."""
    given = _object_in(answer)
    faults = _faults(given, Sought([*filter(None, expected)], ignore_case))
    each = {FIELD_PREFIX + name: Score(value=not fault) for name, fault in faults.items()}
    reason = _NO_OBJECT if given is None else _reason(faults)
    return each | explained("fields", _share_right(faults), reason, unreadable=given is None)


async def find(answer: Any, sought: Sought) -> Finding:
    """As a must, a guard or a case's own check, it passes only if every field is right."""
    if (given := _object_in(answer)) is None:
        return None, _NO_OBJECT
    faults = _faults(given, sought)
    return not any(faults.values()), _reason(faults)


def _object_in(answer: Any) -> Json | None:
    """The whole answer, else the one object that it fences, else what its outer braces hold."""
    if not isinstance(answer, str):
        return answer if isinstance(answer, dict) else None
    if (whole := json_or_none(answer)) is not None:
        return whole if isinstance(whole, dict) else None
    fenced = [found for found in map(json_or_none, _FENCED.findall(answer)) if found is not None]
    first, *others = fenced or [json_or_none(answer[answer.find("{") : answer.rfind("}") + 1])]
    return first if isinstance(first, dict) and all(each == first for each in others) else None


def _faults(given: Json | None, sought: Sought) -> Faults:
    """The faults against whichever of the expected objects the answer comes nearest."""
    each = (
        {".".join(path): _fault(given, path, due, sought) for path, due in fields.items()}
        for fields in map(expected_fields, sought.values)
    )
    return max(each, key=_share_right)


def _fault(given: Json | None, path: Path, due: Any, sought: Sought) -> str | None:
    """A field that is left out counts as null."""
    value: Any = given
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    if given is not None and same_json(value, due, lambda text: sought.folded(text).strip()):
        return None
    return (
        f"{'.'.join(path)} is {'missing' if value is None else _shown(value)}, not {_shown(due)}."
    )


def _leaves(fields: Json, path: Path) -> dict[Path, Any]:
    leaves: dict[Path, Any] = {}
    for key, value in fields.items():
        is_object = isinstance(value, dict) and value
        leaves |= _leaves(value, (*path, key)) if is_object else {(*path, key): value}
    return leaves


def _share_right(faults: Faults) -> float:
    return sum(not fault for fault in faults.values()) / len(faults)


def _reason(faults: Faults) -> str:
    wrong = [*filter(None, faults.values())]
    return " ".join([f"Fields right: {len(faults) - len(wrong)} of {len(faults)}.", *wrong[:10]])


def _shown(value: Any) -> str:
    return trim(json.dumps(value, ensure_ascii=False), 120)
