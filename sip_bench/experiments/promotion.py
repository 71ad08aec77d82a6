"""Making a run its suite's baseline: because it has won, or because a person says so."""

from sip_bench.core.errors import InputError
from sip_bench.core.records import Run, Verdict
from sip_bench.experiments.outcome import run_report
from sip_bench.reports import wording
from sip_bench.reports.report import Report
from sip_bench.runs import safeguards
from sip_bench.runs.results import load_results
from sip_bench.runs.workspace import Workspace
from sip_bench.store import experiments, runs, suites


def choose_baseline(ws: Workspace, run: Run) -> None:
    results = load_results(ws.db, run, transcripts=False)
    if run.partial or run.dropped:
        raise InputError("Only a run of the suite's usual cases can be the baseline.")
    if results.incomplete or results.broken:
        raise InputError(f"Only a finished run can be the baseline, and this has {results.counts}.")
    with ws.db.transaction():
        suites.set_baseline(ws.db, run.suite_id, run.id)
        safeguards.adopt_allowances(ws.db, run)
        own = suites.find(ws.db, run.suite_id).prompts
        rest = {name: prompt for name, prompt in own.items() if name not in run.variant.prompts}
        suites.set_prompts(ws.db, run.suite_id, rest)


def promote(ws: Workspace, run: Run) -> list[str]:
    """Make a winner its suite's baseline, and label its prompts `production`. Say what was done."""
    report = _won(ws, run)
    assert report.comparison
    beaten = report.comparison.baseline.run
    if run.confirms and beaten.confirms:
        run, beaten = (runs.find(ws.db, each) for each in (run.confirms, beaten.confirms))
        # A search's winner ran on too few cases to have a verdict beside its confirmation's.
        report = report if run.try_out else _won(ws, run)
    suite = suites.find(ws.db, run.suite_id)
    if suite.baseline_id != run.id and not stands_for_baseline(ws, beaten, suite.baseline_id):
        raise InputError(
            f"The suite's baseline is run {suite.baseline_id}, which is not the one that this has "
            "beaten. Compare it with that one first."
        )
    done = ws.prompts.promote(run.variant.prompts.values(), suite.id)
    if run.try_out:
        suites.set_prompts(ws.db, suite.id, suite.prompts | run.variant.prompts)
        done.append("The suite's next run sends this prompt. Promote it to make it the baseline.")
    else:
        choose_baseline(ws, run)
        done.insert(0, f"Run {run.id} is now the suite's baseline, which later runs start from.")
    if run.experiment_id and experiments.find(ws.db, run.experiment_id).from_file:
        done.append("`eval` takes its baseline from the project file, so write this variant there.")
    confirmation = report.results.confirmation
    if not (
        report.run.unseen
        or (confirmation and confirmation.unseen and confirmation.verdict is Verdict.DEPLOY)
    ):
        done.append("This win is unconfirmed: it rests on the cases that it was tuned on.")
    return [*done, *filter(None, [report.results.early_stop_note])]


def _won(ws: Workspace, run: Run) -> Report:
    report = run_report(ws, run)
    if report.comparison is None:
        raise InputError("Only a run that has beaten its baseline is promoted.")
    if report.verdict is not Verdict.DEPLOY:
        raise InputError(
            f"Only a candidate with the verdict DEPLOY is promoted; {run.label} has "
            f"{report.verdict}. {wording.headline(report)}"
        )
    return report


def stands_for_baseline(ws: Workspace, beaten: Run, standing_id: str | None) -> bool:
    """A run of the same variant may stand in for the baseline, unless that is a team's own code."""
    if standing_id in (None, beaten.id):
        return True
    standing = runs.find(ws.db, standing_id or "")
    return not (standing.variant.agent or standing.variant.diff(beaten.variant))
