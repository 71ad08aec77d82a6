"""Showing an experiment's price and its cap, before anything is paid."""

from sip_bench.api import experiments
from sip_bench.core.money import dollars
from sip_bench.core.records.jobs import Job, JobKind
from sip_bench.core.text import count
from sip_bench.experiments.planning import ExperimentPlan
from sip_bench.runs.jobs import new_job
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, once, url
from sip_bench.ui.notices import warning


def cap_of(job: Job) -> str:
    if job.max_cost is None and job.unpriced_models:
        tokens = f"{job.default_tokens:,} tokens of unknown price"
        return f"a cap of {dollars(job.default_usd)}, or {tokens}"
    return f"a cap of {dollars(job.max_cost or job.default_usd)}"


def offer_start(ws: Workspace, planned: ExperimentPlan, label: str) -> None:
    show_plan(planned)
    once.button(
        label,
        lambda: url.view("experiment", id=experiments.start(ws, planned).id),
        type="primary",
        icon=":material/play_arrow:",
    )


def show_plan(planned: ExperimentPlan) -> None:
    """Show what will be run, its price and its cap."""
    estimate, judge = planned.estimate, planned.runs[-1].run.judge
    variants, cases = (
        count(len(planned.runs), "variant"),
        count(len(planned.runs[-1].case_ids), "case"),
    )
    lines = [f"{variants} on {cases}, judged by {judge.name}."]
    if estimate.calls:
        job = new_job(JobKind.RUNS, "", estimate, planned.max_cost)
        lines.append(f"It stops at {cap_of(job)}.")
    markup.show(markup.tag("div.lead", str(estimate)), markup.tag("p", " ".join(lines)))
    for message in planned.warnings:
        warning(message)
