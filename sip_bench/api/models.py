"""Picking a model: one run for each, at the same time, and the choice among them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sip_bench.api import reports, runs
from sip_bench.api.workspace import Workspace
from sip_bench.core.errors import InputError
from sip_bench.core.records import Run, Suite
from sip_bench.llm.providers import PROVIDERS, default_model
from sip_bench.reports import choice as wording
from sip_bench.reports.ranking import Ranking
from sip_bench.runs.options import RunOptions
from sip_bench.runs.plan import Plan
from sip_bench.side_by_side.models import obstacles, read_models
from sip_bench.verdicts.choice import Choice, Contender, Standing

MOST_MODELS = 8


def plan(
    ws: Workspace, suite: Suite, options: RunOptions, models: Sequence[str], **how: Any
) -> list[Plan]:
    """The cap is for all the runs together. `how` is as for `plan_run`."""
    models = read_models("\n".join(models))
    if not 2 <= len(models) <= MOST_MODELS:
        raise InputError(f"Name from 2 to {MOST_MODELS} different models, not {len(models)}.")
    if options.model:
        raise InputError("Name either one model or several, not both.")
    if options.stop_early:
        raise InputError("Models are ranked on the same cases, so their runs cannot stop early.")
    plans: list[Plan] = []
    for model in models:
        own = {"model": model, "label": options.label and f"{options.label}, {model}"}
        plans.append(runs.plan_run(ws, suite, options.model_copy(update=own), **how))
        if (variant := plans[-1].run.variant).model is None:
            raise InputError(f"The target {variant.target} takes no model, so none can be picked.")
    return plans


def submit(ws: Workspace, plans: Sequence[Plan]) -> list[Run]:
    """Where there is no baseline, the first is that of the others."""
    first, *others = plans
    if not (first.run.baseline_id or first.baseline_file):
        others = [_with(each, baseline_id=first.run.id) for each in others]
    return runs.submit_together(ws, [first, *others], f"A pick of {len(plans)} models")


def rank(ws: Workspace, run_ids: Sequence[str], threshold: float = reports.THRESHOLD) -> Ranking:
    found = {run.id: run for run in (runs.find(ws, each) for each in run_ids)}
    if len(found) < 2:
        raise InputError("Name at least two different runs to rank.")
    for run in found.values():
        if run.status.active:
            raise InputError(f"Run {run.id} has not ended yet, so it cannot be ranked.")
    return Ranking([reports.report(ws, run_id, threshold) for run_id in found])


def suggested(ws: Workspace) -> list[str]:
    """Those used before, priced by the project or usual at a provider, if they can be called."""
    used = [default_model(ws.settings), *(run.variant.model for run in runs.newest_first(ws))]
    providers = ws.settings.project.providers.items()
    priced = [f"{name}:{model}" for name, entry in providers for model in entry.prices]
    usual = [provider.default_model for provider in PROVIDERS.values()]
    names = list(dict.fromkeys(filter(None, [*used, *priced, *usual])))
    unusable = obstacles(ws.settings, names)
    return [name for name in names if name not in unusable]


def _with(plan: Plan, **changes: object) -> Plan:
    return replace(plan, run=plan.run.model_copy(update=changes))
