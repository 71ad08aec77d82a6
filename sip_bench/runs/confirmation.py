"""Running a winner and its baseline afresh, on cases that no tuning has seen."""

from collections.abc import Sequence
from typing import NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Run
from sip_bench.runs.environment import check_target, git_commit
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.metrics import frozen
from sip_bench.runs.options import check_cap
from sip_bench.runs.plan import Plan, settled_plan
from sip_bench.runs.variants import check_variant, located
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.store import suites
from sip_bench.verdicts.gates import units_in
from sip_bench.verdicts.pairing import clusters_of

_FROM_EACH = {"variant", "repeats", "concurrency"}
_FROM_CANDIDATE = {"suite_id", "pass_mark", "goal", "margin", "allowances", "search_id"}


class Confirmation(NamedTuple):
    baseline: Plan
    candidate: Plan

    @property
    def estimate(self) -> Estimate:
        return self.baseline.estimate + self.candidate.estimate


def plan_confirmation(
    ws: Workspace,
    candidate: Run,
    baseline: Run,
    *,
    case_ids: Sequence[str] | None = None,
    max_cost: float | None = None,
    notes: Sequence[str] = (),
) -> Confirmation:
    """On the held-out cases, or on others that the caller has kept unseen, or else on all."""
    check_cap(max_cost)
    suite = suites.find(ws.db, candidate.suite_id)
    every_case = suites.cases(ws.db, suite, case_ids)
    held_out = [case for case in every_case if case.held_out]
    cases = held_out or every_case
    _check_enough(cases, baseline, candidate, held_out=bool(held_out))
    _check_variants(ws, baseline, candidate, cases)
    shared = candidate.model_dump(include=_FROM_CANDIDATE) | {
        "suite_version": suite.version,
        "metrics": frozen(ws, candidate.metrics, cases),
        "unseen": bool(held_out or case_ids),
        "commit": git_commit(ws.settings),
    }

    def plan(of: Run, **own: object) -> Plan:
        fields = of.model_dump(include=_FROM_EACH) | shared | own
        run = Run(**fields, label=f"{of.label}, to confirm", confirms=of.id)
        return settled_plan(ws, run, cases, max_cost=max_cost)

    first = plan(baseline)
    return Confirmation(first, plan(candidate, baseline_id=first.run.id, notes=list(notes)))


def _check_enough(cases: list[Case], baseline: Run, candidate: Run, *, held_out: bool) -> None:
    clusters = clusters_of(cases, baseline.variant, candidate.variant)
    if (units := units_in([case.id for case in cases], clusters)) < FEWEST_UNITS:
        raise InputError(
            f"No verdict is possible: it takes {FEWEST_UNITS} independent cases or clusters, and "
            f"the suite {'holds out' if held_out else 'has'} {units}. "
            f"Add cases{', or hold out a larger share' * held_out}."
        )


def _check_variants(ws: Workspace, baseline: Run, candidate: Run, cases: list[Case]) -> None:
    """Running today's code and calling it the baseline would compare a variant with itself."""
    domain = ws.domain(candidate)
    old, new = baseline.variant.agent, candidate.variant.agent
    if old and new and old.definition == new.definition:
        raise InputError(
            f"Both runs used {baseline.variant.target}, whose code may have changed since, so the "
            "baseline cannot be run again. Give the old code an address of its own, such as "
            "another function, URL or command. Run that as the baseline, and this against it."
        )
    for run in (baseline, candidate):
        variant, target = run.variant, domain.target(run.variant)
        check_target(ws, run.model_copy(update={"outputs_from": None}))
        check_variant(variant, target, cases, ws.settings)
        if variant.endpoint not in (None, located(variant, target, ws.settings).endpoint):
            raise InputError(
                f"{run.label} was run at {variant.endpoint}, and its model is at another address "
                "now. Set that address again, or give each address a provider of its own."
            )
