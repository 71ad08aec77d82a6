"""A guided way to the main commands. It shows each one that it runs, to be used again later."""

import shlex
from collections.abc import Callable

import typer

from sip_bench import api
from sip_bench.cli.sources import channel_sources
from sip_bench.cli.terminal import say, watched
from sip_bench.core.errors import SipBenchError

commands = typer.Typer()


@commands.command()
def menu() -> None:
    """Be guided: quick test, create a suite, run, reports, list."""
    choices: dict[str, Callable[[], None]] = {
        "Quick test": _quick_test,
        "Create a suite": _create,
        "Run a suite": _run,
        "Read a report": _report,
        "List suites and runs": lambda: _invoke("list"),
    }
    with api.workspace.opened():  # keeps the database up between commands
        while (
            chosen := _pick("Sip Bench", {**{name: name for name in choices}, "": "Quit"})
        ) != "":
            try:
                choices[chosen]()
            except SipBenchError as error:
                say(f"Error: {error}")


def _quick_test() -> None:
    from sip_bench.cli.foreground import conclude
    from sip_bench.llm.providers import default_model
    from sip_bench.youtube.quick_test import expected_cases, forecast, quick_test
    from sip_bench.youtube.sources.sample import sample_channel

    typed = _ask("A channel's URL, @handle or file (empty for the invented sample)")
    sources = channel_sources(typed, {}) if typed else [sample_channel()]
    with api.workspace.opened() as ws:
        model = default_model(ws.settings)
        suggested = api.youtube.quick_recipe(sources, model, "relative", None).cases_per_tier
        recipe = api.youtube.quick_recipe(sources, model, "relative", _cases_per_tier(suggested))
        cases = expected_cases(sources, recipe.cases_per_tier, recipe.tiers)
        say(forecast(ws.settings, model, cases))
        if model and not typer.confirm("Go on?", default=True, err=True):
            return
        with watched() as (progress, stop_event):
            run = quick_test(ws, sources, recipe, progress, stop_event)
        conclude(ws, run, as_json=False)


def _create() -> None:
    name = _ask("The suite's name")
    if _pick("Made from", {"channels": "YouTube channels", "cases": "A file of cases"}) == "cases":
        _invoke("setup", "--name", name, "--cases", _ask("The file"))
        return
    channels = _ask("Channels: URLs, @handles or files, with commas between")
    per_tier = str(_cases_per_tier(5))
    _invoke("setup", "--name", name, "--channels", channels, "--cases-per-tier", per_tier)


def _run() -> None:
    with api.workspace.opened() as ws:
        known = {suite.id: suite.name for suite in api.suites.newest_first(ws)}
    if not known:
        say("There are no suites yet. Create one first.")
        return
    arguments = ["--suite", _pick("Suite", known)]
    for flag in ("target", "model", "judge"):
        if value := _ask(f"{flag.capitalize()} (empty for the default)"):
            arguments += [f"--{flag}", value]
    _invoke("run", *arguments)


def _report() -> None:
    with api.workspace.opened() as ws:
        known = {
            run.id: f"{run.label} ({run.id}, {run.status})" for run in api.runs.newest_first(ws)
        }
    if known:
        _invoke("report", "--run-id", _pick("Run", known), "--format", "summary")
    else:
        say("There are no runs yet. Try the quick test.")


def _invoke(*arguments: str) -> None:
    from sip_bench.cli import app

    say(f"$ sip-benchmark {shlex.join(arguments)}")
    app(list(arguments), standalone_mode=False)


def _pick(title: str, options: dict[str, str]) -> str:
    say(
        "\n".join([f"\n{title}", *(f"  {n}. {name}" for n, name in enumerate(options.values(), 1))])
    )
    while not 1 <= (chosen := _number("Choose", 1)) <= len(options):
        say(f"Type a number from 1 to {len(options)}.")
    return list(options)[chosen - 1]


def _cases_per_tier(default: int) -> int:
    while (chosen := _number("Cases per tier", default)) < 1:
        say("Type a number from 1 up.")
    return chosen


def _ask(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False, err=True)).strip()


def _number(question: str, default: int) -> int:
    return int(typer.prompt(question, default=default, type=int, err=True))
