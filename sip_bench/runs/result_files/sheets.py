"""What another tool's results come to, whichever tool wrote them."""

import hashlib
import math
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

from pydantic import FiniteFloat, field_validator

from sip_bench.core.errors import InputError
from sip_bench.core.records import (
    GOAL,
    CaseSummary,
    ImportedJudge,
    Json,
    Metric,
    Outcome,
    Record,
    Run,
    Scale,
    Score,
    Status,
    Suite,
    Trial,
    Variant,
)
from sip_bench.core.records.judges import UNNAMED_JUDGE
from sip_bench.suites.clusters import CONVERSATION_IDS
from sip_bench.tables.columns import name_key
from sip_bench.tables.files import File
from sip_bench.verdicts.results import LENGTH, Results


class ScoredAnswer(Record):
    """One answer to a case. Several with one id are its repeats."""

    id: str
    score: float | None
    """An error gives no score, since the tool does not say whose fault it was."""
    others: dict[str, FiniteFloat] = {}
    """Further scores, by name."""
    text: str = ""
    truth: Json = {}
    output: Any = None
    category: str | None = None
    cluster: str | None = None
    cost_usd: float | None = None
    latency_ms: float | None = None
    error: str | None = None
    length: float | None = None
    """Where a model may have judged it."""

    @field_validator("score")
    @classmethod
    def _finite(cls, score: float | None) -> float | None:
        return score if score is not None and math.isfinite(score) else None

    @field_validator("id")
    @classmethod
    def _in_one_form(cls, case_id: str) -> str:
        return unicodedata.normalize("NFC", case_id)


@dataclass(frozen=True)
class Sheet:
    """The answers of one variant."""

    label: str
    answers: list[ScoredAnswer]
    judge: str | None = None
    """The scorer and its settings, if the file names them."""
    model: str | None = None


def as_results(file: File, sheet: Sheet, scale: Scale) -> Results:
    if not sheet.answers:
        raise InputError(f"{file.name} holds no results.")
    described = set(CaseSummary.model_fields)
    cases = {a.id: CaseSummary(**a.model_dump(include=described)) for a in sheet.answers}
    repeats, trials = Counter[str](), []
    for number, answer in enumerate(sheet.answers):
        trials.append(_trial(number, repeats[answer.id], answer))
        repeats[answer.id] += 1
    suite = Suite(name=file.name, case_count=len(cases))
    judge = ImportedJudge(name=sheet.judge or UNNAMED_JUDGE, scale=scale)
    run = Run(
        id=hashlib.sha256(file.data + sheet.label.encode()).hexdigest()[:12],
        suite_id=suite.id,
        label=sheet.label,
        variant=Variant(target=sheet.label, model=sheet.model),
        metrics=[Metric(judge=judge)],
        repeats=max(repeats.values()),
        concurrency=1,
        pass_mark=0.7,
        status=Status.COMPLETE,
    )
    return Results(run=run, suite=suite, cases=cases, trials=trials, scores_only=True)


def _trial(number: int, repeat: int, answer: ScoredAnswer) -> Trial:
    values = answer.others | ({} if answer.score is None else {GOAL: answer.score})
    return Trial(
        id=number,
        case_id=answer.id,
        repeat=repeat,
        outcome=Outcome.UNSCORED if answer.score is None else Outcome.SCORED,
        scores={name: Score(value=value) for name, value in values.items()},
        extra={} if answer.length is None else {LENGTH: answer.length},
        **answer.model_dump(include={"output", "error", "cost_usd", "latency_ms"}),
    )


def groups_in(metadata: Json | None) -> Json:
    """A case's category and cluster, where its metadata has them."""
    given = {name_key(key): value for key, value in (metadata or {}).items() if value is not None}
    cluster = next((given[key] for key in ("cluster", *CONVERSATION_IDS) if key in given), None)
    named = {"category": given.get("category"), "cluster": cluster}
    return {key: str(value) for key, value in named.items() if value is not None}
