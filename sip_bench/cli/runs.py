"""Commands that start, steer and list runs."""

from typing import Annotated, Any

import typer

from sip_bench import api
from sip_bench.cli.flags import with_flags
from sip_bench.cli.judging_flags import GateOption, MaxCost, Threshold, judging_flags
from sip_bench.cli.terminal import (
    AsJson,
    InSuite,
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
    baseline: Annotated[str | None, text("A run or a file, in place of the suite's.")] = None,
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
    from sip_bench.cli import foreground
    from sip_bench.runs.options import RunOptions

    with api.workspace.opened() as ws:
        suite = api.suites.find(ws, reference)
        file = api.runs.file_named(baseline) if baseline else None
        options = RunOptions(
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
        among = None if models is None else [models]
        planned = api.runs.plan(ws, suite, options, file, models=among, gate=gate)
        experiment = foreground.carry_out(ws, planned, verbose=verbose)
        if experiment.picks:
            status = foreground.conclude_experiment(
                ws, experiment, gate, threshold, as_json=as_json
            )
        else:
            status = foreground.conclude(ws, planned.runs[-1].run, gate, threshold, as_json=as_json)
    raise typer.Exit(status)


@commands.command()
def rank(
    run_ids: Annotated[list[str], typer.Argument(help="Two or more runs of the same cases.")],
    gate: GateOption = None,
    threshold: Threshold = 0.05,
    as_json: AsJson = False,
) -> None:
    """Name the cheapest of some runs that is no worse than the best, at no cost."""
    from sip_bench.cli import foreground

    with api.workspace.opened() as ws:
        ranking = api.models.rank(ws, run_ids, threshold)
    raise typer.Exit(foreground.conclude_ranking(ranking, gate, threshold, as_json=as_json))


@commands.command()
def resume(
    run_id: RunId,
    suite: InSuite = None,
    max_cost: MaxCost = None,
    gate: GateOption = None,
    threshold: Threshold = 0.05,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Go on with a run and the rest of its experiment, paying for no finished call again."""
    from sip_bench.cli import foreground
    from sip_bench.experiments.running import reopen

    with api.workspace.opened() as ws:
        found = api.runs.find(ws, run_id, suite)
        if gate:
            api.runs.check_gate(ws, found, gate)
        experiment = api.experiments.of_run(ws, found)
        reopen(ws, experiment, max_cost)
        foreground.work_on(ws, experiment, verbose=verbose)
        if experiment.from_file:
            status = foreground.conclude_experiment(
                ws, experiment, gate, threshold, as_json=as_json
            )
        else:
            status = foreground.conclude(ws, found, gate, threshold, as_json=as_json)
    raise typer.Exit(status)


@commands.command()
@with_flags(judging_flags)
def rejudge(
    chosen: dict[str, Any],
    run_id: RunId,
    suite: InSuite = None,
    baseline: Annotated[str | None, text("The run to compare with, and take a judge from.")] = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Judge a run's answers again as a new run, paying for no target call."""
    from sip_bench.cli import foreground
    from sip_bench.experiments.planning import plan_judging_again
    from sip_bench.runs.options import RunOptions

    options = RunOptions(**chosen, baseline=baseline)
    with api.workspace.opened() as ws:
        planned = plan_judging_again(ws, api.runs.find(ws, run_id, suite), options)
        foreground.carry_out(ws, planned, verbose=verbose)
        raise typer.Exit(foreground.conclude(ws, planned.runs[-1].run, as_json=as_json))


@commands.command()
def confirm(
    run_id: RunId,
    suite: InSuite = None,
    max_cost: MaxCost = None,
    gate: GateOption = None,
    threshold: Threshold = 0.05,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Run a winner and its baseline afresh, on cases that no run has seen."""
    from sip_bench.cli import foreground
    from sip_bench.experiments.confirming import plan_confirmation

    with api.workspace.opened() as ws:
        planned = plan_confirmation(ws, api.runs.find(ws, run_id, suite), max_cost)
        foreground.carry_out(ws, planned, verbose=verbose)
        status = foreground.conclude(ws, planned.runs[-1].run, gate, threshold, as_json=as_json)
    raise typer.Exit(status)


@commands.command()
def cancel(run_id: RunId, suite: InSuite = None, as_json: AsJson = False) -> None:
    """Stop a run and the rest of its experiment. It can be resumed."""
    from sip_bench.runs import lifecycle

    with api.workspace.opened() as ws:
        found = api.runs.find(ws, run_id, suite)
        lifecycle.cancel(ws, found)
    say(f"Cancelled. To go on: sip-benchmark resume --run-id {found.id}")
    if as_json:
        show_json({"run_id": found.id, "status": "cancelled"})


@commands.command("baseline")
def choose_baseline(run_id: RunId, suite: InSuite = None) -> None:
    """Make a run its suite's baseline."""
    from sip_bench.experiments import promotion

    with api.workspace.opened() as ws:
        found = api.runs.find(ws, run_id, suite)
        promotion.choose_baseline(ws, found)
    say(f"Run {found.id} is now its suite's baseline.")


@commands.command()
def promote(run_id: RunId, suite: InSuite = None) -> None:
    """After DEPLOY: make the run its suite's baseline, and label its prompts production."""
    from sip_bench.experiments import promotion

    with api.workspace.opened() as ws:
        say("\n".join(promotion.promote(ws, api.runs.find(ws, run_id, suite))))


@commands.command("list")
def list_suites(as_json: AsJson = False) -> None:
    """List the suites, their runs and each one's verdict."""
    with api.workspace.opened() as ws:
        listed = [(s, api.runs.with_verdicts(ws, s)) for s in api.suites.newest_first(ws)]
    if as_json:
        benchmarks = [
            {"benchmark_id": suite.id, "runs": [entry.fields() for entry in entries]}
            | suite.model_dump(include={"name", "kind", "version", "case_count", "baseline_id"})
            for suite, entries in listed
        ]
        show_json({"benchmarks": benchmarks})
        return
    for suite, entries in listed:
        version = f", version {suite.version}" if suite.version > 1 else ""
        show(f"{suite.id}  {one_line(suite.name)} ({count(suite.case_count, 'case')}{version})")
        for entry in entries:
            show(f"  {entry}")
    if not listed:
        say("There are no suites yet. Start with `sip-benchmark init`.")


@commands.command()
def worker(verbose: Verbose = False) -> None:
    """Help with the runs under way on this database, until Ctrl-C."""
    with api.workspace.opened() as ws, interruptible() as stop_event, calls_logged(verbose=verbose):
        say("Waiting for runs to help with. Ctrl-C stops this worker.")
        api.runs.help_others(ws, stop_event, say)
