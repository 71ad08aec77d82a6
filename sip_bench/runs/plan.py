"""From a person's options to a frozen run, refusing what cannot work before any call is paid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Metric, Role, Run, Safeguards, Status, Suite, Trial
from sip_bench.core.text import count, fingerprint
from sip_bench.llm.client import DEFAULT_CONCURRENCY
from sip_bench.runs import safeguards, try_outs
from sip_bench.runs.agent_parts import check_metrics_fit
from sip_bench.runs.baselines import answers_to_rescore, check_guards, hold_against, require
from sip_bench.runs.environment import (
    check_names,
    environment_hash,
    git_commit,
    refuse_unnamed_code,
)
from sip_bench.runs.estimate import Estimate, estimate
from sip_bench.runs.guards import choose_allowances, choose_guards
from sip_bench.runs.metrics import frozen, goal_judge
from sip_bench.runs.options import RunOptions
from sip_bench.runs.result_files import read_results
from sip_bench.runs.results import baseline_of, load_results
from sip_bench.runs.variant_labels import default_label, unasked_changes
from sip_bench.runs.variants import check_variant, freeze_variant
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.decision import MARGIN, Goal
from sip_bench.stats.stopping import plan_looks
from sip_bench.store import runs, suites
from sip_bench.tables.files import File
from sip_bench.verdicts.comparable import Mismatch, judge_mismatch
from sip_bench.verdicts.results import Results

EXTERNAL_CONCURRENCY = 8
"""A team's own server or process does not say when it has too much, as a provider does."""
_KEPT_IN_REJUDGING = {"suite_id", "variant", "repeats", "pass_mark", "commit", "try_out"}


@dataclass(frozen=True, kw_only=True)
class Plan:
    run: Run
    case_ids: list[str]
    estimate: Estimate
    warnings: list[str]
    baseline_file: File | None
    to_rescore: list[Trial]
    """The baseline's trials that must be judged again."""
    removed: Sequence[str] = ()
    """The names of the suite's guards and musts that the run was told to remove."""
    max_cost: float | None = None
    """The cap of the job that it is submitted in."""


def plan_run(
    ws: Workspace,
    suite: Suite,
    options: RunOptions,
    *,
    baseline_file: File | None = None,
    gate: str | None = None,
    named_code_only: bool = False,
) -> Plan:
    options.check()
    check_names(ws.settings, ws.domains)
    domain, usual = ws.domain(suite), _not_held_out(ws, suite)
    cases = try_outs.chosen(usual, options.sample, options.category)
    baseline_id = None if baseline_file else options.baseline or suite.baseline_id
    stored = runs.find(ws.db, baseline_id) if baseline_id else None
    baseline = load_results(ws.db, stored, transcripts=False) if stored else None
    if baseline_file:
        baseline = read_results(baseline_file, ws.domains)
    known = _known(baseline)
    variant = freeze_variant(
        ws, domain, options, known.variant if known else None, from_file=bool(baseline_file)
    )
    kept = safeguards.in_force(ws.db, suite.id, known)
    metrics = _metrics(ws, suite, options, known, kept, cases)
    if named_code_only:
        refuse_unnamed_code([variant.target, *(metric.judge.name for metric in metrics)])
    target = domain.target(variant)
    check_variant(variant, target, cases, ws.settings)
    metrics = frozen(ws, metrics, cases)
    notes = check_metrics_fit(metrics, variant, target, cases)
    usual_concurrency = DEFAULT_CONCURRENCY if target.uses_model else EXTERNAL_CONCURRENCY
    run = Run(
        suite_id=suite.id,
        suite_version=suite.version,
        label=options.label or default_label(variant, known.variant if known else None),
        variant=variant,
        metrics=metrics,
        goal=options.goal or Goal.BETTER,
        margin=MARGIN if options.margin is None else options.margin,
        allowances=choose_allowances(options.guards, kept.allowances),
        try_out=len(cases) < len(usual),
        repeats=options.repeats,
        concurrency=options.concurrency or usual_concurrency,
        pass_mark=options.pass_mark,
        reuse=options.reuse,
        baseline_id=baseline.run.id if baseline and baseline_id else None,
        notes=notes + (unasked_changes(variant, options, known.variant) if known else []),
        commit=git_commit(ws.settings),
    )
    if baseline_file and not known:
        baseline = read_results(baseline_file, ws.domains, table_scale=run.judge.scale)
    held_out = suites.held_out_ids(ws.db, suite)
    insist = bool(gate or options.stop_early or options.baseline or baseline_file)
    warnings = hold_against(baseline, run, cases, held_out, insist=insist) if baseline else []
    if gate or options.stop_early:
        require(baseline, run, cases, gate, held_out)
    if options.stop_early:
        run = _with_looks(run, len(cases), gate)
    if baseline:
        check_guards(baseline, run)
    if stored and answers_to_rescore(baseline, run, cases):  # judges read the transcripts too
        baseline = load_results(ws.db, stored)
    return _removing(
        kept, settled_plan(ws, run, cases, baseline, warnings, baseline_file, options.max_cost)
    )


def plan_rejudging(
    ws: Workspace,
    source: Run,
    options: RunOptions,
    *,
    metrics: list[Metric] | None = None,
    named_code_only: bool = False,
) -> Plan:
    """A new run with the answers of `source`, held to the truth of the suite's latest version.

    Of the options, those about judging count.
    """
    options.check()
    if source.status is not Status.COMPLETE:
        raise InputError(f"Run {source.id} is {source.status}. Judge it again once it is complete.")
    if source.confirms:
        raise InputError("A confirmation is not judged again. Judge the run that it confirms.")
    suite, answered = suites.find(ws.db, source.suite_id), load_results(ws.db, source)
    asked = {(case, answered.cases[case].input_hash) for case in answered.by_case}
    cases = [case for case in _not_held_out(ws, suite) if (case.id, case.input_hash) in asked]
    if not cases:
        raise InputError(f"None of the cases of run {source.id} is in its suite now. Run it again.")
    kept = None if options.baseline else runs.baseline_file(ws.db, source.id)
    its_own = None if options.baseline else baseline_of(ws, source)
    in_force = options.baseline or (None if kept else suite.baseline_id)
    baseline = load_results(ws.db, runs.find(ws.db, in_force)) if in_force else its_own
    held = safeguards.in_force(ws.db, suite.id, _known(baseline))
    if metrics:  # another run's judges must not cost this one its own guards and musts
        taken = {metric.name for metric in metrics}
        metrics = metrics + [m for m in held.metrics if not m.part and m.name not in taken]
    else:
        metrics = _metrics(ws, suite, options, _known(baseline), held, cases)
    if named_code_only:
        refuse_unnamed_code(metric.judge.name for metric in metrics)
    run = Run(
        **source.model_dump(include=_KEPT_IN_REJUDGING),
        goal=options.goal or source.goal,
        margin=source.margin if options.margin is None else options.margin,
        allowances=choose_allowances(options.guards, held.allowances | source.allowances),
        # Adding a metric does not pay for the goal's scores again, or let them drift.
        reuse=bool(options.guards or options.musts) and not options.judge,
        suite_version=suite.version,
        label=options.label or f"{source.label}, judged by {metrics[0].judge.name}",
        metrics=frozen(ws, metrics, cases),
        concurrency=options.concurrency or source.concurrency,
        looks=source.looks,
        stopped_early=source.stopped_early,
        outputs_from=source.id,
    )
    usable = [
        each
        for each in (baseline, its_own)
        if each
        and each.run.id != source.id
        and judge_mismatch(each.run.judge, run.judge) is not Mismatch.OTHER_JUDGE
    ]
    baseline = next(iter(usable), None if in_force == source.id else baseline)
    run = run.model_copy(update={"baseline_id": baseline.run.id if baseline and not kept else None})
    held_out = suites.held_out_ids(ws.db, suite)
    warnings = (
        hold_against(baseline, run, cases, held_out, insist=False)
        if _known(baseline) and baseline
        else []
    )
    if baseline:
        check_guards(baseline, run)
    file = File(*kept) if kept else None
    return _removing(held, settled_plan(ws, run, cases, baseline, warnings, file, options.max_cost))


def _removing(kept: Safeguards, plan: Plan) -> Plan:
    """Say, before the run and in its report, which guards and musts it takes from its suite."""
    if not (removed := safeguards.removed_by(kept, plan.run)):
        return plan
    note = f"This run removes from its suite's guards and musts: {', '.join(removed)}."
    run = plan.run.model_copy(update={"notes": [*plan.run.notes, note]})
    return replace(plan, run=run, warnings=[*plan.warnings, note], removed=removed)


def _not_held_out(ws: Workspace, suite: Suite) -> list[Case]:
    return [case for case in suites.cases(ws.db, suite) if not case.held_out]


def _metrics(
    ws: Workspace,
    suite: Suite,
    options: RunOptions,
    baseline: Run | None,
    kept: Safeguards,
    cases: list[Case],
) -> list[Metric]:
    domain = ws.domain(suite)
    goal = goal_judge(ws, domain, options, baseline, cases)
    return [Metric(judge=goal), *choose_guards(ws, domain, options, goal, kept)]


def _with_looks(run: Run, cases: int, gate: str | None) -> Run:
    if gate == "cases":
        why = "Any one case could fail this gate"
    elif any(metric.role is Role.MUST for metric in run.metrics):
        why = "Any one case could break a must"
    elif looks := plan_looks(cases):
        return run.model_copy(update={"looks": looks})
    else:
        why = "The suite is too small to stop early"
    return run.model_copy(update={"notes": [*run.notes, f"{why}, so every case is run."]})


def _known(baseline: Results | None) -> Run | None:
    """Another tool's file tells nothing of its variant or its judge."""
    return baseline.run if baseline and not baseline.scores_only else None


def settled_plan(
    ws: Workspace,
    run: Run,
    cases: list[Case],
    baseline: Results | None = None,
    warnings: Sequence[str] = (),
    file: File | None = None,
    max_cost: float | None = None,
) -> Plan:
    to_rescore = answers_to_rescore(baseline, run, cases)
    expected = estimate(ws, run, cases, to_rescore, max_cost)
    notes = list(dict.fromkeys(run.notes + expected.warnings))
    if to_rescore:
        answers = count(len(to_rescore), "answer")
        warnings = [
            *warnings,
            f"To score both sides alike, {answers} of the baseline will be judged again.",
        ]
    settled = {
        "notes": notes,
        "rescored_id": baseline.run.id if baseline and to_rescore else None,
        "environment_hash": environment_hash(ws, run),
    }
    # Random, so that any first part is a fair sample, and the same for every run of these cases.
    order = sorted((case.id for case in cases), key=lambda case_id: fingerprint("order", case_id))
    return Plan(
        run=run.model_copy(update=settled),
        case_ids=order,
        estimate=expected,
        warnings=[*warnings, *notes],
        baseline_file=file,
        to_rescore=to_rescore,
        max_cost=max_cost,
    )
