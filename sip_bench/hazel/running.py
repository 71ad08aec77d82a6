"""Scoring cases one after another, and summing up the results."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import reduce
from inspect import isawaitable, iscoroutinefunction
from operator import add
from typing import Any, SupportsFloat, TypeVar, cast

from sip_bench.core.errors import InputError
from sip_bench.hazel.shapes import BenchmarkRun, CaseResult, check_id, check_result

PASS_MARK = 0.7

Case = TypeVar("Case", bound=Mapping[str, Any])
Scored = float | Mapping[str, Any]
"""A score, or a dict with `score` and perhaps `passed`, `durationMs` and `costUsd`."""
Scorer = Callable[[Case], Scored | Awaitable[Scored]]


def run_benchmark(
    label: str, cases: Iterable[Case], scorer: Scorer[Case], *, commit: str | None = None
) -> BenchmarkRun:
    """Give each case to a plain or async scorer. One that raises fails its case, not the run."""
    with suppress(RuntimeError):  # No loop is running.
        if iscoroutinefunction(scorer) and asyncio.get_running_loop():
            raise InputError("An event loop is running here. Use `await run_benchmark_async(...)`.")
    results: list[CaseResult] = []
    # One loop for all cases, since a scorer's async client is tied to the first that it meets.
    with closing(asyncio.Runner()) as runner:
        for case in _checked(cases, scorer):
            with _scoring(case["id"], results) as keep:
                scored = scorer(case)
                keep(runner.run(_awaited(scored)) if isawaitable(scored) else scored)
    return summarize_benchmark_run(label, results, commit)


async def run_benchmark_async(
    label: str, cases: Iterable[Case], scorer: Scorer[Case], *, commit: str | None = None
) -> BenchmarkRun:
    """`run_benchmark`, for code that is already in an event loop."""
    results: list[CaseResult] = []
    for case in _checked(cases, scorer):
        with _scoring(case["id"], results) as keep:
            keep(await _awaited(scorer(case)))
    return summarize_benchmark_run(label, results, commit)


def summarize_benchmark_run(
    label: str, cases: Iterable[CaseResult], commit: str | None = None
) -> BenchmarkRun:
    """A run made of results that you already have, dated now."""
    results = list(cases)
    for place, result in enumerate(results, start=1):
        check_result(result, f"Case {place}")
    run = {
        "label": label,
        "commit": commit,
        "at": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "cases": results,
        "averageScore": _average([result["score"] for result in results]),
        "averageDurationMs": _average([result["durationMs"] for result in results]),
        "passRate": _average([result["passed"] for result in results]),
    }
    return cast(BenchmarkRun, _present(run))


def _checked(cases: Iterable[Case], scorer: object) -> list[Case]:
    """Scoring may cost money, so a fault in the last case is found before the first is scored."""
    if not callable(scorer):
        raise InputError("The scorer must be a function that takes a case and returns its score.")
    listed = list(cases)
    for place, case in enumerate(listed, start=1):
        check_id(case, f"Case {place}")
    return listed


@contextmanager
def _scoring(case_id: str, results: list[CaseResult]) -> Iterator[Callable[[Scored], None]]:
    """Adds one result: the one that the block keeps, or a failure if the block raises."""
    started = time.perf_counter()

    def keep(scored: Scored) -> None:
        results.append(_result(case_id, scored, (time.perf_counter() - started) * 1000))

    try:
        yield keep
    except Exception as error:
        message = str(error) or type(error).__name__
        results.append(CaseResult(id=case_id, score=0, durationMs=0, passed=False, error=message))


def _result(case_id: str, scored: Scored, elapsed_ms: float) -> CaseResult:
    stated = _present(scored if isinstance(scored, Mapping) else {"score": scored})
    score = _number(stated, "score")
    result = {
        "id": case_id,
        "score": score,
        "durationMs": _number(stated, "durationMs") if "durationMs" in stated else elapsed_ms,
        "costUsd": _number(stated, "costUsd") if "costUsd" in stated else None,
        "passed": bool(stated.get("passed", score >= PASS_MARK)),
    }
    return cast(CaseResult, _present(result))


def _number(stated: Mapping[str, Any], key: str) -> float:
    """A plain float, since JSON can hold neither numpy's numbers nor NaN."""
    value = stated.get(key)
    if not isinstance(value, SupportsFloat) or not math.isfinite(value):
        raise InputError(f'The scorer must give a number as "{key}", not {value!r}.')
    return float(value)


async def _awaited(scored: Scored | Awaitable[Scored]) -> Scored:
    return await scored if isawaitable(scored) else scored


def _average(values: list[float]) -> float:
    # From Python 3.12, `sum` corrects rounding errors, and so would differ from JavaScript's.
    return reduce(add, values, 0.0) / len(values) if values else 0


def _present(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
