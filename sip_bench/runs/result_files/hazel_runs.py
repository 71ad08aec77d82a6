"""The file that HazelJS's benchmark writes for a run."""

from collections import Counter

from pydantic import BaseModel, Field, StrictFloat

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.runs.result_files.sheets import ScoredAnswer, Sheet


class _Case(BaseModel):
    id: str
    score: StrictFloat
    latency_ms: float | None = Field(None, alias="durationMs")
    cost_usd: float | None = Field(None, alias="costUsd")
    error: str | None = None


class _Run(BaseModel):
    cases: list[_Case] = Field(min_length=1)


def read_run(name: str, content: Json) -> Sheet:
    answers = [ScoredAnswer(**dict(case)) for case in _Run(**content).cases]
    [(case_id, times)] = Counter(answer.id for answer in answers).most_common(1)
    if times > 1:
        raise InputError(f'{name} has the id "{case_id}" twice. Give each case one score.')
    return Sheet(name, answers)
