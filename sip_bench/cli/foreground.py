"""Working an experiment in the foreground, and saying how it ended."""

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from sip_bench import api
from sip_bench.cli.terminal import approve, say, show, watched
from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.records import Experiment, Run, Status, Verdict
from sip_bench.core.records.runs import judged_by
from sip_bench.core.text import count
from sip_bench.experiments import running
from sip_bench.experiments.outcome import outcome, report_to_write
from sip_bench.experiments.planning import ExperimentPlan
from sip_bench.experiments.report_files import rewrite, write_experiment, write_reports
from sip_bench.reports import wording
from sip_bench.reports.formats import FORMATS
from sip_bench.reports.ranking import Ranking
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace
from sip_bench.verdicts import differences
from sip_bench.verdicts.comparison import THRESHOLD
from sip_bench.youtube.records import Recipe

_PRINTED_AT_ONCE = 2**20


def carry_out(ws: Workspace, planned: ExperimentPlan, *, verbose: bool) -> Experiment:
    if running.unfinished(ws, planned):
        say("It goes on from where it stopped, and pays for no finished call again.")
    else:
        _announce(planned)
    approve(planned.estimate.cost_usd, planned.max_cost)
    experiment = running.submit_or_reopen(ws, planned)
    work_on(ws, experiment, verbose=verbose)
    return experiment


def _announce(planned: ExperimentPlan) -> None:
    last = planned.runs[-1]
    run, cases = last.run, count(len(last.case_ids), "unseen case" if last.run.unseen else "case")
    if run.confirms:
        say(f"Run {run.id}: both variants on {cases}. {planned.estimate}")
    elif len(planned.runs) > 1:
        variants = f"{count(len(planned.runs), 'variant')} on {cases}"
        say(f"{judged_by(variants, run.judge)}. {planned.estimate}")
    else:
        say(f"Run {run.id}: {judged_by(run.label, run.judge)}. {planned.estimate}")
        if any(prompt.source != "built-in" for prompt in run.variant.prompts.values()):
            for name, prompt in run.variant.prompts.items():
                say(f"  {differences.prompt_title(name)}: {differences.origin(prompt)}")
    for warning in planned.warnings:
        say(f"Warning: {warning}")


def work_on(ws: Workspace, experiment: Experiment, *, verbose: bool) -> None:
    with watched(verbose=verbose) as (progress, stop_event):
        running.work(ws, experiment, stop_event, progress)


def conclude(
    ws: Workspace, run: Run, gate: str | None = None, threshold: float = THRESHOLD, *, as_json: bool
) -> int:
    """Say one run's verdict, write its reports, and return the exit status."""
    report = report_to_write(ws, api.runs.find(ws, run.id), threshold)
    (say if as_json else show)(wording.in_brief(report))
    for path in _write_and_print(report) if as_json else write_reports(report):
        say(f"Wrote {path}")
    sides = [report.results, *([report.comparison.baseline] if report.comparison else [])]
    unfinished = any(
        side.run.status is not Status.COMPLETE for side in sides if side.run.job_id == run.job_id
    )
    resumable = report.results.resumable or unfinished
    _say_next_steps(ws, report, resumable=resumable)
    if resumable:
        say(f"To go on: sip-benchmark resume --run-id {run.id}{_gating(gate, threshold)}")
    failure = report.gate_failure(gate)
    # A confirmation changes the verdict of the run that it confirms, which `promote` follows.
    if run.confirms and run.baseline_id and not (winner := api.runs.find(ws, run.confirms)).try_out:
        confirmed = report_to_write(ws, winner, threshold)
        rewrite(ws, winner)
        say(f"Run {winner.id} is now {confirmed.verdict}. {wording.headline(confirmed)}")
        failure = failure or confirmed.gate_failure(gate)
    return _exit_status(report.verdict, failure, unfinished=unfinished)


def conclude_experiment(
    ws: Workspace, experiment: Experiment, gate: str | None, threshold: float, *, as_json: bool
) -> int:
    """Do the same for all of an experiment, with one table and one sentence."""
    whole = outcome(ws, experiment.id, threshold)
    if whole.ranking:
        return conclude_ranking(whole.ranking, gate, threshold, as_json=as_json)
    (say if as_json else show)(whole.in_brief())
    if as_json:
        _print(whole.as_json())
    for report in (*whole.own_runs, *whole.confirmations):
        write_reports(report)
    page, *_ = write_experiment(whole)
    say(f"Wrote {page}, .md and .json, and beside them each run's reports.")
    _say_next_steps(ws, whole.leader, resumable=not whole.finished)
    if not whole.finished:
        say(f"It stopped before its end. {whole.job.cause or 'It was cancelled.'}")
        resume = f"resume --run-id {whole.leader.run.id}{_gating(gate, threshold)}"
        say(f"To go on: {'the same command' if experiment.request else f'sip-benchmark {resume}'}")
    elif whole.winner and not experiment.merge_base:
        say(f"To promote it: sip-benchmark promote --run-id {whole.winner.run.id}")
    return _exit_status(whole.verdict, whole.gate_failure(gate), unfinished=not whole.finished)


def conclude_ranking(ranking: Ranking, gate: str | None, threshold: float, *, as_json: bool) -> int:
    """Do the same for a choice among models."""
    (say if as_json else show)(ranking.in_brief())
    if as_json:
        _print(ranking.as_json())
    for report in ranking.reports:
        for path in write_reports(report):
            say(f"Wrote {path}")
    unfinished = [report for report in ranking.reports if report.results.incomplete]
    for report in unfinished:
        say(f"{report.run.label}: {wording.headline(report)}")
    for run in {report.run.job_id: report.run for report in unfinished}.values():
        say(f"To go on: sip-benchmark resume --run-id {run.id}{_gating(gate, threshold)}")
    return _exit_status(None, ranking.gate_failure(gate), unfinished=bool(unfinished))


def _say_next_steps(ws: Workspace, report: Report, *, resumable: bool) -> None:
    step = report.comparison.next_step if report.comparison else None
    suite = report.results.suite
    if step and step.action == "add_cases" and "cases_per_tier" in suite.recipe:
        more = Recipe(**suite.recipe).grown(suite.case_count, step.cases).cases_per_tier
        say(f"To settle it: the same setup with --cases-per-tier {more}, and both runs again")
    elif step and step.command and not (step.action == "resume" and resumable):
        say(f"To settle it: {step.command}")
    elif step and step.action == "run_again" and report.run.try_out:
        say("To settle it: the same command, without --sample and --category")
    if report.verdict in (Verdict.REJECT, Verdict.INCONCLUSIVE):
        for offer in api.improve.next_steps(ws, report):
            say(offer)


def _gating(gate: str | None, threshold: float) -> str:
    return f" --gate {gate} --threshold {threshold:g}" if gate else ""


def _exit_status(verdict: Verdict | None, gate_failure: str | None, *, unfinished: bool) -> int:
    if gate_failure and not unfinished:
        say(f"The gate failed. {gate_failure}")
        return 1
    return Stopped.exit_status if unfinished or verdict is Verdict.INCOMPLETE else 0


def _write_and_print(report: Report) -> list[Path]:
    """Print the JSON from its file, since encoding a large run takes a while."""
    try:
        paths = write_reports(report)
    except InputError:
        _print(FORMATS["json"].pieces(report))
        raise
    with paths[0].open(encoding="utf-8") as file:
        _print(iter(partial(file.read, _PRINTED_AT_ONCE), ""))
    return paths


def _print(pieces: Iterable[str]) -> None:
    sys.stdout.writelines(pieces)
    sys.stdout.flush()
