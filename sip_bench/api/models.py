"""Ranking runs that have ended, and suggesting models to pick among."""

from collections.abc import Sequence

from sip_bench.api import reports, runs
from sip_bench.core.errors import InputError
from sip_bench.llm.providers import PROVIDERS, default_model
from sip_bench.reports.ranking import Ranking
from sip_bench.runs.workspace import Workspace
from sip_bench.side_by_side.models import obstacles
from sip_bench.verdicts.comparison import THRESHOLD


def rank(ws: Workspace, run_ids: Sequence[str], threshold: float = THRESHOLD) -> Ranking:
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
