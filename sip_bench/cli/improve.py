"""The commands that lead from a verdict to a better prompt or rubric."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sip_bench import api
from sip_bench.cli.flags import with_flags
from sip_bench.cli.judging_flags import MaxCost, judging_flags
from sip_bench.cli.terminal import (
    AsJson,
    InSuite,
    RunId,
    SuiteReference,
    Verbose,
    approve,
    say,
    show,
    show_json,
    text,
    watched,
)
from sip_bench.cli.variant_flags import variant_flags
from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.money import dollars
from sip_bench.core.text import count, one_line

if TYPE_CHECKING:
    from sip_bench.improve.align.outcome import Alignment
    from sip_bench.improve.explanation import Explanation
    from sip_bench.improve.grow import Draft
    from sip_bench.improve.search.outcome import Improvement
    from sip_bench.runs.estimate import Estimate

commands = typer.Typer()
MaxCalls = Annotated[int | None, text("The most calls, for all that it does.")]


@commands.command()
def explain(
    run_id: RunId,
    suite: InSuite = None,
    baseline: Annotated[
        str | None, text("The run to find regressions against. Default: its own baseline.")
    ] = None,
    model: Annotated[
        str | None, text("Groups what code cannot; `none` for no model. Default: the run's.")
    ] = None,
    max_cost: MaxCost = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Group a run's failures and regressions by cause, each with an edit to try."""
    from sip_bench.improve import explain as explaining

    with api.workspace.opened() as ws:
        failures = api.improve.failures_of(ws, api.runs.find(ws, run_id, suite).id, baseline)
        found = explaining.by_code(failures)
        if model := explaining.model_for(ws, failures, model):
            estimate = explaining.estimate(ws, failures, model)
            unclear = count(len(failures.unclear), "case")
            _say_price(f"{model} will group {unclear}.", estimate, max_cost)
            with watched(verbose=verbose) as (progress, stop_event):
                found = explaining.by_model(ws, failures, model, max_cost, progress, stop_event)
    _show(found, as_json)


@commands.command()
def grow(
    reference: SuiteReference,
    wanted: Annotated[int | None, text("How many cases to write.", "--count")] = None,
    documents: Annotated[
        Path | None, text("A document or a folder of them, to write from.", "--from")
    ] = None,
    model: Annotated[str | None, text("Writes the cases. Default: the baseline's.")] = None,
    max_cost: MaxCost = None,
    accept: Annotated[str | None, text("Add this draft's cases, which you have read.")] = None,
    drop: Annotated[
        list[str] | None, text("With --accept: a case to leave out. Repeatable.")
    ] = None,
    discard: Annotated[str | None, text("Throw this draft away.")] = None,
    yes: Annotated[bool, text("Add the new cases without asking.", "--yes")] = False,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Have a model write new cases, and add those that you accept as a new version."""
    from sip_bench.improve import grow as growing
    from sip_bench.improve.documents import read_documents

    if [wanted, accept, discard].count(None) != 2 or (drop and not accept):
        raise InputError("Give either --count, --accept with any --drop, or --discard.")
    with api.workspace.opened() as ws:
        before = suite = api.suites.find(ws, reference)
        if wanted is None:
            draft = api.improve.find_draft(ws, suite, accept or discard or "")
        else:
            files = read_documents(documents) if documents else []
            growth = growing.plan_growth(ws, suite, wanted, model, files)
            about = f"{growth.model} will write {count(wanted, 'case')}."
            _say_price(about, growth.estimate, max_cost)
            with watched(verbose=verbose) as (progress, stop_event):
                draft = growing.write(ws, growth, max_cost, progress, stop_event)
            (say if as_json else show)(_for_review(draft))
            say("\n".join([*draft.notes, f"Cost of writing them: {dollars(draft.cost_usd)}."]))
        asks = sys.stdin.isatty() and not (accept or discard or yes)
        accepted = bool(accept or yes or (asks and typer.confirm("Add them all?", err=True)))
        if discard:
            growing.discard(ws, draft)
        elif accepted:
            suite = growing.accept(ws, draft, drop or ())
    added = suite.case_count - before.case_count
    if discard:
        say(f"Discarded {count(len(draft.cases), 'case')}.")
    elif accepted:
        say(f'Added {count(added, "case")}. "{suite.name}" is at version {suite.version}.')
    else:
        say(
            "Nothing has been added yet. Check each expected answer, and then:\n"
            f"  sip-benchmark grow --suite {suite.id} --accept {draft.id} [--drop CASE_ID]"
        )
    if as_json:
        show_json(draft.fields() | {"added": added, "version": suite.version})


@commands.command()
@with_flags(variant_flags, judging_flags)
def improve(
    chosen: dict[str, Any],
    reference: SuiteReference,
    max_calls: MaxCalls = None,
    writer: Annotated[str | None, text("The model that rewrites. Default: the run's.")] = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Search for a better prompt, and confirm the best on cases that the search never saw."""
    from sip_bench.improve.search.limits import Limits
    from sip_bench.improve.search.plan import plan_search

    limits = Limits(max_cost=chosen.pop("max_cost"), max_calls=max_calls)
    with api.workspace.opened() as ws:
        suite = api.suites.find(ws, reference)
        plan = plan_search(ws, suite, chosen, limits, writer)
        say("\n".join([*plan.lines, *(f"Warning: {each}" for each in plan.warnings)]))
        with watched(verbose=verbose) as (progress, stop_event):
            found = api.improve.search(ws, plan.search, stop_event, progress)
    _show(found, as_json)
    if found.verdict == "DEPLOY":
        say(f"To use it: sip-benchmark promote --run-id {found.run_id}")
    raise typer.Exit(Stopped.exit_status if found.verdict == "INCOMPLETE" else 0)


@commands.command()
def align(
    reference: SuiteReference,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
    run_id: Annotated[
        str | None, text("The run whose judge to start from. Default: the latest.")
    ] = None,
    writer: Annotated[str | None, text("The model that rewrites. Default: the judge.")] = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Search for a rubric that agrees better with the labels, and test it on others."""
    from sip_bench.improve.align import aligner
    from sip_bench.improve.align.plan import plan_alignment
    from sip_bench.improve.search.limits import Limits

    with api.workspace.opened() as ws:
        suite = api.suites.find(ws, reference)
        run = api.runs.find(ws, run_id, suite.id) if run_id else None
        limits = Limits(max_cost=max_cost, max_calls=max_calls)
        plan = plan_alignment(ws, suite, limits, run, writer)
        say("\n".join(plan.lines))
        with watched(verbose=verbose) as (progress, stop_event):
            found = aligner.align(ws, plan, progress, stop_event)
    _show(found, as_json)
    if found.rubric:
        first = plan.run.baseline_id or plan.run.id
        judge = shlex.join(["--judge", found.judge, "--rubric", found.rubric])
        steps = [f"rejudge --run-id {first} {judge}"]
        if plan.run.baseline_id:
            steps.append(f"rejudge --run-id {plan.run.id} --baseline latest")
        say("To use it:" + "".join(f"\n  sip-benchmark {step}" for step in steps))


def _show(found: "Explanation | Improvement | Alignment", as_json: bool) -> None:
    (say if as_json else show)(str(found))
    if as_json:
        show_json(found.fields())


def _say_price(about: str, estimate: "Estimate", max_cost: float | None) -> None:
    estimate.check_cap(max_cost)
    say(f"{about} {estimate}")
    approve(estimate.cost_usd, max_cost)


def _for_review(draft: "Draft") -> str:
    lines = []
    for row in draft.rows():
        lines.append(f"{row.pop('Id')}  {one_line(row.pop('Input'))}")
        lines += [f"    {part}: {one_line(value)}" for part, value in row.items() if value]
    return "\n".join(lines)
