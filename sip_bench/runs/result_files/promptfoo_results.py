"""The file that `promptfoo eval --output results.json` writes."""

import json
import unicodedata
from collections import Counter, defaultdict

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Json
from sip_bench.core.text import fingerprint, one_line, trim
from sip_bench.runs.result_files.sheets import ScoredAnswer, Sheet, groups_in

_JUDGE = "promptfoo's assertions"
_OF_A_TEST = ("assert", "description", "threshold", "options")
_ERROR = 2
"""The `failureReason` of an error. A failed assertion has 1, and fills in `error` too."""


def is_results(content: Json) -> bool:
    return "results" in content and "cases" not in content


def read_columns(name: str, content: Json) -> list[Sheet]:
    """A sheet for each pair of a prompt and a provider, in the order of promptfoo's columns."""
    summary = content["results"] if isinstance(content["results"], dict) else content
    columns = defaultdict(list)
    for row in sorted(summary["results"], key=lambda row: (row["promptIdx"], row["testIdx"])):
        columns[row["promptIdx"]].append(row)
    sheets = []
    for number, rows in enumerate(columns.values(), 1):
        label = _label(number, rows[0]) if len(columns) > 1 else name
        provider = rows[0].get("provider")
        model = provider.get("id") if isinstance(provider, dict) else None
        sheets.append(Sheet(label, _answers(rows), _JUDGE, model))
    return sheets or [Sheet(name, [])]


def _label(number: int, row: Json) -> str:
    provider = row["provider"].get("label") or row["provider"]["id"]
    return f"#{number} {provider}, {trim(one_line(row['prompt']['label']), 40)}"


def _answers(rows: list[Json]) -> list[ScoredAnswer]:
    """Rows with equal variables are repeats only if the rest of their tests is equal too."""
    answers = [*map(_answer, rows)]
    tests = [fingerprint([row["testCase"].get(key) for key in _OF_A_TEST])[:8] for row in rows]
    distinct = {(answer.id, test) for answer, test in zip(answers, tests, strict=True)}
    kinds = Counter(case_id for case_id, _ in distinct)
    return [
        answer.model_copy(update={"id": f"{answer.id}-{test}"}) if kinds[answer.id] > 1 else answer
        for answer, test in zip(answers, tests, strict=True)
    ]


def _answer(row: Json) -> ScoredAnswer:
    test, response = row["testCase"], row.get("response") or {}
    # A test's position shifts when another is added, and with each repeat. Its variables do not.
    variables = {k: v for k, v in sorted((test.get("vars") or {}).items()) if not k.startswith("_")}
    text = json.dumps(variables, ensure_ascii=False) if variables else test.get("description")
    broke = row.get("failureReason") == _ERROR or _grader_broke(row.get("gradingResult") or {})
    by_rubric = any("rubric" in each.get("type", "") for each in test.get("assert") or [])
    graded = not broke and not response.get("error")
    return ScoredAnswer(
        id=fingerprint(unicodedata.normalize("NFC", text))[:12] if text else str(row["testIdx"]),
        score=row["score"] if graded else None,
        others={"pass": row["success"], **(row.get("namedScores") or {})} if graded else {},
        text=text or "",
        truth={"assert": test.get("assert") or []},
        output=response.get("output"),
        length=len(as_text(response.get("output") or "")) if by_rubric else None,
        cost_usd=None if response.get("cached") else row.get("cost"),
        latency_ms=None if response.get("cached") else row.get("latencyMs"),
        error=None if graded else row.get("error"),
        **groups_in(test.get("metadata")),
    )


def _grader_broke(grading: Json) -> bool:
    parts = grading.get("componentResults") or []
    return bool((grading.get("metadata") or {}).get("graderError")) or any(
        _grader_broke(part) for part in parts if part
    )
