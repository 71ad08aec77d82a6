"""The commands that write and run the project file's experiments."""

from contextlib import ExitStack
from typing import Annotated

import typer

from sip_bench import api
from sip_bench.cli.judging_flags import Allow, Gate, GateOption, MaxCost, Threshold
from sip_bench.cli.terminal import AsJson, Verbose, say, show_json, text, watched

commands = typer.Typer()


@commands.command()
def init(
    cases: Annotated[str | None, text("A file of cases. Default: a small sample.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a first experiment to sip-benchmark.toml, with two prompts to compare."""
    written = api.evals.init(api.workspace.load_settings(), cases)
    say(f"Wrote {', '.join(written)}.\nEdit the prompts, and then run: sip-benchmark eval")
    if as_json:
        show_json({"files": written})


@commands.command("eval")
def evaluate(
    name: Annotated[str | None, typer.Argument(help="Needed if the file has several.")] = None,
    against: Annotated[
        str | None, text("A git ref. Holds today's baseline against the one at its merge base.")
    ] = None,
    gate: GateOption = Gate.VERDICT,
    max_cost: MaxCost = None,
    allow: Allow = None,
    threshold: Threshold = 0.05,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Run an experiment of sip-benchmark.toml, paying only for what has changed."""
    from sip_bench.cli import foreground

    with api.workspace.opened() as plain, ExitStack() as stack:
        with watched(verbose=verbose) as (progress, stop_event):
            planning = api.evals.planned(
                plain,
                name,
                progress,
                stop_event,
                ref=against,
                gate=gate,
                allow=allow or (),
                max_cost=max_cost,
            )
            ws, plan = stack.enter_context(planning)
        experiment = foreground.carry_out(ws, plan, verbose=verbose)
        status = foreground.conclude_experiment(ws, experiment, gate, threshold, as_json=as_json)
    raise typer.Exit(status)
