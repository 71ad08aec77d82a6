"""Settling a variant's tools and its simulated user, and checking that they fit the run."""

import os.path
from collections.abc import Sequence
from pathlib import Path

from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE
from sip_bench.core.records import Case, Json, Metric, SimulatedUser, Variant
from sip_bench.core.records.variants import DEFAULT_MAX_STEPS, DEFAULT_MAX_TURNS, NO_USER
from sip_bench.core.settings import Settings
from sip_bench.judges import retrieval, tool_checks
from sip_bench.judges.scoring import checks_of
from sip_bench.llm.providers import endpoint_of, usable_model
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.tables.files import File
from sip_bench.targets import simulated_user
from sip_bench.targets.protocol import Target
from sip_bench.targets.tool_definitions import offered, read_tools, tool_names
from sip_bench.targets.tool_loop import handlers_for


def agent_parts(
    ws: Workspace, target: Target, options: VariantOptions, baseline: Variant | None
) -> Json:
    """The fields of `Variant` that hold its tools and its simulated user."""
    if not target.converses:
        return {}
    return _tools(options, baseline, target, ws.settings) | {"user": _user(ws, options, baseline)}


def _tools(
    options: VariantOptions, baseline: Variant | None, target: Target, settings: Settings
) -> Json:
    given, column = options.tools, options.tools_column
    if baseline and not (given or column):
        given, column = baseline.tools, baseline.tools_column
    tools: list[Json] = []
    if isinstance(given, list):
        tools = read_tools(given, "The list of tools")
    elif _names_a_file(given, settings):
        file = File.read(settings.folder / Path(given).expanduser())
        tools = read_tools(file.text(), file.name)
    else:
        column = str(given)
    if tools and column:
        raise InputError("Take the tools from a list or from a column, not from both.")
    if not (tools or column):
        if options.max_steps:
            raise InputError("A limit on steps is for a model with tools. Give it some.")
        return {}
    if target.external:  # it runs its own tools, and these are only the schemas to check them by
        return {"tools": tools, "tools_column": column}
    names = settings.project.tools.keys() if column else tool_names(tools)
    return {
        "tools": tools,
        "tools_column": column,
        "tool_handlers": handlers_for(names, settings),
        "max_steps": options.max_steps or (baseline and baseline.max_steps) or DEFAULT_MAX_STEPS,
    }


def _names_a_file(given: str | Path, settings: Settings) -> bool:
    exists = os.path.isfile(settings.folder / given)  # noqa: PTH113 (a name may be too long)
    return exists or isinstance(given, Path) or given.endswith(".json")


def _user(ws: Workspace, options: VariantOptions, baseline: Variant | None) -> SimulatedUser | None:
    """It is part of the measure, so whatever is not chosen is the baseline's."""
    theirs = baseline.user if baseline else None
    name = options.user or (theirs and theirs.model)
    if not name or name == NO_USER:
        if options.max_turns:
            raise InputError("A limit on turns is for a simulated user. Name a model to play one.")
        return None
    model, prompt = usable_model(ws.settings, name), simulated_user.PROMPT.name
    return SimulatedUser(
        model=model,
        endpoint=endpoint_of(ws.settings, [model]),
        max_turns=options.max_turns or (theirs.max_turns if theirs else DEFAULT_MAX_TURNS),
        prompt=theirs.prompt
        if theirs and not options.user
        else ws.prompts.resolve([prompt], label="production")[prompt].text,
    )


def check_agent_parts(
    variant: Variant, target: Target, cases: Sequence[Case], settings: Settings
) -> None:
    for name, then in variant.tool_handlers.items():
        if then.function and handlers_for([name], settings).get(name) != then:
            raise InputError(
                f"The function of the tool {name} is not the one that this variant was run with. "
                "Change it back, or start a new run."
            )
    if variant.user:
        simulated_user.check(cases)
    column = variant.tools_column
    if column and not any(case.input.get("variables", {}).get(column) for case in cases):
        raise InputError(f'"{column}" is no file, and no case has tools in a column of that name.')
    goes_on = cases if variant.user else [case for case in cases if case.input.get("turns")]
    _unhandled(variant, cases)  # refuses a case's own definitions if they cannot be read
    if not target.external and (names := _unhandled(variant, goes_on)):
        raise InputError(
            f"A conversation cannot go on after a call of {names[0]}, which has no result. "
            f"Give it a function or a result under [tools.{names[0]}] in {FILE}."
        )


def notes_on_tools(variant: Variant, target: Target, cases: Sequence[Case]) -> list[str]:
    if target.external or not (names := _unhandled(variant, cases)):
        return []
    some = ", ".join(names[:5])
    if len(names) > 5:
        some += " and others"
    return [
        f"{FILE} gives no function or result for {some}, "
        "so such a call ends its trial and is the answer."
    ]


def check_metrics_fit(
    metrics: Sequence[Metric], variant: Variant, target: Target, cases: Sequence[Case]
) -> list[str]:
    """Refuse a judge that would find no context, and note a check of an unknown tool."""
    has_tools = bool(variant.tools or variant.tools_column)
    judged = next((m.judge for m in metrics if retrieval.needs_context(m.judge)), None)
    bare = (case for case in cases if not retrieval.given_context(case))
    if judged and target.uses_model and not has_tools and (case := next(bare, None)):
        raise InputError(
            f'The judge {retrieval.kind_of(judged)} needs a context, and case "{case.id}" has '
            'none. Give the cases a column "context", or give the model tools.'
        )
    if not (has_tools or target.uses_model):
        return []  # only the agent knows its tools
    named = {
        name: None
        for metric in metrics
        for case in cases
        for check in checks_of(metric.sees(case), metric.judge)
        for name in tool_checks.tools_named(check, case.expectation.expected)
    }
    known = _offered_names(variant, cases) if named else []
    return [
        f"A check names the tool {name}, which is not among the run's tools. Is it misspelled?"
        for name in named
        if name not in known
    ][:5]


def _unhandled(variant: Variant, cases: Sequence[Case]) -> list[str]:
    return [name for name in _offered_names(variant, cases) if name not in variant.tool_handlers]


def _offered_names(variant: Variant, cases: Sequence[Case]) -> list[str]:
    lists = (
        offered(variant, case.input, f'The tools of case "{case.id}"')
        for case in (cases if variant.tools_column else cases[:1])
    )
    return list(dict.fromkeys(name for tools in lists for name in tool_names(tools)))
