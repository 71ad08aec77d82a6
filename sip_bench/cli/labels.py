"""The command that hands out a sheet of labels, and takes it back."""

from pathlib import Path
from typing import Annotated

import typer

from sip_bench import api
from sip_bench.cli.terminal import AsJson, InSuite, RunId, say, show, show_json, text
from sip_bench.core.errors import InputError
from sip_bench.core.text import count

commands = typer.Typer()


@commands.command()
def labels(
    run_id: RunId,
    suite: InSuite = None,
    export: Annotated[
        Path | None, text("Write a blind, random sheet to this CSV or XLSX file.")
    ] = None,
    cases: Annotated[
        int, typer.Option("--count", min=1, help="How many cases, each with both sides' answers.")
    ] = 40,
    source: Annotated[
        Path | None,
        text("That sheet filled in, or a table of a case's id and a score.", "--import"),
    ] = None,
    baseline: Annotated[str | None, text("The run to compare with. Default: its own.")] = None,
    by: Annotated[str | None, text("Who gave the labels. By default, your user name.")] = None,
    as_json: AsJson = False,
) -> None:
    """Have people label a sample of answers, which corrects the verdict for the judge's bias."""
    from sip_bench.api.labels import export_sheet, import_sheet
    from sip_bench.experiments.report_files import write_reports
    from sip_bench.reports import people, wording
    from sip_bench.reports.formats.json import comparison_fields
    from sip_bench.review.samples import Labelling
    from sip_bench.review.sheets import what_was_stored

    if bool(export) == bool(source):
        raise InputError("Give either --export FILE or --import FILE.")
    with api.workspace.opened() as ws:
        run = api.runs.find(ws, run_id, suite)
        against = api.runs.find(ws, baseline, run.suite_id) if baseline else None
        if export:
            rows = export_sheet(Labelling.of(ws, run, against), cases, export)
            low, high = run.judge.scale
            if run.judge.rubric:
                say(f"The rubric: {run.judge.rubric}")
            (say if as_json else show)(
                f"{export} holds {count(len(rows), 'answer')}. Give each a score from {low:g} to "
                f"{high:g}, from the top down, and then bring the sheet back with --import."
            )
            if as_json:
                sheet = {"file": str(export), "answers": len(rows), "scale": [low, high]}
                show_json({"run_id": run.id, **sheet})
            return
        assert source
        stored, blank = import_sheet(ws, run, source, by, against)
        report = api.reports.report(ws, run.id)
    write_reports(report)  # Those on disk would keep the verdict from before the labels.
    if against:
        [report] = api.reports.compare_references([against.id, run.id])
    lines = [what_was_stored(stored, blank), *people.sample_notes(report.comparison)]
    (say if as_json else show)("\n".join([*lines, wording.in_brief(report)]))
    if as_json:
        record = report.results.judge_record
        show_json(
            {
                "run_id": run.id,
                "stored": stored,
                "blank": blank,
                "verdict": report.verdict,
                "reason": wording.headline(report),
                "judge_record": record and record.model_dump(),
                "comparison": report.comparison and comparison_fields(report),
            }
        )
