"""Running a winner and its baseline afresh, on cases that no tuning has seen."""

from collections.abc import Sequence
from dataclasses import replace

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Run, Suite, Verdict
from sip_bench.core.text import count
from sip_bench.experiments.outcome import run_report
from sip_bench.experiments.planning import ExperimentPlan, assemble
from sip_bench.experiments.refreshing import check_runs_again
from sip_bench.reports import wording
from sip_bench.runs.environment import code_of, git_commit, refuse_unnamed_code
from sip_bench.runs.estimate import check_cap
from sip_bench.runs.metrics import frozen
from sip_bench.runs.plan import Plan, settled_plan
from sip_bench.runs.results import baseline_of
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.store import experiments, runs, suites
from sip_bench.verdicts.clusters import clusters_of
from sip_bench.verdicts.gates import units_in

_FROM_EACH = {"variant", "repeats", "concurrency"}
_FROM_CANDIDATE = {"suite_id", "pass_mark", "allowances", "search_id"}


def plan_confirmation(
    ws: Workspace,
    run: Run,
    max_cost: float | None = None,
    *,
    reuse: bool = False,
    named_code_only: bool = False,
) -> ExperimentPlan:
    """Plan both sides on the cases that no run has seen or, where there are none, on all."""
    check_cap(max_cost)
    run = runs.find(ws.db, run.confirms) if run.confirms else run
    baseline = baseline_of(ws, run, transcripts=False)
    if baseline is None or baseline.scores_only:
        raise InputError(
            f"{run.label} has no baseline whose variant could be run again. "
            "Confirm a run that was compared with an earlier one."
        )
    if named_code_only:
        refuse_unnamed_code([run.variant.target, baseline.run.variant.target, *code_of(run)])
    elif run.baseline_id is None:  # A report's file can never name code to run.
        refuse_unnamed_code([baseline.run.variant.target])
    merge_base = experiments.find(ws.db, run.experiment_id).merge_base
    if merge_base and ws.settings.merge_base is None:
        raise InputError("Its baseline is a merge base's, which only `eval --against` can run.")
    if (report := run_report(ws, run)).verdict is Verdict.REJECT:
        raise InputError(f"There is no win to confirm. {wording.headline(report)}")
    suite = suites.find(ws.db, run.suite_id)
    cases, unseen = _cases(ws, suite, baseline.run, run)
    sides = plan_sides(ws, suite, [baseline.run], run, cases, unseen=unseen, reuse=reuse)
    return assemble(ws, [replace(s, max_cost=max_cost) for s in sides], merge_base=merge_base)


def with_confirmation(ws: Workspace, suite: Suite, planned: ExperimentPlan) -> ExperimentPlan:
    """Have the winner confirmed unasked, and priced beforehand, if enough cases are held out."""
    baseline, *candidates = planned.runs
    held_out = [case for case in _unseen(ws, suite) if case.held_out]
    if not held_out:
        return planned
    if _units(held_out, baseline.run, candidates[0].run) < FEWEST_UNITS:
        too_few = f"{count(len(held_out), 'held-out case')} are too few to confirm a winner."
        return planned.noting([too_few])
    priciest = max(candidates, key=lambda each: each.estimate.cost_usd or 0).run
    old, new = plan_sides(ws, suite, [baseline.run], priciest, held_out, unseen=True)
    return replace(planned.with_(confirms_winner=True), confirmation=old.estimate + new.estimate)


def plan_sides(
    ws: Workspace,
    suite: Suite,
    rivals: Sequence[Run],
    winner: Run,
    cases: list[Case],
    *,
    unseen: bool,
    reuse: bool = False,
    notes: Sequence[str] = (),
) -> list[Plan]:
    """Plan a run for each rival, and last the winner's, which is held against the first rival."""
    if (units := _units(cases, rivals[0], winner)) < FEWEST_UNITS:
        advice = "Add cases, or hold out a larger share" if unseen else "Add cases"
        raise InputError(
            f"No verdict is possible: it takes {FEWEST_UNITS} independent cases or clusters, and "
            f"the suite {'holds out' if unseen else 'has'} {units}. {advice}."
        )
    shared = winner.model_dump(include=_FROM_CANDIDATE) | {
        "suite_version": suite.version,
        "metrics": frozen(ws, winner.metrics, cases),
        "rule": winner.rule.model_dump(include={"goal", "margin", "level", "allow"}),
        "unseen": unseen,
        "reuse": reuse,
    }

    def side(of: Run, place: Workspace, **own: object) -> Plan:
        check_runs_again(place, of, cases)
        fields = of.model_dump(include=_FROM_EACH) | shared | own
        label, commit = f"{of.label}, to confirm", git_commit(place.settings)
        return settled_plan(place, Run(**fields, label=label, confirms=of.id, commit=commit), cases)

    for rival in rivals:
        _refuse_same_code(rival, winner)
    theirs = [side(rival, ws.at_merge_base) for rival in rivals]
    return [*theirs, side(winner, ws, baseline_id=theirs[0].run.id, notes=list(notes))]


def _unseen(ws: Workspace, suite: Suite) -> list[Case]:
    """A model wrote its cases after seeing what fails, so they can confirm nothing."""
    cases = suites.cases(ws.db, suite)
    texts = suites.seen_texts(ws.db, [case.text for case in cases])
    clusters = {case.cluster for case in cases if case.text in texts} - {None}
    return [
        case
        for case in cases
        if not (case.text in texts or case.cluster in clusters or case.model_written)
    ]


def _cases(ws: Workspace, suite: Suite, baseline: Run, winner: Run) -> tuple[list[Case], bool]:
    """Return the cases to confirm on, and whether they are unseen."""
    unseen = _unseen(ws, suite)
    if any(case.held_out for case in unseen) or _units(unseen, baseline, winner) >= FEWEST_UNITS:
        return unseen, True
    return [case for case in suites.cases(ws.db, suite) if not case.held_out], False


def _units(cases: list[Case], baseline: Run, winner: Run) -> int:
    clusters = clusters_of(cases, baseline.variant, winner.variant)
    return units_in([case.id for case in cases], clusters)


def _refuse_same_code(baseline: Run, winner: Run) -> None:
    """Running today's code and calling it the baseline would compare a variant with itself."""
    old, new = baseline.variant.agent, winner.variant.agent
    rewritten = winner.variant.diff(baseline.variant).keys() - {"target", "record"}
    if winner.variant.record and rewritten:
        return  # The gateway makes the difference, so the same code gives both sides.
    if old and new and old.definition == new.definition and baseline.job_id != winner.job_id:
        raise InputError(
            f"Both runs used {baseline.variant.target}, whose code may have changed since, so the "
            "baseline cannot be run again. Give the old code an address of its own, such as "
            "another function, URL or command. Run that as the baseline, and this against it."
        )
