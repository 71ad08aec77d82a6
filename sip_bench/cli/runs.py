"""Commands that start, steer and list runs."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from sip_bench import api
from sip_bench.cli import foreground
from sip_bench.cli.flags import with_flags
from sip_bench.cli.judging_flags import MaxCost, judging_flags
from sip_bench.cli.terminal import (
    AsJson,
    RunId,
    SuiteReference,
    Verbose,
    calls_logged,
    interruptible,
    say,
    show,
    show_json,
    text,
)
from sip_bench.cli.variant_flags import variant_flags
from sip_bench.core.text import count, one_line

commands = typer.Typer()


class Gate(StrEnum):
    VERDICT = "verdict"
    DEPLOY = "deploy"
    CASES = "cases"


GateOption = Annotated[
    Gate | None, text("Exit with 1: on REJECT or INCOMPLETE; on all but DEPLOY; or on any drop.")
]
Threshold = Annotated[
    float, typer.Option(min=0, max=1, help="The drop, as a share of the scale, that fails a case.")
]


@commands.command()
@with_flags(variant_flags, judging_flags)
def run(
    chosen: dict[str, Any],
    reference: SuiteReference,
    models: Annotated[
        str | None, text("A,B,C: one run each. Names the cheapest that is no worse than the best.")
    ] = None,
    sample: Annotated[int | None, text("A try-out on so many cases. It is no baseline.")] = None,
    category: Annotated[str | None, text("A try-out on this category's cases.")] = None,
    pass_mark: Annotated[float, typer.Option(help="As a share of the scale.")] = 0.7,
    baseline: Annotated[str | None, text("A run's id or a file, in place of the suite's.")] = None,
    repeats: Annotated[int, typer.Option(help="Trials for each case.")] = 1,
    concurrency: Annotated[int | None, text("The most calls in flight, across workers.")] = None,
    reuse: Annotated[bool, text("Replay identical calls of earlier runs.", "--reuse")] = False,
    stop_early: Annotated[bool, text("Stop once the verdict is clear.", "--stop-early")] = False,
    gate: GateOption = None,
    threshold: Threshold = 0.05,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Run a suite, compare it with the baseline, and write the reports."""
    with api.workspace.opened() as ws:
        suite = api.suites.find(ws, reference)
        file = api.runs.file_named(baseline) if baseline else None
        options = api.runs.RunOptions(
            **chosen,
            sample=sample,
            category=category,
            pass_mark=pass_mark,
            baseline=None if file else baseline,
            repeats=repeats,
            concurrency=concurrency,
            reuse=reuse,
            stop_early=stop_early,
        )
        if models is not None:
            plans = api.models.plan(ws, suite, options, [models], baseline_file=file, gate=gate)
            for each in plans:
                foreground.announce(each)
            ids = [started.id for started in api.models.submit(ws, plans)]
            foreground.work_on(ws, *ids, verbose=verbose)
            raise typer.Exit(foreground.conclude_ranking(ws, ids, gate, threshold, as_json=as_json))
        plan = api.runs.plan_run(ws, suite, options, baseline_file=file, gate=gate)
        foreground.carry_out(ws, plan, verbose=verbose)
        raise typer.Exit(foreground.conclude(ws, plan.run.id, gate, threshold, as_json=as_json))


@commands.command()
def rank(
    run_ids: Annotated[list[str], typer.Argument(help="Two or more runs of the same cases.")],
    gate: GateOption = None,
    threshold: Threshold = 0.05,
    as_json: AsJson = False,
) -> None:
    """Name the cheapest of some runs that is no worse than the best, at no cost."""
    with api.workspace.opened() as ws:
        raise typer.Exit(foreground.conclude_ranking(ws, run_ids, gate, threshold, as_json=as_json))


@commands.command()
def resume(
    run_id: RunId,
    max_cost: MaxCost = None,
    gate: GateOption = None,
    threshold: Threshold = 0.05,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Go on with a run that has trials left, paying for no finished call again."""
    with api.workspace.opened() as ws:
        found = api.runs.find(ws, run_id)
        if gate:
            api.runs.check_gate(ws, found, gate)
        if left := api.runs.reopen_job(ws, found.job_id, max_cost):
            foreground.work_on(ws, *left, verbose=verbose)
        raise typer.Exit(foreground.conclude(ws, found.id, gate, threshold, as_json=as_json))


@commands.command()
@with_flags(judging_flags)
def rejudge(
    chosen: dict[str, Any],
    run_id: RunId,
    baseline: Annotated[str | None, text("The run to compare with, and take a judge from.")] = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Judge a run's answers again as a new run, paying for no target call."""
    options = api.runs.RunOptions(**chosen, baseline=baseline)
    with api.workspace.opened() as ws:
        plan = api.runs.plan_rejudging(ws, api.runs.find(ws, run_id), options)
        foreground.carry_out(ws, plan, verbose=verbose)
        raise typer.Exit(foreground.conclude(ws, plan.run.id, as_json=as_json))


@commands.command()
def cancel(run_id: RunId, as_json: AsJson = False) -> None:
    """Stop a run. Calls in flight are kept, and it can be resumed."""
    with api.workspace.opened() as ws:
        found = api.runs.find(ws, run_id)
        api.runs.cancel(ws, found)
    say(f"Cancelled. To go on: sip-benchmark resume --run-id {found.id}")
    if as_json:
        show_json({"run_id": found.id, "status": "cancelled"})


@commands.command("baseline")
def choose_baseline(run_id: RunId) -> None:
    """Make a run its suite's baseline."""
    with api.workspace.opened() as ws:
        found = api.runs.find(ws, run_id)
        api.runs.choose_baseline(ws, found)
    say(f"Run {found.id} is now its suite's baseline.")


@commands.command()
def promote(run_id: RunId) -> None:
    """After DEPLOY: label the run's prompts production, and make it the baseline."""
    with api.workspace.opened() as ws:
        comparison = api.reports.report(ws, run_id).comparison
        say("\n".join(api.runs.promote(ws, comparison)))


@commands.command("list")
def list_suites(as_json: AsJson = False) -> None:
    """List the suites and their runs."""
    with api.workspace.opened() as ws:
        listed = [(suite, api.runs.history(ws, suite)) for suite in api.suites.newest_first(ws)]
    if as_json:
        benchmarks = [
            {"benchmark_id": suite.id, "runs": [entry.fields() for entry in entries]}
            | suite.model_dump(include={"name", "kind", "version", "case_count", "baseline_id"})
            for suite, entries in listed
        ]
        show_json({"benchmarks": benchmarks})
        return
    for suite, entries in listed:
        version = f", version {suite.version}" * (suite.version > 1)
        show(f"{suite.id}  {one_line(suite.name)} ({count(suite.case_count, 'case')}{version})")
        for entry in entries:
            show(f"  {entry}")
    if not listed:
        say("There are no suites yet. Make one with `sip-benchmark setup`.")


@commands.command()
def worker(verbose: Verbose = False) -> None:
    """Help with the runs under way on this database, until Ctrl-C."""
    with api.workspace.opened() as ws, interruptible() as leave, calls_logged(verbose=verbose):
        say("Waiting for runs to help with. Ctrl-C stops this worker.")
        api.runs.help_others(ws, leave, say)
