"""`evaluate`: a run from Python, with any callable as its target or its judge."""

import asyncio
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from sip_bench.api import evals, experiments, reports, runs, suites
from sip_bench.api.callables import Callables, Function, Upstream
from sip_bench.api.evaluation_result import Evaluation, result_of
from sip_bench.api.threads import in_thread, in_thread_async
from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Scale, Suite
from sip_bench.core.records.model_settings import ModelSettings
from sip_bench.core.stopping import unwatched
from sip_bench.core.text import fingerprint
from sip_bench.experiments import planning, running
from sip_bench.experiments.confirming import with_confirmation
from sip_bench.experiments.matrix import multiplied
from sip_bench.experiments.outcome import outcome
from sip_bench.processes.host import encode
from sip_bench.runs.options import RunOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.versions import Destination
from sip_bench.tables.files import File
from sip_bench.verdicts.comparison import THRESHOLD

Safeguards = Mapping[str, Function | str] | Sequence[str] | str
Baseline = Evaluation | Function | Mapping[str, Any] | str | os.PathLike[str]
Candidate = Function | str | Mapping[str, Any]

_CANDIDATES_OWN = (
    *ModelSettings.model_fields,
    *("prompt", "prompts", "prompt_label", "max_steps", "skip_persona_regen", "without"),
    *("label", "stop_early"),
)


def evaluate(
    cases: Any,
    target: Function | str | None = None,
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
    `candidates` are callables, or dicts as in the project file. Without a baseline, they are held
    against the target. With `record=True`, a callable finds `base_url` in its input, and its calls
    to that address go on to `upstream`. The other options are the flags of `sip-benchmark run`, in
    snake_case.
    """
    options |= {"guards": guards, "musts": musts, "baseline": baseline, "name": name}
    return in_thread(partial(_evaluate, _own_loop(), cases, target, judge, **options))


def run_experiment(name: str | None = None, *, against: str | None = None) -> Evaluation:
    """Do what `sip-benchmark eval` does, with an experiment of the project file."""

    def work(plain: Workspace, stop_event: threading.Event) -> Evaluation:
        with evals.planned(plain, name, unwatched, stop_event, ref=against) as (ws, planned):
            experiment = running.submit_or_reopen(ws, planned)
            running.work(ws, experiment, stop_event, unwatched)
            return result_of(outcome(ws, experiment.id))

    return in_thread(work)


async def evaluate_async(
    cases: Any,
    target: Function | str | None = None,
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
    loop = asyncio.get_running_loop()
    return await in_thread_async(partial(_evaluate, loop, cases, target, judge, **options))


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """One for every call, since a client that is kept between calls is tied to its loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _evaluate(
    loop: asyncio.AbstractEventLoop,
    cases: Any,
    target: Function | str | None,
    judge: Function | str,
    plain: Workspace,
    stop_event: threading.Event,
    /,
    *,
    guards: Safeguards | None,
    musts: Safeguards | None,
    baseline: Baseline | None,
    name: str | None,
    scale: Scale = (0, 1),
    resume: str | None = None,
    models: Sequence[str] | str | None = None,
    candidates: Sequence[Candidate] | None = None,
    gate: str | None = None,
    tool_functions: Mapping[str, Callable[..., Any]] | None = None,
    upstream: Upstream = None,
    threshold: float = THRESHOLD,
    **flags: Any,
) -> Evaluation:
    if unknown := flags.keys() - {*RunOptions.model_fields, "param"}:
        raise TypeError(f"evaluate() got an unexpected keyword argument {min(unknown)!r}")
    if sum(each is not None for each in (resume, models, candidates)) > 1:
        raise InputError("Give only one of `resume`, `models` and `candidates`.")
    safeguards = _with_inherited({"guards": guards, "musts": musts}, baseline)
    lent = Callables(plain, loop, upstream)
    flags |= {"judge": lent.judge(judge, scale)}
    flags |= {role: lent.safeguards(given, scale) for role, given in safeguards.items()}
    sides, before = _sides(lent, target, candidates, baseline, flags)
    for tool, function in (tool_functions or {}).items():
        lent.tool(tool, function)
    ws = lent.workspace
    suite = _suite(ws, cases, name)
    if resume:
        run = runs.find(ws, resume)
        experiment = experiments.of_run(ws, run)
        running.reopen(ws, experiment, sides[0].max_cost)
    elif candidates is None:
        among = [models] if isinstance(models, str) else models
        planned = runs.plan(ws, suite, sides[0], before, models=among, gate=gate)
        experiment, run = running.submit(ws, planned), planned.runs[-1].run
    else:
        planned = planning.plan(ws, suite, sides, before, gate=gate)
        experiment = running.submit(ws, with_confirmation(ws, suite, planned))
    running.work(ws, experiment, stop_event, unwatched)
    if candidates is None and models is None:
        result = Evaluation(reports.report(ws, run.id, threshold), safeguards)
    else:
        result = result_of(outcome(ws, experiment.id, threshold), safeguards)
    if gate:
        result.check(gate)
    return result


def _sides(
    lent: Callables,
    target: Function | str | None,
    candidates: Sequence[Candidate] | None,
    baseline: Baseline | None,
    flags: Json,
) -> tuple[list[RunOptions], RunOptions | File | None]:
    """Return the candidates' options, and a baseline that is a variant to run or a file."""
    shared = flags | {"target": lent.target(target) if target else None}
    changes: list[Json] = [{}]
    if candidates is not None:
        given = [each if isinstance(each, Mapping) else {"target": each} for each in candidates]
        changes = [side.changes for side in multiplied(given, "candidates")]
        if baseline is None and target:
            baseline = {}
        elif callable(target):
            changes.insert(0, {})
    for change in changes:
        if "target" in change:
            change["target"] = lent.target(change["target"])
    before: RunOptions | File | None = None
    if callable(baseline):
        common = {name: value for name, value in shared.items() if name not in _CANDIDATES_OWN}
        before = RunOptions(**common | {"target": lent.target(baseline, ", the baseline")})
    elif isinstance(baseline, Mapping):
        before = RunOptions(**shared | {"label": None, "stop_early": False} | dict(baseline))
    elif baseline is not None:
        reference = baseline.run_id if isinstance(baseline, Evaluation) else str(baseline)
        before = runs.file_named(reference)
        shared["baseline"] = None if before else reference
    return [RunOptions(**shared | change) for change in changes], before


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
        file = File.read(Path(cases))
    elif hasattr(cases, "convert_dtypes"):
        # Unconverted, a column of whole numbers with a gap would be floats.
        table = cases.convert_dtypes().to_json(
            orient="records", date_format="iso", double_precision=15
        )
        file = File("cases.json", table.encode(), folder=ws.settings.folder)
    else:
        file = File("cases.json", encode(list(cases)).encode(), folder=ws.settings.folder)
    read = suites.read_file(file, {})
    name = name or f"{file.stem} {fingerprint([dict(case) for case in read.cases])[:8]}"
    return suites.save_file(ws, Destination(name), read)
