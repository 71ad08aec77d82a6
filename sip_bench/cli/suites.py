"""The commands that make, export and delete suites."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sip_bench.cli.terminal import (
    AsJson,
    Verbose,
    Yes,
    confirm,
    connected,
    progress_bars,
    say,
    show,
    show_json,
)
from sip_bench.errors import InputError
from sip_bench.text import count

if TYPE_CHECKING:
    from sip_bench.records import Case, Suite
    from sip_bench.sources.videos import Channel
    from sip_bench.store.database import Database

commands = typer.Typer()

SuiteReference = Annotated[
    str, typer.Option("--benchmark-id", help="A suite's id, the start of it, or its name.")
]


@commands.command()
def setup(
    name: Annotated[str, typer.Option(help="The suite's name.")],
    channels: Annotated[
        str | None, typer.Option(help="Comma-separated ids, URLs, @handles or file paths.")
    ] = None,
    cases: Annotated[
        str | None, typer.Option(help="A file of cases, or an exported suite.")
    ] = None,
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
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADER", help="Say which column plays a role; may be repeated."),
    ] = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Create a suite from YouTube channels or from a file of cases."""
    columns = _columns(column or [])
    if (channels is None) == (cases is None):
        raise InputError("Give either --channels or --cases.")
    sources = [] if channels is None else _channel_sources(channels, columns)
    with connected() as (db, settings):
        if cases is not None:
            suite = _suite_from_file(db, cases, columns, name, description)
        else:
            from sip_bench.llm.providers import default_model
            from sip_bench.suites.channels import Recipe, build_suite

            model = model or default_model(settings)
            recipe = Recipe(
                cases_per_tier=cases_per_tier,
                tiers=tiers,
                seed=seed,
                transcripts=transcripts,
                model=None if model and model.lower() == "none" else model,
            )
            with progress_bars(verbose=verbose) as progress:
                suite = build_suite(
                    db,
                    settings,
                    name=name,
                    description=description,
                    sources=sources,
                    recipe=recipe,
                    progress=progress,
                )
        _announce(db, suite, as_json=as_json)


def _columns(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f'--column takes ROLE=HEADER, such as views=Plays, not "{pair}".')
    split = (pair.partition("=") for pair in pairs)
    return {role.strip().lower(): header.strip() for role, _, header in split}


def _channel_sources(listed: str, columns: dict[str, str]) -> list["str | Channel"]:
    from sip_bench.sources.channel_files import read_channels
    from sip_bench.sources.files import File
    from sip_bench.sources.tables import SUFFIXES

    def exists(path: str) -> bool:
        return os.path.exists(path)  # noqa: PTH110 (pathlib raises on a name that is too long)

    sources: list[str | Channel] = []
    # A Studio download is named after its channel, commas and all.
    for item in [listed] if exists(listed) else filter(None, map(str.strip, listed.split(","))):
        is_link = item.startswith("@") or "://" in item
        if is_link or not (exists(item) or item.lower().endswith(SUFFIXES)):
            sources.append(item)
            continue
        read = read_channels(File.read(item), columns)
        say("\n".join([read.preview.summary, *read.preview.omissions]))
        sources += read.channels
    return sources


def _suite_from_file(
    db: "Database", path: str, columns: dict[str, str], name: str, description: str
) -> "Suite":
    from sip_bench.sources.case_files import read_cases
    from sip_bench.sources.files import File
    from sip_bench.suites.export import import_suite, read_export
    from sip_bench.suites.from_cases import create_suite

    file = File.read(path)
    if exported := read_export(file):
        return import_suite(db, exported, name, description)
    read = read_cases(file, columns)
    return create_suite(db, name, read.cases, description=description, notes=read.preview.remarks)


def _announce(db: "Database", suite: "Suite", *, as_json: bool) -> None:
    from sip_bench.reports.cells import dollars
    from sip_bench.store import suites
    from sip_bench.suites.upkeep import setup_spend

    calls, cost = setup_spend(db, suite)
    for note in suite.notes:
        say(note)
    paid = f" Its {count(calls, 'model call')} cost {dollars(cost)}." if calls else ""
    say(f'Created "{suite.name}" with {count(suite.case_count, "case")}.{paid}')
    say(f"Next: sip-benchmark run --benchmark-id {suite.id}")
    if not as_json:
        show(suite.id)
        return
    as_fields = _video_fields if suite.kind == "channel" else _question_fields
    show_json(
        {
            "benchmark_id": suite.id,
            **suite.model_dump(include={"name", "kind", "case_count", "notes"}),
            "cost_usd": cost,
            "cases": [as_fields(case) for case in suites.cases(db, suite.id)],
        }
    )


def _video_fields(case: "Case") -> dict[str, Any]:
    return {"id": case.id, **case.truth, "input": case.input}


def _question_fields(case: "Case") -> dict[str, Any]:
    """The input has the shape that it had in the file: a chat, turns, a text or variables."""
    shapes = (case.input.get(shape) for shape in ("messages", "turns", "input", "variables"))
    return {
        "id": case.id,
        "input": next(filter(None, shapes), ""),
        "variables": case.input.get("variables", {}),
        **case.truth,
        "category": case.category,
        "cluster": case.cluster,
    }


@commands.command()
def export(
    reference: SuiteReference,
    output: Annotated[
        Path | None, typer.Option(help="The file to write. Default: standard output.")
    ] = None,
) -> None:
    """Write a suite as JSON, which `setup --cases` imports unchanged."""
    from sip_bench.store import suites
    from sip_bench.suites.export import export_suite

    with connected() as (db, _):
        content = export_suite(db, suites.find(db, reference)).encode()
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
    from sip_bench.store import suites
    from sip_bench.suites.upkeep import deletion_question

    with connected() as (db, _):
        suite = suites.find(db, reference)
        confirm(deletion_question(db, suite), yes=yes)
        suites.delete(db, suite.id)
    say(f'Deleted "{suite.name}".')
