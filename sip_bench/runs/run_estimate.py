"""A run's calls, cost and time, before it starts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from sip_bench.core.options import option
from sip_bench.core.records import Case, Prompt, Run, Trial, Usage, Variant
from sip_bench.core.settings import Settings
from sip_bench.judges import extraction, retrieval
from sip_bench.judges.scoring import asks_model, may_extract
from sip_bench.llm.pricing import billed_bytes, price
from sip_bench.llm.providers import Model
from sip_bench.runs.agent_parts import notes_on_tools
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls, too_long
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls
from sip_bench.targets import simulated_user
from sip_bench.targets.external import entry_of, may_report_cost
from sip_bench.targets.gateway.rewriting import models_named
from sip_bench.targets.gateway.upstreams import find_upstreams
from sip_bench.targets.protocol import Target, TrialStep

_CALL_SECONDS = 8
"""The guess for a kind of call that the suite has not seen yet."""
_NO_COST = (
    f"The agent reports no cost, so a cap on cost cannot be kept. Record it ({option('record')}), "
    "have it return cost_usd, or give its target the path to its cost in the project file."
)


def estimate_run(
    ws: Workspace,
    run: Run,
    cases: Sequence[Case],
    to_rescore: Sequence[Trial],
    max_cost: float | None = None,
) -> Estimate:
    """Estimate a run, and refuse a cap that it could not keep."""
    domain, settings, variant = ws.domain(run), ws.settings, run.variant
    target = domain.target(variant)
    steps = _steps(target, run, cases, to_rescore)
    tools = billed_bytes(variant.tools)
    sizes = [domain.prompt_bytes] if domain.prompt_bytes else [_size(c) + tools for c in cases]
    planned, seconds, measured = [], {}, True
    warnings = [] if run.outputs_from else _notes(variant, target, cases, settings)
    for step, number in steps.items():
        model, recorded = step.model or variant.target, variant.record and step.model is None
        usual = calls.usual(ws.db, step.name, model, run.suite_id, recorded=recorded)
        measured &= usual is not None or step.optional
        guessed = Planned.of_step(step, fmean(sizes), number)
        if recorded and usual:
            planned += _recorded(variant, usual, guessed, settings)
        else:
            planned.append(guessed._replace(measured_usd=usual.cost_usd if usual else None))
        seconds[step] = usual.latency_ms / 1000 if usual else _CALL_SECONDS
        if not step.optional:
            warnings += too_long(Planned.of_step(step, max(sizes)), settings)
    priced = estimate_calls(settings, planned)
    if max_cost is not None and _reports_no_cost(ws, run):
        priced = replace(priced, uncappable=(_NO_COST, *priced.uncappable))
    priced.check_cap(max_cost)
    recalls = any(value is True for value in variant.options.values())
    return replace(
        priced,
        seconds=_seconds(run, steps, seconds, settings),
        measured=measured,
        at_most=run.reuse or recalls or bool(run.looks or to_rescore),
        warnings=list(dict.fromkeys(warnings)),
    )


def _reports_no_cost(ws: Workspace, run: Run) -> bool:
    """Where neither its code nor an earlier answer can tell, its first answer goes alone."""
    variant = run.variant
    if not variant.agent or variant.record or run.outputs_from:
        return False
    entry = entry_of(variant, ws.settings)
    # Two callables of one name may be different code.
    did = None if entry.callable else calls.reported_cost(ws.db, variant.target, run.suite_id)
    could = may_report_cost(entry, ws.settings)
    return not (did or could) and False in (did, could)


def _recorded(
    variant: Variant, usual: calls.UsualCall, turns: Planned, settings: Settings
) -> list[Planned]:
    """An agent's turns are free. The calls within them go by its earlier tokens and this model."""
    cost, made = usual.cost_usd, usual.inner_calls
    if variant.model:
        prompt, completion = usual.inner_prompt_tokens, usual.inner_completion_tokens
        usage = Usage(prompt_tokens=prompt, completion_tokens=completion)
        upstreams = find_upstreams(entry_of(variant, settings), settings).values()
        prices = (price(each, usage) for each in models_named(variant.model, upstreams, settings))
        cost = next((usd for usd in prices if usd is not None), None)
    inner = turns._replace(calls=round(turns.calls * made), measured_usd=cost and cost / made)
    return [turns._replace(measured_usd=0), inner]


def _steps(
    target: Target, run: Run, cases: Sequence[Case], to_rescore: Sequence[Trial]
) -> Counter[TrialStep]:
    """Count the calls of each step."""
    steps, again = (
        Counter[TrialStep](),
        Counter(t.case_id for t in to_rescore if t.output is not None),
    )
    for case in cases:
        if not run.outputs_from:
            for step in target.steps(run.variant, case.input) + _user_steps(run.variant, case):
                steps[step] += run.repeats
        asking = (m for m in run.metrics if not m.part and asks_model(m.judge, m.sees(case)))
        for judge in (metric.judge for metric in asking):
            step = TrialStep(retrieval.kind_of(judge) or "judge", judge.model, judge.prompt)
            steps[step] += run.repeats + again[case.id]
        for metric in (m for m in run.metrics if not m.part and may_extract(m.judge, m.sees(case))):
            step = TrialStep(
                extraction.STEP, metric.judge.extractor, extraction.PROMPT, optional=True
            )
            steps[step] += run.repeats + again[case.id]
    return steps


def _user_steps(variant: Variant, case: Case) -> list[TrialStep]:
    """It is asked after the first reply in any case, if only to say that it is done."""
    if (user := variant.user) is None:
        return []
    prompt = Prompt(name=simulated_user.PROMPT.name, text=user.prompt)
    return [
        TrialStep(simulated_user.step_name(turn), user.model, prompt, None, turn > 2, turn - 1)
        for turn in range(1 if simulated_user.opens(case.input) else 2, user.max_turns + 1)
    ]


def _notes(
    variant: Variant, target: Target, cases: Sequence[Case], settings: Settings
) -> list[str]:
    notes = target.notes(variant, cases) + notes_on_tools(variant, target, cases)
    if variant.model and not variant.agent:
        model, chosen = Model.named(variant.model, settings), variant.settings()
        for name in model.ignored_settings:
            if name in chosen or name in variant.params:
                notes.append(f"{model.provider.title} ignores the {name.replace('_', ' ')}.")
    return notes


def _size(case: Case) -> int:
    """A case holds its input twice: as itself, and among its variables."""
    told = case.input.get("variables") or case.input
    return max(billed_bytes(told), billed_bytes(case.input.get("messages")))


def _seconds(
    run: Run, steps: Counter[TrialStep], each: dict[TrialStep, float], settings: Settings
) -> float:
    """One trial's path, or all calls through the slots, whichever is longer."""
    limits = [Model.named(s.model, settings).provider.max_in_flight for s in steps if s.model]
    slots = min([run.concurrency, *filter(None, limits)])
    stages = {step.stage or step.name: each[step] for step in sorted(each, key=each.__getitem__)}
    return max(sum(stages.values()), sum(n * each[step] for step, n in steps.items()) / slots)
