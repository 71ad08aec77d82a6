"""One entry for each trace, where a log has a row for each of its steps."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from sip_bench.core.records import Json
from sip_bench.improve.logs.wrappers import Unusable, chat_in, spoken
from sip_bench.tables.columns import name_key
from sip_bench.tables.preview import Preview
from sip_bench.tables.rows import Row, cell_text

_MODEL_CALLS = ("generation", "llm")
_WHOLE_TASKS = (*_MODEL_CALLS, "span", "agent", "chain")
_STEPS = (*_WHOLE_TASKS, "tool", "event", "retriever", "embedding", "evaluator", "guardrail")


def one_per_trace(rows: list[Row], preview: Preview) -> list[Row]:
    """Langfuse's observations and LangSmith's runs name their trace and their parent."""
    entries, traces = [], defaultdict(list)
    for row in rows:
        trace = cell_text(_get(row.cells, "traceid"))
        if trace and (_kind(row.cells) in _STEPS or _parent(row.cells)):
            traces[trace].append(row)
        else:
            entries.append(Row(row.number, _with_own_input(row.cells)))
    for steps in traces.values():
        main = _main_step([row.cells for row in steps])
        for row in steps:
            if row.cells is main:
                entries.append(row)
            elif main:
                preview.leave_out(row, "a step inside a trace")
            else:
                preview.leave_out(row, "a step of a trace whose question is not known")
    return sorted(entries, key=lambda row: row.number)


def _with_own_input(entry: Json) -> Json:
    """A trace that has no input of its own takes that of its main step."""
    trace = entry["trace"] if isinstance(entry.get("trace"), dict) else entry
    steps = entry.get("observations") or trace.get("observations")
    if trace.get("input") or not isinstance(steps, list):
        return entry
    main = _main_step([step for step in steps if isinstance(step, dict)]) or {}
    return entry | {"input": main.get("input"), "output": main.get("output")}


def _main_step(steps: list[Json]) -> Json | None:
    """The root, or else the last call of a model, if every call was about the same question.

    Otherwise a rewritten query, or a guard's own prompt, could pass for what the user asked.
    """
    steps = sorted(steps, key=lambda step: cell_text(_get(step, "starttime")))
    roots = [step for step in steps if not _parent(step) and _kind(step) in _WHOLE_TASKS]
    calls = [step for step in steps if _kind(step) in _MODEL_CALLS]
    if len(roots) == 1 and _question(roots[0]):
        return roots[0]
    questions = set(map(_question, calls))
    return calls[-1] if len(questions) == 1 and None not in questions else None


def _question(step: Json) -> str | None:
    with suppress(Unusable):
        messages = spoken(chat_in(_get(step, "input") or _get(step, "inputs")))
        return next((each.text for each in reversed(messages) if each.role == "user"), None)
    return None


def _kind(step: Json) -> str:
    return cell_text(_get(step, "runtype") or _get(step, "type")).lower()


def _parent(step: Json) -> Any:
    return _get(step, "parentobservationid") or _get(step, "parentrunid")


def _get(step: Json, name: str) -> Any:
    """Downloads spell a field as traceId, and exports to storage as trace_id."""
    return next((value for key, value in step.items() if name_key(key) == name), None)
