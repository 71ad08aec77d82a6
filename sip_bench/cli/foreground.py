"""Working a run in the foreground, and saying how it ended."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from sip_bench import api
from sip_bench.cli.terminal import interruptible, progress_bars, say, show
from sip_bench.core.errors import InputError, Stopped

REPORTS = Path("reports")


def carry_out(ws: api.workspace.Workspace, plan: api.runs.Plan, *, verbose: bool) -> None:
    announce(plan)
    work_on(ws, api.runs.submit(ws, plan).id, verbose=verbose)


def announce(plan: api.runs.Plan) -> None:
    run, differences = plan.run, api.reports.differences
    say(f"Run {run.id}: {run.label}, judged by {run.judge.name}. {plan.estimate}")
    if any(prompt.source != "built-in" for prompt in run.variant.prompts.values()):
        for name, prompt in run.variant.prompts.items():
            say(f"  {differences.prompt_title(name)}: {differences.origin(prompt)}")
    for warning in plan.warnings:
        say(f"Warning: {warning}")


def work_on(ws: api.workspace.Workspace, *run_ids: str, verbose: bool) -> None:
    with progress_bars(verbose=verbose) as progress, interruptible() as leave:
        api.runs.work_together(ws, run_ids, leave, progress)


def conclude(
    ws: api.workspace.Workspace,
    run_id: str,
    gate: str | None = None,
    threshold: float = 0.05,
    *,
    as_json: bool,
) -> int:
    """Write the reports, say the verdict, and give the exit status."""
    report = api.reports.report_to_write(ws, run_id, threshold)
    (say if as_json else show)(api.reports.wording.in_brief(report))
    if as_json:
        _print(api.reports.json_pieces(report))
    _write_reports(report)

    unfinished = report.run.status != "complete"
    comparison = report.comparison
    if comparison and report.run.confirms:
        unfinished |= comparison.baseline.run.status != "complete"
    resumable = report.results.resumable or unfinished
    next_step = comparison.next_step if comparison else None
    if next_step and next_step.command and not (next_step.action == "resume" and resumable):
        say(f"To settle it: {next_step.command}")
    if report.verdict in ("REJECT", "INCONCLUSIVE"):
        for step in api.improve.next_steps(ws, report):
            say(step)
    if resumable:
        gating = f" --gate {gate} --threshold {threshold:g}" if gate else ""
        say(f"To go on: sip-benchmark resume --run-id {run_id}{gating}")
    if not unfinished and (why := report.gate_failure(gate)):
        say(f"The gate failed. {why}")
        return 1
    return Stopped.exit_status if unfinished or report.verdict == "INCOMPLETE" else 0


def conclude_ranking(
    ws: api.workspace.Workspace,
    run_ids: Sequence[str],
    gate: str | None,
    threshold: float,
    *,
    as_json: bool,
) -> int:
    """The same for several models."""
    ranking = api.models.rank(ws, run_ids, threshold)
    (say if as_json else show)(ranking.in_brief())
    if as_json:
        _print(ranking.as_json())
    for report in ranking.reports:
        _write_reports(report)
    unfinished = [r for r in ranking.reports if r.run.status != "complete" or r.results.incomplete]
    for report in unfinished:
        say(f"{report.run.label}: {api.reports.wording.headline(report)}")
        say(f"To go on: sip-benchmark resume --run-id {report.run.id}")
    if unfinished:
        gating = f" --gate {gate} --threshold {threshold:g}" if gate else ""
        say(f"Then: sip-benchmark rank {' '.join(run_ids)}{gating}")
        return Stopped.exit_status
    if why := ranking.gate_failure(gate):
        say(f"The gate failed. {why}")
        return 1
    return 0


def _print(pieces: Iterable[str]) -> None:
    sys.stdout.writelines(pieces)
    sys.stdout.flush()


def _write_reports(report: api.reports.Report) -> None:
    for name in ("json", "md"):
        kind = api.reports.FORMATS[name]
        _save(REPORTS / kind.file_name(report), kind.pieces(report), report.run.id)


def _save(path: Path, pieces: Iterable[str], run_id: str) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            file.writelines(pieces)
    except OSError as error:
        raise InputError(
            f"{path.resolve()} cannot be written: {error.strerror}. "
            f"The run is stored; `sip-benchmark report --run-id {run_id}` prints its report."
        ) from None
    say(f"Wrote {path}")
