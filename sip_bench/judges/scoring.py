"""Putting a run's judge and each case's own checks together."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from functools import partial

from sip_bench.core.errors import CallError, InputError
from sip_bench.core.options import option
from sip_bench.core.records import (
    GOAL,
    Answer,
    Case,
    CaseChecks,
    Check,
    CheckJudge,
    FunctionJudge,
    Judge,
    Message,
    Metric,
    ModelJudge,
    RetrievalJudge,
    Score,
    replies_in,
)
from sip_bench.core.records.transcripts import turns_in
from sip_bench.core.settings import Settings
from sip_bench.core.text import count, fingerprint
from sip_bench.judges import checks, fields, retrieval
from sip_bench.judges.checks import problem_with
from sip_bench.judges.function import code_hash, open_function
from sip_bench.judges.protocol import BuiltInJudges, Scorer, Scores
from sip_bench.judges.words import labels_among
from sip_bench.llm.caller import Caller
from sip_bench.llm.providers import endpoint_of
from sip_bench.llm.structured import without_thinking

REVISION = "3"
"""Raised whenever a built-in judge or check would score some answer differently."""


def identified(
    judge: Judge, settings: Settings, cases: Sequence[Case], judge_model: Callable[[], str | None]
) -> Judge:
    """The judge with the address, the code and the helper that it has here and now."""
    labels = _labels_for(judge, cases) if cases else judge.labels
    extractor = judge.name if isinstance(judge, ModelJudge) else None
    if isinstance(judge, CaseChecks) or (
        isinstance(judge, CheckJudge) and judge.check.reads_result(labels)
    ):
        extractor = judge_model()
    code = [REVISION]
    if isinstance(judge, FunctionJudge):
        code.append(code_hash(judge, settings))
    if labels or (extractor and not judge.model):
        code.append(fingerprint(labels, extractor)[:12])
    endpoint = endpoint_of(settings, [*filter(None, [judge.model or extractor])])
    here = {"endpoint": endpoint, "code_hash": "-".join(code)}
    return judge.model_copy(update=here | {"labels": labels, "extractor": extractor})


def _labels_for(judge: Judge, cases: Sequence[Case]) -> list[str]:
    """A part of a suite keeps the labels of the whole, which it may be too small to show."""
    labelled = [c for c in cases if any(check.looks_for_label for check in checks_of(c, judge))]
    expected = [case.expectation.expected for case in labelled]
    if labelled and all(len(each) == 1 and each[0] in judge.labels for each in expected):
        return judge.labels
    return labels_among(expected)


def may_extract(judge: Judge, case: Case) -> bool:
    """Whether a model may be asked to read this case's answer."""
    return bool(judge.extractor) and any(
        c.reads_result(judge.labels) for c in checks_of(case, judge)
    )


def validate(judge: Judge, cases: Sequence[Case]) -> None:
    """Refuse, before any call, a judge that could not score these cases."""
    faults = []
    for case in cases:
        truth, listed = case.expectation, checks_of(case, judge)
        if retrieval.kind_of(judge) == "context-recall" and not any(truth.expected[:1]):
            raise InputError(
                "context-recall looks for the expected answer in the context, and case "
                f'"{case.id}" has none. Give it one, or choose another judge.'
            )
        if truth.checks and truth.rubric and not judge.model:
            raise InputError(
                f'Case "{case.id}" has a rubric beside its checks, and {judge.name} cannot apply '
                f"it. Choose a model as the judge ({option('judge')}), or take the rubric out."
            )
        if isinstance(judge, CaseChecks) and not listed:
            raise InputError(
                f'Case "{case.id}" has no checks of its own. Give it one, or choose another judge.'
            )
        faults += [(case, c, problem) for c in listed if (problem := problem_with(c, case))]
    if faults:
        case, check, problem = faults[0]
        message = f'The check {check.name} cannot score case "{case.id}": {problem}.'
        if others := len({case.id for case, _, _ in faults}) - 1:
            message += f" {count(others, 'other case')} cannot be scored either."
        raise InputError(
            f"{message} Mend the case file, or choose another judge "
            f"({option('judge')}), such as a model."
        )


def asks_model(judge: Judge, case: Case) -> bool:
    """A case's own checks take the model's place, unless the case has a rubric as well."""
    replaced = checks_of(case, judge) and not case.expectation.rubric
    return bool(judge.model and not replaced)


def checks_of(case: Case, judge: Judge) -> list[Check]:
    if isinstance(judge, RetrievalJudge):
        return []
    return case.checks or ([judge.check] if isinstance(judge, CheckJudge) else [])


async def broken_on_the_way(
    scorer: Scorer, case: Case, unfinished: Answer, metric: Metric, caller: Caller
) -> Score | None:
    """The score of a trial with no answer, if what it had done by then is worse than nothing.

    A check that doing nothing fails too, such as that a tool was called, says only that it failed.
    """

    async def scored(transcript: list[Message]) -> Score:
        so_far = unfinished.model_copy(update={"transcript": transcript})
        said = [
            "\n".join(without_thinking(m.text) for m in turn.messages if m.role == "assistant")
            for turn in turns_in(so_far, case.input)
        ]
        turns = len(case.question.turns)
        output = said + [""] * (turns - len(said)) if turns > 1 else "\n\n".join(said)
        so_far = so_far.model_copy(update={"output": output})
        return (await scorer(case, so_far, caller))[metric.part or GOAL]

    with suppress(CallError, KeyError):
        given = await scored(unfinished.transcript)
        if given.value < metric.judge.scale[1] and given.value < (await scored([])).value:
            return given
    return None


@asynccontextmanager
async def open_scorer(
    judge: Judge, built_in: BuiltInJudges, settings: Settings, *, throughout: bool = False
) -> AsyncIterator[Scorer]:
    """Put a judge to work. A case's own checks come first, and may take its place."""
    async with _open_grader(judge, built_in, settings) as grade:

        async def score(case: Case, answer: Answer, caller: Caller) -> Scores:
            if not (listed := checks_of(case, judge)):
                return await grade(case, answer, caller)
            by_field = isinstance(judge, CheckJudge) and judge.by_field
            if by_field and not (throughout or case.checks):
                last_reply = replies_in(answer.output, case.input)[-1]
                return fields.scores(last_reply, case.expectation.expected, listed[0].ignore_case)
            checked = await checks.score(case, answer, listed, judge, caller, throughout)
            if checked.value == judge.scale[0] or not asks_model(judge, case):
                return {GOAL: checked}
            graded = (await grade(case, answer, caller))[GOAL]
            dimensions = checked.dimensions | graded.dimensions
            return {GOAL: Score(value=graded.value, dimensions=dimensions)}

        yield score


def _open_grader(
    judge: Judge, built_in: BuiltInJudges, settings: Settings
) -> AbstractAsyncContextManager[Scorer]:
    async def by_rules(case: Case, answer: Answer, _: Caller) -> Scores:
        return {GOAL: built_in.rules[judge.name].score(case, answer)}

    match judge:
        case FunctionJudge():
            return open_function(judge, settings)
        case ModelJudge():
            return nullcontext(partial(built_in.grade, judge))
        case RetrievalJudge():
            return nullcontext(partial(retrieval.score, judge))
    return nullcontext(by_rules)
