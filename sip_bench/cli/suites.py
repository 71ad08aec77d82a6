"""The commands that make, export and delete suites."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sip_bench import api
from sip_bench.cli.judging_flags import MaxCost
from sip_bench.cli.sources import ColumnChoices, Encoding, channel_sources, chosen_columns
from sip_bench.cli.terminal import (
    SUITE_FLAGS,
    AsJson,
    SuiteReference,
    Verbose,
    Yes,
    approve,
    confirm,
    interruptible,
    progress_bars,
    say,
    show,
    show_json,
    text,
)
from sip_bench.core.errors import InputError
from sip_bench.core.money import dollars
from sip_bench.core.stopping import stop_if_asked
from sip_bench.core.text import count

commands = typer.Typer()


@commands.command()
def setup(
    name: Annotated[str, text("The suite's name.")] = "",
    reference: Annotated[
        str | None, text("Make a new version of this suite.", *SUITE_FLAGS)
    ] = None,
    channels: Annotated[
        str | None, typer.Option(help="Comma-separated ids, URLs, @handles or file paths.")
    ] = None,
    cases: Annotated[
        str | None, typer.Option(help="A file of cases, or an exported suite.")
    ] = None,
    logs: Annotated[str | None, text("A log of production's requests, to make cases of.")] = None,
    sample: Annotated[int | None, text("With --logs: keep so many, chosen for variety.")] = None,
    cases_per_tier: Annotated[
        int, typer.Option(min=1, help="Hits, and as many flops, from each channel.")
    ] = 5,
    description: Annotated[str, typer.Option(help="What the suite is for.")] = "",
    tiers: Annotated[
        Literal["relative", "raw"],
        typer.Option(help="Rank by views relative to nearby uploads, or by plain views."),
    ] = "relative",
    seed: Annotated[int, typer.Option(help="Another seed picks other videos.")] = 0,
    transcripts: Annotated[
        bool, typer.Option("--transcripts", help="Fetch transcripts for the pitches.")
    ] = False,
    model: Annotated[
        str | None,
        typer.Option(help="Writes the pitches; `none` for no model. Default: the default model."),
    ] = None,
    column: ColumnChoices = None,
    shown: Annotated[
        list[str] | None,
        typer.Option(
            "--show", metavar="HEADER", help="Give targets a column that looks like truth."
        ),
    ] = None,
    withhold: Annotated[
        list[str] | None, typer.Option(metavar="HEADER", help="Keep a column from targets.")
    ] = None,
    skip_unsupported: Annotated[
        bool, typer.Option("--skip-unsupported", help="Leave out promptfoo features that we lack.")
    ] = False,
    holdout: Annotated[
        float | None, text("The share of cases that only `confirm` uses, such as 0.3.")
    ] = None,
    encoding: Encoding = None,
    max_cost: MaxCost = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Create a suite, or its next version, from YouTube channels, a file of cases or a log."""
    from sip_bench.llm.providers import default_model
    from sip_bench.suites.case_files import CaseOptions
    from sip_bench.suites.versions import Destination
    from sip_bench.tables.files import File
    from sip_bench.youtube.records import Recipe
    from sip_bench.youtube.suites.builder import build_suite, estimate_setup

    columns = chosen_columns(column or [])
    if [channels, cases, logs].count(None) != 2:
        raise InputError("Give either --channels or --cases, or else --logs.")
    if sample is not None and logs is None:
        raise InputError("--sample goes with --logs. For part of a suite, use `run --sample`.")
    sources = [] if channels is None else channel_sources(channels, columns, encoding)
    with interruptible() as stop_event, api.workspace.opened() as ws:
        edited = api.suites.find(ws, reference) if reference else api.suites.named(ws, name)
        to = Destination(name, description, edited, holdout)
        if cases is not None:
            options = CaseOptions(shown or (), withhold or (), skip_unsupported)
            read = api.suites.read_file(File.read(cases, encoding), columns, options)
            stop_if_asked(stop_event)
            suite = api.suites.save_file(ws, to, read)
        elif logs is not None:
            from sip_bench.improve.logs.cases import read_logs

            read = read_logs(File.read(logs, encoding), columns, sample)
            stop_if_asked(stop_event)
            suite = api.suites.save_file(ws, to, read)
        else:
            model = model or default_model(ws.settings)
            recipe = Recipe(
                cases_per_tier=cases_per_tier,
                tiers=tiers,
                seed=seed,
                transcripts=transcripts,
                model=None if model and model.lower() == "none" else model,
            )
            most_cases = 2 * cases_per_tier * len(sources)
            expected = estimate_setup(ws.settings, recipe.model, most_cases)
            if expected.calls:
                say(str(expected))
                approve(expected.cost_usd, max_cost)
            with progress_bars(verbose=verbose) as progress:
                suite = build_suite(ws, to, sources, recipe, progress, stop_event, max_cost)

        calls, cost = api.suites.setup_spend(ws, suite)
        paid = f" Its {count(calls, 'model call')} cost {dollars(cost)}." if calls else ""
        if edited and edited.version == suite.version:
            say(f'Nothing has changed, so "{suite.name}" stays at version {suite.version}.')
        else:
            made = f"version {suite.version} of " if edited else ""
            created = f'Created {made}"{suite.name}" with {count(suite.case_count, "case")}.{paid}'
            say("\n".join([*suite.notes, created]))
        say(f"Next: sip-benchmark run --suite {suite.id}")
        if as_json:
            show_json(api.suites.fields(ws, suite))
        else:
            show(suite.id)


@commands.command()
def export(
    reference: SuiteReference,
    output: Annotated[
        Path | None, typer.Option(help="The file to write. Default: standard output.")
    ] = None,
) -> None:
    """Write a suite as JSON, which `setup --cases` imports unchanged."""
    with api.workspace.opened() as ws:
        content = api.suites.export(ws, api.suites.find(ws, reference)).encode()
    if output is None:
        typer.echo(content, nl=False)
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}.") from None
    say(f"Wrote {output}.")


@commands.command()
def delete(reference: SuiteReference, yes: Yes = False) -> None:
    """Delete a suite with its runs, after asking."""
    with api.workspace.opened() as ws:
        suite = api.suites.find(ws, reference)
        confirm(api.suites.deletion_question(ws, suite), yes=yes)
        api.suites.delete(ws, suite)
    say(f'Deleted "{suite.name}".')
