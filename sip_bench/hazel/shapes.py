"""HazelJS's JSON, and the checks that a value is in that form."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NotRequired, TypedDict

from sip_bench.core.errors import InputError


class CaseResult(TypedDict):
    id: str
    score: float
    durationMs: float
    costUsd: NotRequired[float]
    passed: bool
    error: NotRequired[str]


class BenchmarkRun(TypedDict):
    label: str
    commit: NotRequired[str]
    at: str
    cases: list[CaseResult]
    averageScore: float
    averageDurationMs: float
    passRate: float


class ScoreChange(TypedDict):
    id: str
    baselineScore: float
    candidateScore: float


class BenchmarkComparison(TypedDict):
    baseline: BenchmarkRun
    candidate: BenchmarkRun
    scoreDelta: float
    durationDeltaMs: float
    passRateDelta: float
    regressions: list[ScoreChange]
    improvements: list[ScoreChange]


def check_run(run: Any, name: str) -> None:
    if not isinstance(run, Mapping) or not isinstance(run.get("cases"), list):
        raise InputError(
            f"The {name} is not a HazelJS run: it has no list of cases. "
            "Give what run_benchmark returned, or a run file read with json.load."
        )
    for place, result in enumerate(run["cases"], start=1):
        check_result(result, f"Case {place} of the {name}")
    _check_numbers(run, f"The {name}", "averageScore", "averageDurationMs", "passRate")


def check_result(result: Any, name: str) -> None:
    check_id(result, name)
    _check_numbers(result, name, "score", "durationMs")
    if result.get("passed") not in (True, False):
        raise InputError(f'{name} needs true or false as "passed", not {result.get("passed")!r}.')


def check_id(case: Any, name: str) -> None:
    if not isinstance(case, Mapping) or not isinstance(case.get("id"), str | int):
        raise InputError(f'{name} has no id. Give each case as a dict with an "id".')


def _check_numbers(values: Mapping[str, Any], name: str, *keys: str) -> None:
    for key in keys:
        value = values.get(key)
        if not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(f'{name} needs a number as "{key}", not {value!r}.')
