"""`evaluate`: a run from Python, with any callable as its target or its judge."""

import asyncio
import inspect
import os
import re
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from sip_bench.api import models as choosing
from sip_bench.api import reports, runs, suites
from sip_bench.api.callables import Callables, Function
from sip_bench.api.evaluation_result import Evaluation, ModelChoice
from sip_bench.api.workspace import Workspace, opened
from sip_bench.core.errors import InputError
from sip_bench.core.project import Entry, JudgeEntry, TargetEntry, ToolEntry
from sip_bench.core.records import Scale, Suite
from sip_bench.core.records.model_settings import ModelSettings
from sip_bench.core.text import fingerprint, one_line
from sip_bench.processes.host import encode
from sip_bench.runs.options import RunOptions

Safeguards = Mapping[str, Function | str] | Sequence[str] | str
Baseline = Evaluation | Function | str | os.PathLike[str]

_CANDIDATES_OWN = (
    *ModelSettings.model_fields,
    *("prompt", "prompts", "prompt_label", "max_steps", "skip_persona_regen", "without"),
    *("label", "stop_early"),
)


def evaluate(
    cases: Any,
    target: Function | str,
    *,
    judge: Function | str,
    guards: Safeguards | None = None,
    musts: Safeguards | None = None,
    baseline: Baseline | None = None,
    name: str | None = None,
    **options: Any,
) -> Evaluation:
    """Run a target on some cases, judge its answers, and compare them with a baseline.

    `cases` is a list of dicts, a DataFrame, a path or a suite's name. `baseline` is an earlier
    result, a run's id, a report's path or a callable. `guards` and `musts` map names to judges.
    `name` names the suite, `scale` is that of a callable judge, and `resume` is the id of a run to
    go on with. `models` runs each of several, and gives a result with their `runs` and a `choice`.
    The other options are the flags of `sip-benchmark run`, in snake_case.
    """
    options |= {"guards": guards, "musts": musts, "baseline": baseline, "name": name}
    leave = threading.Event()
    running = _start(partial(_evaluate, _own_loop(), leave, cases, target, judge, **options))
    try:
        return running.result()
    except KeyboardInterrupt:
        leave.set()
        running.exception()  # waits until the calls in flight are stored
        raise


async def evaluate_async(
    cases: Any,
    target: Function | str,
    *,
    judge: Function | str,
    guards: Safeguards | None = None,
    musts: Safeguards | None = None,
    baseline: Baseline | None = None,
    name: str | None = None,
    **options: Any,
) -> Evaluation:
    """The same, with async callables run on the caller's event loop."""
    options |= {"guards": guards, "musts": musts, "baseline": baseline, "name": name}
    leave, loop = threading.Event(), asyncio.get_running_loop()
    running = asyncio.wrap_future(
        _start(partial(_evaluate, loop, leave, cases, target, judge, **options))
    )
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        leave.set()
        await asyncio.wait([running])
        raise


def _start(work: Callable[[], Evaluation]) -> Future[Evaluation]:
    """In a thread, since the caller's may have an event loop running, as a notebook's has."""
    thread = ThreadPoolExecutor(1)
    running = thread.submit(work)
    thread.shutdown(wait=False)
    return running


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """One for every call, since a client that is kept between calls is tied to its loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _evaluate(
    loop: asyncio.AbstractEventLoop,
    leave: threading.Event,
    cases: Any,
    target: Function | str,
    judge: Function | str,
    /,
    *,
    guards: Safeguards | None,
    musts: Safeguards | None,
    baseline: Baseline | None,
    name: str | None,
    scale: Scale = (0, 1),
    resume: str | None = None,
    models: Sequence[str] | str | None = None,
    gate: str | None = None,
    tool_functions: Mapping[str, Callable[..., Any]] | None = None,
    threshold: float = reports.THRESHOLD,
    **flags: Any,
) -> Evaluation:
    if unknown := flags.keys() - {*RunOptions.model_fields, "param"}:
        raise TypeError(f"evaluate() got an unexpected keyword argument {min(unknown)!r}")
    if resume and models is not None:
        raise InputError("One run is resumed at a time, so give `resume` without `models`.")
    safeguards = _with_inherited({"guards": guards, "musts": musts}, baseline)
    with opened() as plain:
        lent = Callables(plain, loop)
        flags |= {"judge": lent.judge(judge, scale), "target": lent.target(target)}
        flags |= {role: lent.safeguards(given, scale) for role, given in safeguards.items()}
        old_target = lent.target(baseline) if callable(baseline) else None
        for tool, function in (tool_functions or {}).items():
            lent.tool(tool, function)
        ws = lent.workspace
        suite = _suite(ws, cases, name)
        options = RunOptions(**flags)
        runner = _Runner(ws, suite, leave, threshold, safeguards)
        if resume:
            result = runner.resume(resume, options.max_cost)
        elif old_target:
            result = runner.run_both(options, old_target, models, gate)
        else:
            reference = baseline.run_id if isinstance(baseline, Evaluation) else baseline
            result = runner.run(options, str(reference or ""), models, gate)
    if gate:
        result.check(gate)
    return result


@dataclass(frozen=True)
class _Runner:
    """Works runs to their end, in this thread."""

    ws: Workspace
    suite: Suite
    leave: threading.Event
    threshold: float
    safeguards: Mapping[str, Any]

    def run(
        self,
        options: RunOptions,
        baseline: str = "",
        models: Sequence[str] | str | None = None,
        gate: str | None = None,
    ) -> Evaluation:
        ws, file = self.ws, runs.file_named(baseline) if baseline else None
        options = options.model_copy(update={"baseline": None if file else baseline or None})
        if models is None:
            plan = runs.plan_run(ws, self.suite, options, baseline_file=file, gate=gate)
            self._work([runs.submit(ws, plan).id])
            return self._result(plan.run.id)
        among = [models] if isinstance(models, str) else models
        plans = choosing.plan(ws, self.suite, options, among, baseline_file=file, gate=gate)
        run_ids = [started.id for started in choosing.submit(ws, plans)]
        self._work(run_ids)
        return ModelChoice(choosing.rank(ws, run_ids, self.threshold), self.safeguards)

    def run_both(
        self,
        options: RunOptions,
        old_target: str,
        models: Sequence[str] | str | None,
        gate: str | None,
    ) -> Evaluation:
        """The baseline first, and then the candidate, under one cap."""
        unset = {name: RunOptions.model_fields[name].default for name in _CANDIDATES_OWN}
        before = self.run(options.model_copy(update=unset | {"target": old_target}))
        if runs.find(self.ws, before.run_id).status != "complete":
            return before
        if options.max_cost:
            left = max(options.max_cost - (runs.cost(self.ws, before.run_id) or 0), 1e-9)
            options = options.model_copy(update={"max_cost": left})
        return self.run(options, before.run_id, models, gate)

    def resume(self, reference: str, max_cost: float | None) -> Evaluation:
        run = runs.find(self.ws, reference)
        if left := runs.reopen_job(self.ws, run.job_id, max_cost):
            self._work(left)
        return self._result(run.id)

    def _work(self, run_ids: Sequence[str]) -> None:
        runs.work_together(self.ws, run_ids, self.leave, lambda *_: None)

    def _result(self, run_id: str) -> Evaluation:
        return Evaluation(reports.report(self.ws, run_id, self.threshold), self.safeguards)


def _with_inherited(
    given: Mapping[str, Safeguards | None], baseline: object
) -> dict[str, dict[str | int, Function | str]]:
    """By name, or by position if they have none. No database can keep a callable; a result can."""
    found: dict[str, dict[str | int, Function | str]] = {}
    for role, each in given.items():
        each = [each] if isinstance(each, str) else each or []
        found[role] = dict(each.items() if isinstance(each, Mapping) else enumerate(each))
    for role, theirs in baseline.safeguards.items() if isinstance(baseline, Evaluation) else ():
        if "none" not in found[role].values():
            taken = {name for ours in found.values() for name in ours}
            found[role] |= {n: f for n, f in theirs.items() if callable(f) and n not in taken}
    return found


def _suite(ws: Workspace, cases: Any, name: str | None) -> Suite:
    """The same cases give the same suite. Under a name, other cases make its next version."""
    if isinstance(cases, str) and not os.path.isfile(cases):  # noqa: PTH113 (a name may be too long)
        return suites.find(ws, cases)
    if isinstance(cases, str | os.PathLike):
        file = suites.File.read(Path(cases))
    elif hasattr(cases, "convert_dtypes"):
        # Unconverted, a column of whole numbers with a gap would be floats.
        table = cases.convert_dtypes().to_json(
            orient="records", date_format="iso", double_precision=15
        )
        file = suites.File("cases.json", table.encode(), folder=ws.settings.folder)
    else:
        file = suites.File("cases.json", encode(list(cases)).encode(), folder=ws.settings.folder)
    read = suites.read_file(file, {})
    name = name or f"{file.stem} {fingerprint([dict(case) for case in read.cases])[:8]}"
    return suites.save_file(ws, suites.Destination(name), read)
