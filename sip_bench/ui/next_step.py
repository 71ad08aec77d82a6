"""What to do about a verdict, as a button."""

from functools import partial

from sip_bench.api import experiments, runs
from sip_bench.core.records import Status, Verdict
from sip_bench.experiments.promotion import promote, stands_for_baseline
from sip_bench.improve.offers import growth_offer
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import names, once, url
from sip_bench.ui.experiment.progress import offer_resuming
from sip_bench.ui.rerunning import offer_confirming, offer_rejudging, offer_rerun, on_opening
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.steps import Action, Step

_lead_to = partial(url.button, type="primary")
_UNFINISHED = (Status.STOPPED, Status.CANCELLED)
_LABELS = {
    Action.ADD_CASES: "Add cases",
    Action.CONFIRM: "Confirm",
    Action.LABEL: "Label answers",
    Action.REJUDGE: "Judge again",
    Action.RUN_AGAIN: "Run it again",
}


def offer_next_step(ws: Workspace, report: Report) -> None:
    """Draw the buttons and links that follow a verdict, into a row."""
    run, comparison = report.run, report.comparison
    if not run.search_id:
        experiment = experiments.of_run(ws, run)
        if report.results.resumable or experiments.job_of(ws, experiment).status in _UNFINISHED:
            offer_resuming(ws, experiment)
    change = url.view("new_experiment", suite=run.suite_id, like=run.id)
    if report.results.broken or not report.results.counts.scored:
        url.button("Edit and try again", change)
        return
    if comparison is None:
        _without_comparison(ws, report)
        return
    is_stored = has_stored_baseline(ws, comparison)
    standing = report.results.suite.baseline_id
    is_current = run.confirms or stands_for_baseline(ws, comparison.baseline.run, standing)
    match report.verdict:
        case Verdict.DEPLOY if not (report.is_baseline or is_current):
            both = {"baseline": standing, "candidate": run.id}
            _lead_to("Compare it with the suite's baseline", url.View("compare", both))
        case Verdict.DEPLOY if not report.is_baseline:
            _offer_promoting(ws, report)
            if not run.confirms and run.baseline_id == comparison.baseline.run.id:
                confirm = partial(offer_confirming, ws, run)
                on_opening("Confirm", run, confirm, icon=":material/verified:")
        case Verdict.DEPLOY:
            _lead_to("Try another change", url.view("new_experiment", suite=run.suite_id))
        case Verdict.REJECT if is_stored:
            _lead_to("Read what got worse", part_of(comparison, "answers", show="worse"))
            url.button("Edit and try again", change)
        case Verdict.EQUIVALENT if is_stored:
            _lead_to("Compare cost and speed", part_of(comparison, "cost"))
        case _ if (step := comparison.next_step) and (is_stored or _needs_no_run(comparison, step)):
            _offer_step(ws, comparison, step)
        case Verdict.INCONCLUSIVE | Verdict.REJECT:
            _lead_to("Edit and try again", change)
    if is_stored:
        url.link("Read the answers", part_of(comparison, "answers"), ":material/grid_on:")
        pair = {"left": comparison.baseline.run.id, "right": run.id}
        url.link("Vote blind", url.view("review", **pair), ":material/how_to_vote:")


def has_stored_baseline(ws: Workspace, comparison: Comparison) -> bool:
    """No page can open a baseline that came as a file."""
    return comparison.baseline.run.id in names.of_runs(ws)


def part_of(comparison: Comparison, view: str, **filters: str) -> url.View:
    """The answers or the costs of a comparison, with the other candidates if the page has any."""
    if url.here().page == "experiment" and not comparison.candidate.run.confirms:
        return url.view(
            "experiment", id=url.read("id"), into=url.read("into"), view=view, **filters
        )
    candidates = url.read("candidate", [comparison.candidate.run.id])
    sides = {"baseline": comparison.baseline.run.id, "candidate": candidates}
    return url.View("compare", {**sides, "view": view, **filters})


def _without_comparison(ws: Workspace, report: Report) -> None:
    run = report.run
    if report.not_compared and run.baseline_id:
        baseline = runs.find(ws, run.baseline_id)
        if baseline.judge.identity != run.judge.identity:
            alike = partial(offer_rejudging, ws, run, like=baseline)
            on_opening("Judge both alike", run, alike, type="primary")
            theirs = url.view("runs", run=baseline.id, rejudge=True)
            url.link("Or give the baseline another judge", theirs, ":material/gavel:")
            return
    if not report.results.resumable:
        _lead_to("Try a change", url.view("new_experiment", suite=run.suite_id))


def _needs_no_run(comparison: Comparison, step: Step) -> bool:
    """Whether a step can be taken against a file. Confirming needs the variant that it holds."""
    can_confirm = step.action is Action.CONFIRM and not comparison.baseline.scores_only
    return can_confirm or step.action is Action.ADD_CASES


def _offer_step(ws: Workspace, comparison: Comparison, step: Step) -> None:
    baseline, candidate = comparison.baseline.run, comparison.candidate.run
    run = runs.find(ws, step.run_id or baseline.id)
    if step.action is Action.RESUME:
        if run.job_id != candidate.job_id:
            _lead_to("Open the unfinished run", url.view("runs", run=run.id))
        return
    label = _LABELS[step.action]
    more_cases = url.view("suites", suite=run.suite_id, edit=True, like=candidate.id)
    if not ws.domain(run).editable:  # Such a suite grows by being made again under its name.
        name = comparison.candidate.suite.name
        more_cases = url.View("suites", {"from": "channels", "name": name, "more": step.cases})
    match step.action:
        case Action.ADD_CASES:
            _lead_to(label, more_cases)
            if offer := growth_offer(ws, comparison):
                grow = url.view("suites", suite=run.suite_id, grow=offer.cases, like=run.id)
                url.button("Have a model write them", grow, help=str(offer).replace("$", r"\$"))
        case Action.CONFIRM:
            on_opening(label, run, partial(offer_confirming, ws, run), type="primary")
            url.button("Add cases", more_cases)
        case Action.LABEL:
            _lead_to(label, url.view("review", run=run.id, baseline=baseline.id))
        case Action.REJUDGE:
            on_opening(label, run, partial(offer_rejudging, ws, run, like=baseline), type="primary")
        case Action.RUN_AGAIN:
            record = "--record" in (step.command or "")
            again = partial(offer_rerun, ws, run, comparison, record=record)
            on_opening(label, run, again, type="primary")


def _offer_promoting(ws: Workspace, report: Report) -> None:
    run = report.run
    winner = runs.find(ws, run.confirms) if run.confirms else run
    becomes = "The candidate becomes the suite's baseline"
    if winner.try_out:
        becomes = "The suite's next run sends this prompt. The baseline stays until that run wins"
    labelled = (
        " Its prompts get the label production: in Langfuse too, "
        "where your live agent may read them."
    )
    once.confirmed(
        "Promote",
        f"{becomes}.{labelled if run.variant.prompts else ''}",
        "Yes, promote it",
        lambda: names.reworded(ws, "\n".join(promote(ws, run))),
        key=f"promote {run.id}",
        icon=":material/rocket_launch:",
        type="primary",
    )
