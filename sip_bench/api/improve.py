"""From logs to a better prompt or rubric. The first functions are those of `sip_bench` itself."""

import os
import sys
import threading
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from sip_bench.api import reports, runs, suites
from sip_bench.api.evaluation_result import Evaluation
from sip_bench.api.threads import in_thread
from sip_bench.api.workspace import opened
from sip_bench.core.errors import InputError
from sip_bench.core.records import Progress, Suite
from sip_bench.core.stopping import unwatched
from sip_bench.experiments.running import work_together
from sip_bench.improve import explain as explaining
from sip_bench.improve import grow as growing
from sip_bench.improve.align import aligner
from sip_bench.improve.align.outcome import Alignment
from sip_bench.improve.align.plan import plan_alignment
from sip_bench.improve.documents import read_documents
from sip_bench.improve.explain import Failures
from sip_bench.improve.explanation import Explanation
from sip_bench.improve.grow import Draft
from sip_bench.improve.logs.cases import read_logs
from sip_bench.improve.offers import growth_offer
from sip_bench.improve.search import searcher
from sip_bench.improve.search.limits import Limits
from sip_bench.improve.search.outcome import Improvement
from sip_bench.improve.search.plan import Search, plan_search
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.decision import Verdict
from sip_bench.store import jobs
from sip_bench.suites.versions import Destination
from sip_bench.tables.files import File
from sip_bench.verdicts.comparison import compare

PathLike = str | os.PathLike[str]


def suite_from_logs(
    path: PathLike,
    *,
    name: str,
    columns: Mapping[str, str] | None = None,
    sample: int | None = None,
    holdout: float | None = None,
) -> str:
    """Make a suite of a log's requests, or the next version of the one so named. Return its id."""
    read = read_logs(File.read(Path(path)), columns or {}, sample)
    with opened() as ws:
        return suites.save_file(ws, Destination(name, holdout=holdout), read).id


def explain(
    run: Evaluation | str,
    *,
    baseline: Evaluation | str | None = None,
    model: str | None = None,
    max_cost: float | None = None,
) -> Explanation:
    """Group the failures of a result, or of a run given by its id. `model="none"` costs nothing."""

    def work(ws: Workspace, stop_event: threading.Event) -> Explanation:
        failures = failures_of(ws, _id_of(run), _id_of(baseline) if baseline else None)
        if (chosen := explaining.model_for(ws, failures, model)) is None:
            return explaining.by_code(failures)
        estimate = explaining.estimate(ws, failures, chosen)
        _say(str(estimate))
        return explaining.by_model(ws, failures, chosen, max_cost, unwatched, stop_event)

    return in_thread(work)


def grow(
    suite: str,
    count: int,
    *,
    documents: PathLike | None = None,
    model: str | None = None,
    max_cost: float | None = None,
) -> Draft:
    """Have a model write new cases. They join the suite only through `accept_draft`."""
    files = [] if documents is None else read_documents(Path(documents))

    def work(ws: Workspace, stop_event: threading.Event) -> Draft:
        growth = growing.plan_growth(ws, suites.find(ws, suite), count, model, files)
        _say(str(growth.estimate))
        return growing.write(ws, growth, max_cost, unwatched, stop_event)

    return in_thread(work)


def accept_draft(
    draft: Draft, *, drop: Collection[str] = (), expected: Mapping[str, str] | None = None
) -> int:
    """Add a draft's cases, without some and with some answers corrected. Return the version."""
    with opened() as ws:
        return growing.accept(ws, draft, drop, expected).version


def improve_prompt(
    suite: str,
    *,
    max_cost: float | None = None,
    max_calls: int | None = None,
    prompt: PathLike | Sequence[str] = (),
    writer: str | None = None,
    **flags: Any,
) -> Improvement:
    """Search for a better prompt. The options are the flags of `sip-benchmark improve`."""

    def work(ws: Workspace, stop_event: threading.Event) -> Improvement:
        found = suites.find(ws, suite)
        chosen = flags | {"prompt": prompt}
        limits = Limits(max_cost=max_cost, max_calls=max_calls)
        plan = plan_search(ws, found, chosen, limits, writer)
        _say(*plan.lines, *plan.warnings)
        return search(ws, plan.search, stop_event, unwatched)

    return in_thread(work)


def align(
    suite: str,
    *,
    max_cost: float | None = None,
    max_calls: int | None = None,
    run: Evaluation | str | None = None,
    writer: str | None = None,
) -> Alignment:
    """Search for a rubric that agrees better with the labels, from the judge of a run."""

    def work(ws: Workspace, stop_event: threading.Event) -> Alignment:
        start = runs.find(ws, _id_of(run), suite) if run else None
        limits = Limits(max_cost=max_cost, max_calls=max_calls)
        plan = plan_alignment(ws, suites.find(ws, suite), limits, start, writer)
        _say(*plan.lines)
        return aligner.align(ws, plan, unwatched, stop_event)

    return in_thread(work)


def is_under_way(ws: Workspace, search_id: str) -> bool:
    job = jobs.get(ws.db, search_id)
    return job is not None and job.status.active


def failures_of(ws: Workspace, run_id: str, baseline_id: str | None = None) -> Failures:
    """Find a run's failures against its own baseline, unless another is given."""
    if baseline_id is None:
        return Failures(reports.report(ws, run_id))
    old, new = (reports.results(ws, runs.find(ws, each)) for each in (baseline_id, run_id))
    return Failures(reports.comparing(compare(old, new)))


def search(
    ws: Workspace, planned: Search, stop_event: threading.Event, progress: Progress
) -> Improvement:
    """Search in this thread, until it has ended or `stop_event` is set."""

    def work(run_ids: list[str]) -> None:
        due = [runs.find(ws, run_id) for run_id in run_ids]
        work_together(ws, due, stop_event, lambda _, *counts: progress("Trials", *counts))

    return Improvement.of(ws, searcher.carry_out(ws, planned, work, progress, stop_event))


def find_draft(ws: Workspace, suite: Suite, reference: str) -> Draft:
    waiting = growing.drafts(ws, suite)
    if found := [draft for draft in waiting if reference and draft.id.startswith(reference)]:
        return found[0]
    others = ", ".join(draft.id for draft in waiting) or "none"
    raise InputError(f'The suite has no draft "{reference}". Those that wait for review: {others}.')


def next_steps(ws: Workspace, report: Report) -> list[str]:
    """Return the commands that lead on from a verdict that is no `DEPLOY`."""
    run, steps = report.run, []
    if report.verdict in (Verdict.REJECT, Verdict.INCONCLUSIVE) and explaining.may_explain(report):
        steps.append(f"To see why cases fail: sip-benchmark explain --run-id {run.id}")
    if offer := growth_offer(ws, report.comparison):
        command = f"sip-benchmark grow --suite {run.suite_id} --count {offer.cases} [--from FOLDER]"
        steps.append(f"{offer}\n  {command}")
    return steps


def _id_of(run: Evaluation | str) -> str:
    return run if isinstance(run, str) else run.run_id


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
