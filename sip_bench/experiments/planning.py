"""From what a person asked for to an experiment that has a price, before anything is paid."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.core.records import Experiment, Metric, Run, Suite
from sip_bench.core.text import count
from sip_bench.experiments.matrix import MOST_CANDIDATES, at
from sip_bench.experiments.refreshing import foreseen
from sip_bench.runs import tries
from sip_bench.runs.baselines import refuse_ignored_change
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.options import RunOptions
from sip_bench.runs.plan import Plan, plan_run
from sip_bench.runs.rejudging import plan_rejudging
from sip_bench.runs.workspace import Workspace
from sip_bench.store import runs, suites
from sip_bench.tables.files import File

MOST_MODELS = 8


class Asked(NamedTuple):
    """One side's options, and the place in a file that a mistake in them is reported at."""

    options: RunOptions
    place: str = ""


@dataclass(frozen=True)
class ExperimentPlan:
    experiment: Experiment
    runs: list[Plan]
    """A baseline that is to be run comes first."""
    confirmation: Estimate | None = None
    """What it would take to confirm a winner, if that follows unasked."""
    refreshing: Estimate | None = None
    """What it would take to run a stored baseline again, if that is known to be stale."""

    @property
    def max_cost(self) -> float | None:
        return self.runs[-1].max_cost

    @property
    def estimate(self) -> Estimate:
        first, *others = (plan.estimate for plan in self.runs)
        whole = sum([*others, self.refreshing] if self.refreshing else others, first)
        return replace(whole + self.confirmation, at_most=True) if self.confirmation else whole

    @property
    def warnings(self) -> list[str]:
        said = [warning for plan in self.runs for warning in plan.warnings]
        if (attempt := self.runs[-1].run.rule.attempt) > 1:
            said.append(
                f"Unless its scores repeat an earlier try's, this is try {attempt} on these "
                "cases, so a win faces a stricter test."
            )
        return list(dict.fromkeys(said))

    def noting(self, notes: Sequence[str]) -> "ExperimentPlan":
        """Return this plan with notes that are said before it starts, and in its reports."""
        *others, last = self.runs
        return replace(self, runs=[*others, last.noting(*notes)])

    def with_(self, **changes: object) -> "ExperimentPlan":
        """Return this plan with other fields on its experiment."""
        return replace(self, experiment=self.experiment.model_copy(update=changes))


def plan(
    ws: Workspace,
    suite: Suite,
    candidates: Sequence[RunOptions | Asked],
    baseline: RunOptions | Asked | File | None = None,
    *,
    gate: str | None = None,
    named_code_only: bool = False,
    baseline_suite: Suite | None = None,
    merge_base: str | None = None,
    distinct: bool = False,
) -> ExperimentPlan:
    """Plan candidates against a variant to run beside them, a file, or else a stored run.

    The stored run is the one that their options name, or the suite's baseline. If there is none,
    the first candidate is the baseline of the others. `distinct` leaves out repeated variants.
    """
    asked = list(map(_asked, candidates))
    if not 1 <= len(asked) <= MOST_CANDIDATES:
        raise InputError(f"Give from 1 to {MOST_CANDIDATES} candidates, not {len(asked)}.")
    stored = asked[0].options.baseline or suite.baseline_id
    if baseline is None and asked[1:] and not (stored or gate):
        baseline, *asked = asked
    plan_side = partial(plan_run, named_code_only=named_code_only)
    file = baseline if isinstance(baseline, File) else None
    plans, beside = [], None
    if isinstance(baseline, RunOptions | Asked):
        options, place = _asked(baseline)
        with at(place):
            plans = [
                plan_side(ws.at_merge_base, baseline_suite or suite, options, as_baseline=True)
            ]
        beside = plans[0].run
    for options, place in asked:
        with at(place):
            side = plan_side(ws, suite, options, baseline_file=file, beside=beside, gate=gate)
        if not distinct or all(side.run.variant.diff(each.run.variant) for each in plans):
            plans.append(side)
    if not (rivals := len(plans) - bool(beside)):
        raise InputError(f"{asked[0].place}: None differs from the baseline. Change one.")
    for one, other in combinations(plans, 2):
        refuse_ignored_change(one.run, other.run)
    title = f"{suite.name}: {count(rivals, 'candidate')}" if rivals > 1 else None
    planned = assemble(ws, plans, title, rivals, merge_base)
    return planned if beside else _with_refreshing(ws, planned)


def _asked(side: RunOptions | Asked) -> Asked:
    return side if isinstance(side, Asked) else Asked(side)


def _with_refreshing(ws: Workspace, planned: ExperimentPlan) -> ExperimentPlan:
    for each in planned.runs:
        if found := foreseen(ws, each.run):
            baseline, warning = found
            return replace(planned.noting([warning]), refreshing=baseline.estimate)
    return planned


def plan_pick(
    ws: Workspace,
    suite: Suite,
    options: RunOptions,
    models: Sequence[str],
    baseline: RunOptions | File | None = None,
    *,
    gate: str | None = None,
    named_code_only: bool = False,
) -> ExperimentPlan:
    """Plan a run of each model, to name the cheapest that is no worse than the best."""
    if not 2 <= len(models) <= MOST_MODELS:
        raise InputError(f"Name from 2 to {MOST_MODELS} different models, not {len(models)}.")
    if options.model:
        raise InputError("Name either one model or several, not both.")
    if options.stop_early:
        raise InputError("Models are ranked on the same cases, so their runs cannot stop early.")
    each = [
        options.model_copy(
            update={"model": model, "label": options.label and f"{options.label}, {model}"}
        )
        for model in models
    ]
    planned = plan(ws, suite, each, baseline, gate=gate, named_code_only=named_code_only)
    return planned.with_(picks=True, title=f"A pick of {len(models)} models")


def plan_judging_again(
    ws: Workspace,
    source: Run,
    options: RunOptions,
    *,
    metrics: list[Metric] | None = None,
    named_code_only: bool = False,
) -> ExperimentPlan:
    planned = plan_rejudging(ws, source, options, metrics=metrics, named_code_only=named_code_only)
    return assemble(ws, [planned])


def assemble(
    ws: Workspace,
    plans: Sequence[Plan],
    title: str | None = None,
    rivals: int = 1,
    merge_base: str | None = None,
) -> ExperimentPlan:
    """Make one experiment of these runs. The last of them is a candidate."""
    last = plans[-1].run
    experiment = Experiment(
        suite_id=last.suite_id, title=title or last.label, merge_base=merge_base
    )
    labels, joined = Counter[str](), []
    for each in plans:
        run = each.run.with_rule(rivals=rivals)
        labels[run.label] += 1
        label = f"{run.label} ({labels[run.label]})" if labels[run.label] > 1 else run.label
        own = {"job_id": experiment.job_id, "label": label}
        joined.append(replace(each, run=run.model_copy(update=own)))
    return counted(ws, ExperimentPlan(experiment, joined))


def counted(ws: Workspace, planned: ExperimentPlan) -> ExperimentPlan:
    """Return the plan with the number of the try that it would be now."""
    last, own = planned.runs[-1], {each.run.id: each.run for each in planned.runs}
    baseline: Run | File | None = last.baseline_file
    if baseline_id := last.run.baseline_id:
        baseline = own.get(baseline_id) or runs.find(ws.db, baseline_id)
    if baseline is None or last.run.try_out:
        return planned
    texts = suites.texts(ws.db, last.run, last.case_ids)
    earlier = tries.earlier_tries(ws, baseline, texts, planned.experiment.merge_base)
    numbered = [replace(p, run=tries.as_next_try(ws, p.run, earlier)) for p in planned.runs]
    return replace(planned, runs=numbered)
