"""Making cases of logs, explaining failures, growing a suite, and searching for a prompt."""

import threading

from sip_bench.api import reports, runs
from sip_bench.api.workspace import Workspace
from sip_bench.core.errors import InputError
from sip_bench.core.records import Progress, Suite
from sip_bench.experiments.running import work_together
from sip_bench.improve import explain, grow
from sip_bench.improve.asking import chosen_model, cost_is_told, usual_model
from sip_bench.improve.documents import SUFFIXES, read_documents
from sip_bench.improve.explain import Failures
from sip_bench.improve.explanation import Explanation
from sip_bench.improve.grow import Draft
from sip_bench.improve.logs.cases import read_logs
from sip_bench.improve.logs.exchanges import USUAL_PATHS
from sip_bench.improve.offers import growth_offer
from sip_bench.improve.search import searcher
from sip_bench.improve.search.limits import Limits
from sip_bench.improve.search.outcome import Improvement
from sip_bench.improve.search.plan import Search, plan_search, searches
from sip_bench.reports.report import Report
from sip_bench.runs.estimate import Estimate
from sip_bench.stats.decision import Verdict
from sip_bench.store import jobs
from sip_bench.verdicts.comparison import compare


def is_under_way(ws: Workspace, search_id: str) -> bool:
    job = jobs.get(ws.db, search_id)
    return job is not None and job.status.active


def failures_of(ws: Workspace, run_id: str, baseline_id: str | None = None) -> Failures:
    """Against the run's own baseline, unless another is given."""
    if baseline_id is None:
        return Failures(reports.report(ws, run_id))
    old, new = (reports.results(ws, runs.find(ws, each)) for each in (baseline_id, run_id))
    return Failures(reports.comparing(compare(old, new)))


def search(
    ws: Workspace, planned: Search, leave: threading.Event, progress: Progress
) -> Improvement:
    """In this thread, until it has ended or `leave` is set."""

    def work(run_ids: list[str]) -> None:
        due = [runs.find(ws, run_id) for run_id in run_ids]
        work_together(ws, due, leave, lambda _, *counts: progress("Trials", *counts))

    return Improvement.of(ws, searcher.carry_out(ws, planned, work, progress, leave))


def find_draft(ws: Workspace, suite: Suite, reference: str) -> Draft:
    waiting = grow.drafts(ws, suite)
    if found := [draft for draft in waiting if reference and draft.id.startswith(reference)]:
        return found[0]
    others = ", ".join(draft.id for draft in waiting) or "none"
    raise InputError(f'The suite has no draft "{reference}". Those that wait for review: {others}.')


def next_steps(ws: Workspace, report: Report) -> list[str]:
    """The commands that lead on from a verdict that is no `DEPLOY`."""
    run, steps = report.run, []
    if report.verdict in (Verdict.REJECT, Verdict.INCONCLUSIVE) and explain.may_explain(report):
        steps.append(f"To see why cases fail: sip-benchmark explain --run-id {run.id}")
    if offer := growth_offer(ws, report.comparison):
        command = f"sip-benchmark grow --suite {run.suite_id} --count {offer.cases} [--from FOLDER]"
        steps.append(f"{offer}\n  {command}")
    return steps
