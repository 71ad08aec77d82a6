"""From logs to a better prompt, for a script or a notebook."""

import os
import sys
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from sip_bench.api import improve, runs, suites
from sip_bench.api.evaluation_result import Evaluation
from sip_bench.api.improve import Draft, Explanation, Improvement
from sip_bench.api.workspace import Workspace, opened
from sip_bench.core.records import Progress
from sip_bench.core.text import one_line
from sip_bench.improve.align import aligner
from sip_bench.improve.align.outcome import Alignment
from sip_bench.improve.align.plan import plan_alignment

Result = TypeVar("Result")
PathLike = str | os.PathLike[str]


def suite_from_logs(
    path: PathLike,
    *,
    name: str,
    columns: Mapping[str, str] | None = None,
    sample: int | None = None,
    holdout: float | None = None,
) -> str:
    """Make a suite of a log's requests, or the next version of the one so named. Gives its id."""
    read = improve.read_logs(suites.File.read(Path(path)), columns or {}, sample)
    with opened() as ws:
        return suites.save_file(ws, suites.Destination(name, holdout=holdout), read).id


def explain(
    run: Evaluation | str,
    *,
    baseline: Evaluation | str | None = None,
    model: str | None = None,
    max_cost: float | None = None,
) -> Explanation:
    """Group the failures of a result, or of a run given by its id. `model="none"` costs nothing."""

    def work(ws: Workspace, leave: threading.Event, progress: Progress) -> Explanation:
        failures = improve.failures_of(ws, _id_of(run), _id_of(baseline) if baseline else None)
        if (chosen := improve.explain.model_for(ws, failures, model)) is None:
            return improve.explain.by_code(failures)
        estimate = improve.explain.estimate(ws, failures, chosen)
        _say(str(estimate))
        return improve.explain.by_model(ws, failures, chosen, max_cost, progress, leave)

    return _aside(work)


def grow(
    suite: str,
    count: int,
    *,
    documents: PathLike | None = None,
    model: str | None = None,
    max_cost: float | None = None,
) -> Draft:
    """Have a model write new cases. They join the suite only through `accept_draft`."""
    files = [] if documents is None else improve.read_documents(Path(documents))

    def work(ws: Workspace, leave: threading.Event, progress: Progress) -> Draft:
        growth = improve.grow.plan_growth(ws, suites.find(ws, suite), count, model, files)
        _say(str(growth.estimate))
        return improve.grow.write(ws, growth, max_cost, progress, leave)

    return _aside(work)


def accept_draft(
    draft: Draft, *, drop: Collection[str] = (), expected: Mapping[str, str] | None = None
) -> int:
    """Add a draft's cases, without some and with some answers corrected. Gives the new version."""
    with opened() as ws:
        return improve.grow.accept(ws, draft, drop, expected).version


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

    def work(ws: Workspace, leave: threading.Event, progress: Progress) -> Improvement:
        found = suites.find(ws, suite)
        chosen = flags | {"prompt": prompt}
        limits = improve.Limits(max_cost=max_cost, max_calls=max_calls)
        plan = improve.plan_search(ws, found, chosen, limits, writer)
        _say(*plan.lines, *plan.warnings)
        return improve.search(ws, plan.search, leave, progress)

    return _aside(work)


def align(
    suite: str,
    *,
    max_cost: float | None = None,
    max_calls: int | None = None,
    run: Evaluation | str | None = None,
    writer: str | None = None,
) -> Alignment:
    """Search for a rubric that agrees better with the labels, from the judge of a run."""

    def work(ws: Workspace, leave: threading.Event, progress: Progress) -> Alignment:
        start = runs.find(ws, _id_of(run), suite) if run else None
        limits = improve.Limits(max_cost=max_cost, max_calls=max_calls)
        plan = plan_alignment(ws, suites.find(ws, suite), limits, start, writer)
        _say(*plan.lines)
        return aligner.align(ws, plan, progress, leave)

    return _aside(work)


def _id_of(run: Evaluation | str) -> str:
    return run if isinstance(run, str) else run.run_id


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)


def _aside(work: Callable[[Workspace, threading.Event, Progress], Result]) -> Result:
    """In a thread, since the caller's may have an event loop running, as a notebook's has."""
    leave = threading.Event()

    def do() -> Result:
        with opened() as ws:
            return work(ws, leave, lambda *_: None)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(do).result()
        finally:
            leave.set()  # after Ctrl-C, the calls in flight are still stored
