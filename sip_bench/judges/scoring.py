"""Putting a run's judge and each case's own checks together."""

from collections import Counter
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
    Dimension,
    FunctionJudge,
    Judge,
    Message,
    Metric,
    ModelJudge,
    RetrievalJudge,
    Scale,
    Score,
    replies_in,
)
from sip_bench.core.records.transcripts import turns_in
from sip_bench.core.settings import Settings
from sip_bench.core.text import count, fingerprint
from sip_bench.judges import checks, extraction, fields, retrieval, tool_checks
from sip_bench.judges.function import code_hash, open_function
from sip_bench.judges.protocol import BuiltInJudges, Scorer, Scores
from sip_bench.judges.words import labels_among
from sip_bench.llm.caller import Caller
from sip_bench.llm.providers import endpoint_of
from sip_bench.llm.structured import without_thinking

REVISION = "2"
"""Raised whenever a built-in judge or check would score some answer differently."""
_BANS = ("contains", "substring", "regex")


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
        faults += [(case, c, problem) for c in listed if (problem := _problem_with(c, case))]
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
    return case.expectation.checks or ([judge.check] if isinstance(judge, CheckJudge) else [])


async def run_checks(
    case: Case,
    answer: Answer,
    listed: list[Check],
    scale: Scale,
    *,
    throughout: bool = False,
    labels: Sequence[str] = (),
    extract: checks.Extract | None = None,
) -> Score:
    """The top of the scale if every check passes, else the bottom.

    Text is checked in the last reply. With `throughout`, what is forbidden is sought in every one.
    """
    expected, dimensions = case.expectation.expected, dict[str, Dimension]()
    *earlier, last_reply = replies_in(answer.output, case.input)
    if of_text := [check for check in listed if check.name not in tool_checks.NAMES]:
        checked = await checks.score(
            last_reply,
            of_text,
            expected,
            scale,
            case.question.options,
            question=case.text,
            labels=labels,
            extract=extract,
        )
        dimensions |= checked.dimensions
    if bans := [c for c in listed if throughout and c.negated and c.name in _BANS]:
        for said in (*earlier, *_asides(case, answer)):
            found_in = (await checks.score(said, bans, expected, scale)).dimensions
            dimensions |= {name: part for name, part in found_in.items() if part.score == scale[0]}
    seen = Counter[str]()
    for check in (check for check in listed if check.name in tool_checks.NAMES):
        found, reason = tool_checks.find(check, expected, case.input, answer)
        seen[name := f"not {check.name}" if check.negated else check.name] += 1
        label = name if seen[name] == 1 else f"{name} {seen[name]}"
        dimensions[label] = Dimension(score=scale[found != check.negated], reason=reason)
    value = min(part.score for part in dimensions.values())
    return Score(value=value, dimensions=dimensions)


def _asides(case: Case, answer: Answer) -> list[str]:
    """What a model wrote beside its calls of tools, which a user may be shown too."""
    messages = (each for turn in turns_in(answer, case.input) for each in turn.messages)
    return [without_thinking(each.text) for each in messages if each.tool_calls and each.text]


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


def _problem_with(check: Check, case: Case) -> str | None:
    expected = case.expectation.expected
    if check.name in tool_checks.NAMES:
        return tool_checks.problem_with(check, expected)
    return checks.problem_with(check, expected, case.question.options)


@asynccontextmanager
async def open_scorer(
    judge: Judge, built_in: BuiltInJudges, settings: Settings, *, throughout: bool = False
) -> AsyncIterator[Scorer]:
    """Put a judge to work. A case's own checks come first, and may take its place."""
    async with _open_grader(judge, built_in, settings) as grade:

        async def score(case: Case, answer: Answer, caller: Caller) -> Scores:
            if not (listed := checks_of(case, judge)):
                return await grade(case, answer, caller)
            if (
                isinstance(judge, CheckJudge)
                and judge.by_field
                and not (throughout or case.expectation.checks)
            ):
                last_reply = replies_in(answer.output, case.input)[-1]
                return fields.scores(last_reply, case.expectation.expected, listed[0].ignore_case)
            extract = (
                partial(extraction.extract, judge.extractor, caller) if judge.extractor else None
            )
            checked = await run_checks(
                case,
                answer,
                listed,
                judge.scale,
                throughout=throughout,
                labels=judge.labels,
                extract=extract,
            )
            if checked.value == judge.scale[0] or not asks_model(judge, case):
                return {GOAL: checked}
            graded = (await grade(case, answer, caller))[GOAL]
            return {
                GOAL: Score(value=graded.value, dimensions=checked.dimensions | graded.dimensions)
            }

        yield score


def _open_grader(
    judge: Judge, built_in: BuiltInJudges, settings: Settings
) -> AbstractAsyncContextManager[Scorer]:
    match judge:
        case FunctionJudge():
            return open_function(judge, settings)
        case ModelJudge():
            return nullcontext(partial(built_in.grade, judge))
        case RetrievalJudge():
            return nullcontext(partial(retrieval.score, judge))
    return nullcontext(partial(_by_rules, built_in, judge.name))


async def _by_rules(
    built_in: BuiltInJudges, name: str, case: Case, answer: Answer, _: Caller
) -> Scores:
    return {GOAL: built_in.rules[name].score(case, answer)}
