"""From what a person wrote for a judge, a guard or a must, to the metric that it stands for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.project import JudgeEntry
from sip_bench.core.records import (
    GOAL,
    Case,
    CaseChecks,
    CheckJudge,
    FunctionJudge,
    Judge,
    Metric,
    ModelJudge,
    RetrievalJudge,
    Role,
    RulesJudge,
    Run,
)
from sip_bench.core.records.judges import OWN_CHECKS, RETRIEVAL_MEASURES
from sip_bench.core.records.metrics import COST, FAILURES, LATENCY
from sip_bench.core.settings import Settings
from sip_bench.judges import fields
from sip_bench.judges.scoring import identified, validate
from sip_bench.llm.providers import default_model, usable_model
from sip_bench.runs.options import RunOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.assertions import read_checks
from sip_bench.suites.domain import Domain

_NAMED = re.compile(r"\s*(\w[\w .-]*?)\s*=\s*")
_BUILT_IN_GUARD = re.compile(rf"{FAILURES}|(?:{COST}|{LATENCY})(?::.*)?")


def offered_judges(domain: Domain, settings: Settings) -> list[str]:
    """The judges that are not just a model's name."""
    return [*domain.judges.without_model, *domain.judges.retrieval, *settings.project.judges]


def frozen(ws: Workspace, metrics: list[Metric], cases: Sequence[Case] = ()) -> list[Metric]:
    """The metrics with each judge as it is here and now. One that cannot score is refused.

    The goal comes first.
    """
    if cases:
        metrics = [metric for metric in metrics if not metric.guards_field]
    for metric in metrics:
        if metric.judge.prompt:
            ws.prompts.check(metric.judge.prompt)
            usable_model(ws.settings, metric.judge.model or "")
        scored = [case for case in cases if metric.role is Role.GOAL or metric.applies_to(case)]
        if cases and not scored:
            raise InputError(
                f'No case has checks of its own, so "{OWN_CHECKS}" would check nothing.'
            )
        try:
            validate(metric.judge, [metric.sees(case) for case in scored])
        except InputError as error:
            if metric.role is Role.GOAL:
                raise
            raise InputError(f'The {metric.role} "{metric.name}" is refused. {error}') from None
    metrics = [*metrics, *fields.guards(metrics[0].judge, cases)]
    judges = (
        identified(m.judge, ws.settings, [*map(m.sees, cases)], partial(_extractor, ws))
        for m in metrics
    )
    return [m.model_copy(update={"judge": j}) for m, j in zip(metrics, judges, strict=True)]


def _extractor(ws: Workspace) -> str | None:
    """JUDGE_MODEL, if that names a model. A key alone is not enough to make a check cost money."""
    name = ws.settings.get("JUDGE_MODEL")
    others = {
        each for domain in ws.domains.values() for each in offered_judges(domain, ws.settings)
    }
    if not name or name.partition(":")[0] in {*others, "python"} or _check_judge(name):
        return None
    return usable_model(ws.settings, name)


def goal_judge(
    ws: Workspace, domain: Domain, options: RunOptions, baseline: Run | None, cases: Sequence[Case]
) -> Judge:
    """The judge asked for, else JUDGE_MODEL, else the baseline's, else the default model."""
    inherited = baseline.judge if baseline else None
    name = options.judge or ws.settings.get("JUDGE_MODEL") or (inherited and inherited.name)
    if inherited and inherited.in_process and name == inherited.name and not options.judge:
        raise InputError(f"The baseline's judge, {name}, was handed to evaluate(). Name a judge.")
    if not name and any(c.expectation.rubric or not c.checks for c in cases):
        name = default_model(ws.settings) or options.model
    name = name or domain.judges.without_model[0]
    # Unless a judge is named, an edit to its prompt must not cost the run its verdict.
    kept = inherited if inherited and inherited.prompt and not options.judge else None
    judge = kept if kept and kept.name == name else parse_judge(ws, domain, name)
    if kept and kept.name == judge.name:  # the same model, spelled otherwise
        judge = kept
    if options.rubric and not (isinstance(judge, ModelJudge) and domain.judges.takes_rubric):
        raise InputError(
            "A rubric is for a model that judges a case file. "
            f"Name one with {option('judge')}, or leave the rubric out."
        )
    if isinstance(judge, ModelJudge):
        rubric = options.rubric or judge.rubric or (inherited.rubric if inherited else None)
        judge = judge.model_copy(update={"rubric": rubric})
    return judge.model_copy(update={"labels": inherited.labels}) if inherited else judge


def parse_metric(ws: Workspace, domain: Domain, role: Role, text: str, goal: Judge) -> Metric:
    """A guard or a must, written as JUDGE or NAME=JUDGE."""
    name, written = split_name(text)
    if not written or "\n" in written:
        raise InputError(f"Write a {role} on one line, as JUDGE or NAME=JUDGE, not as {text!r}.")
    if name in (GOAL, FAILURES, COST, LATENCY) or _BUILT_IN_GUARD.fullmatch(written):
        raise InputError(
            f"{GOAL}, {FAILURES}, {COST} and {LATENCY} name the goal and the built-in guards, so "
            f'"{text}" cannot be a {role}. Write another name, or the guard {COST}:20%.'
        )
    judge = _built_in_or_function(ws, domain, written, role)
    part = written.removeprefix("score:")
    if not judge and goal.external and (part != written or part.isidentifier()):
        return Metric(name=name or part, role=role, judge=goal, part=part)
    if role is Role.MUST and (judge is None or judge.model):
        raise InputError(
            f'"{written}" is no check or function, which a must has to be: one slip of a model '
            "would block the change. Write a check such as not-regex: PATTERN, or make it a guard."
        )
    judge = judge or _model_judge(ws, domain, written)
    match judge:
        case RetrievalJudge():
            name = name or judge.measure
        case FunctionJudge():
            name = name or written.rpartition(":")[2]
    return Metric(name=name or written, role=role, judge=judge)


def parse_judge(ws: Workspace, domain: Domain, written: str) -> Judge:
    """A run's judge. Whatever names no other kind is taken for a model."""
    judge = _built_in_or_function(ws, domain, written, Role.GOAL)
    return judge or _model_judge(ws, domain, written)


def _built_in_or_function(ws: Workspace, domain: Domain, written: str, role: Role) -> Judge | None:
    """This is the one place where a judge's kind is read from its name."""
    built_in = domain.judges
    if entry := ws.settings.project.judges.get(written):
        return FunctionJudge(name=written, definition=entry.definition, scale=entry.scale)
    if written.startswith("python:"):
        return FunctionJudge(name=written, scale=JudgeEntry.spelled(written).scale)
    if rules := built_in.rules.get(written):
        return RulesJudge(name=written, scale=rules.scale)
    if (check := _check_judge(written)) and (built_in.checks or role is not Role.GOAL):
        return check
    measure, _, model = written.partition(":")
    if measure in built_in.retrieval:
        return _retrieval_judge(ws, measure, model)
    if (
        check
        or measure in RETRIEVAL_MEASURES
        or any(written in other.judges.rules for other in ws.domains.values())
        or written.startswith(("http:", "https:", "command:"))
    ):
        raise InputError(
            f"That judge cannot score {domain.described}. Choose a model, "
            f"{', '.join(offered_judges(domain, ws.settings))} or python:module:function."
        )
    return None


def _check_judge(written: str) -> CheckJudge | CaseChecks | None:
    if written == OWN_CHECKS:
        return CaseChecks()
    with suppress(InputError, ValueError):  # it is some other kind of judge
        [check] = read_checks(written)
        return CheckJudge(name=written, check=check)
    return None


def _retrieval_judge(ws: Workspace, measure: str, model: str) -> RetrievalJudge:
    if not (model := model or _judge_model(ws.settings)):
        raise InputError(
            f"The judge {measure} needs a model. Set a key such as OPENAI_API_KEY, "
            f"or name one, as in {measure}:ollama:qwen3."
        )
    model = usable_model(ws.settings, model)
    prompt = ws.prompts.resolve([measure], label="production")[measure]
    return RetrievalJudge(name=f"{measure}:{model}", measure=measure, model=model, prompt=prompt)


def _model_judge(ws: Workspace, domain: Domain, written: str) -> ModelJudge:
    """`MODEL`, `MODEL: RUBRIC`, or `rubric: RUBRIC` for the default model."""
    model, _, rubric = written.partition(": ")
    if rubric and not domain.judges.takes_rubric:
        raise InputError(f"No rubric is applied to {domain.described}. Name the model alone.")
    if model == "rubric":
        model = _judge_model(ws.settings)
    if not model:
        raise InputError("A rubric needs a model to apply it. Write it as MODEL: RUBRIC.")
    name = usable_model(ws.settings, model)
    [prompt] = ws.prompts.resolve([domain.judges.prompt], label="production").values()
    return ModelJudge(name=name, prompt=prompt, rubric=rubric or None)


def _judge_model(settings: Settings) -> str:
    return settings.get("JUDGE_MODEL") or default_model(settings) or ""


def split_name(text: str) -> tuple[str | None, str]:
    """Part a guard or a must into its name, if it has one, and its judge."""
    named = _NAMED.match(text)
    return (named[1], text[named.end() :]) if named else (None, text.strip())
