"""Commands that read runs which have ended."""

from typing import TYPE_CHECKING, Annotated

import typer

from sip_bench import api
from sip_bench.cli.judging_flags import Allow, GateOption, GoalOption, Margin, Threshold
from sip_bench.cli.sources import ColumnChoices, Encoding, chosen_columns
from sip_bench.cli.terminal import AsJson, InSuite, say, show, show_json, text
from sip_bench.core.errors import InputError
from sip_bench.reports.writers import write

if TYPE_CHECKING:
    from sip_bench.reports.report import Report

commands = typer.Typer()
_FORMATS = "md, html, summary (md without cases), comment (for a pull request), json, csv or junit."


@commands.command()
def report(
    run_id: Annotated[str | None, text("A run's id, its label, or `latest`.", "--run-id")] = None,
    experiment: Annotated[str | None, text("An experiment's id, or `latest`.")] = None,
    suite: InSuite = None,
    format_name: Annotated[str, typer.Option("--format", help=_FORMATS)] = "md",
    threshold: Threshold = 0.05,
    as_json: AsJson = False,
) -> None:
    """Print the report of a run, or of a whole experiment."""
    from sip_bench.experiments.outcome import outcome
    from sip_bench.reports.formats import format_named, pieces_of_several

    if (run_id is None) == (experiment is None):
        raise InputError("Give either --run-id or --experiment.")
    name = "json" if as_json else format_name
    wanted = format_named(name)
    with api.workspace.opened() as ws:
        if run_id is not None:
            found = api.runs.find(ws, run_id, suite)
            show(wanted.write(api.reports.report(ws, found.id, threshold)))
            return
        if experiment == "latest":
            experiment = api.experiments.of_run(ws, api.runs.find(ws, "latest", suite)).id
        show("".join(pieces_of_several(outcome(ws, experiment, threshold), name)))


@commands.command()
def compare(
    references: Annotated[
        list[str], typer.Argument(metavar="BASELINE CANDIDATE...", help="Runs' ids, or files.")
    ],
    gate: GateOption = None,
    threshold: Threshold = 0.05,
    goal: GoalOption = None,
    margin: Margin = None,
    guard: Annotated[
        list[str] | None, text("A score that both have, cost[:20%] or latency[:20%]. Repeatable.")
    ] = None,
    must: Annotated[list[str] | None, text("A pass/fail score that both have. Repeatable.")] = None,
    allow: Allow = None,
    scale: Annotated[
        str | None, text("LOW:HIGH, for a file of scores. Default 1:10; for other tools', 0:1.")
    ] = None,
    column: ColumnChoices = None,
    encoding: Encoding = None,
    format_name: Annotated[str | None, text(_FORMATS, "--format")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare runs, reports, tables of id and score, or Inspect, promptfoo and HazelJS files."""
    from sip_bench.reports.formats import format_named
    from sip_bench.reports.formats.json import comparison_fields

    wanted = format_named(format_name) if format_name else None
    each = api.reports.compare_references(
        references,
        scale=_scale(scale) if scale else None,
        threshold=threshold,
        gate=gate,
        goal=goal,
        margin=margin,
        guards=guard or [],
        musts=must or [],
        allow=allow or [],
        columns=chosen_columns(column or []),
        encoding=encoding,
    )
    if as_json:
        fields = list(map(comparison_fields, each))
        show_json({"comparisons": fields} if each[1:] else fields[0])
    elif wanted and each[1:]:
        show(_as_one_document(each, str(format_name)))
    elif wanted:
        show(wanted.write(each[0]))
    else:
        show("\n\n".join(_in_words(result, named=len(each) > 1) for result in each))
    if failures := [why for result in each if (why := result.gate_failure(gate))]:
        say(f"The gate failed. {' '.join(dict.fromkeys(failures))}")
        raise typer.Exit(1)


def _as_one_document(reports: "list[Report]", format_name: str) -> str:
    from sip_bench.reports.candidates_document import candidates_document

    if format_name not in ("md", "summary", "html", "csv"):
        raise InputError(
            f"The format {format_name} holds one candidate. Use md, summary, html, csv or --json."
        )
    is_summary = format_name == "summary"
    document = candidates_document(f"{len(reports)} candidates", reports, with_cases=not is_summary)
    return write(document, "md" if is_summary else format_name)


def _in_words(result: "Report", *, named: bool) -> str:
    from sip_bench.reports import wording

    said = "\n- ".join([wording.in_brief(result, cautioned=False), *wording.caveats(result)])
    return f"{result.results.name}\n{said}" if named else said


def _scale(typed: str) -> tuple[float, float]:
    try:
        low, high = map(float, typed.split(":"))
    except ValueError:
        raise InputError(f'Write the scale as LOW:HIGH, such as 1:10, not "{typed}".') from None
    return low, high
