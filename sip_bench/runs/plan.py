"""From a person's options to a frozen run, refusing what cannot work before any call is paid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import Case, Metric, Role, Run, Safeguards, Suite, Trial, Waiver
from sip_bench.core.records.targets import COLUMN_PREFIX
from sip_bench.core.text import count, fingerprint
from sip_bench.llm.client import DEFAULT_CONCURRENCY
from sip_bench.runs import safeguards, try_outs
from sip_bench.runs.agent_parts import check_metrics_fit
from sip_bench.runs.baselines import (
    answers_to_rescore,
    check_guards,
    hold_against,
    refuse_ignored_change,
    require,
    require_beside,
)
from sip_bench.runs.environment import (
    check_names,
    environment_hash,
    git_commit,
    refuse_unnamed_code,
)
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.guards import choose_allowances, choose_guards
from sip_bench.runs.metrics import frozen, goal_judge
from sip_bench.runs.options import RunOptions
from sip_bench.runs.result_files import read_results
from sip_bench.runs.results import load_results
from sip_bench.runs.run_estimate import estimate_run
from sip_bench.runs.variant_labels import default_label, unasked_changes
from sip_bench.runs.variants import check_variant, freeze_variant
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.stopping import plan_looks
from sip_bench.store import runs, suites
from sip_bench.tables.files import File
from sip_bench.verdicts.results import Results

EXTERNAL_CONCURRENCY = 8
"""A team's own server or process does not say when it has too much, as a provider does."""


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

    def noting(self, *notes: str) -> "Plan":
        """Return this plan with notes that are said before the run, and in its reports."""
        return replace(self, run=self.run.noting(*notes), warnings=[*self.warnings, *notes])


def plan_run(
    ws: Workspace,
    suite: Suite,
    options: RunOptions,
    *,
    baseline_file: File | None = None,
    beside: Run | None = None,
    as_baseline: bool = False,
    gate: str | None = None,
    named_code_only: bool = False,
) -> Plan:
    """Plan a run against a file, a baseline that runs `beside` it, or else a stored run.

    With `as_baseline` it is held against nothing, and inherits nothing.
    """
    check_names(ws.settings, ws.domains)
    usual = usual_cases(ws, suite)
    if (options.target or "").startswith(COLUMN_PREFIX):
        # A case that a model has added since has no stored answer, and never could have.
        usual = [case for case in usual if not case.model_written]
    cases = try_outs.chosen(usual, options.sample, options.category, options.case_id)
    stored = baseline = None
    if baseline_file:
        baseline = read_results(baseline_file, ws.domains)
    elif not (beside or as_baseline) and (reference := options.baseline or suite.baseline_id):
        stored = _find(ws, reference, suite)
        baseline = load_results(ws.db, stored, transcripts=False)
    known = beside or known_run(baseline)
    kept = safeguards.in_force(ws.db, suite.id, known)
    run = _frozen_run(ws, suite, options, known, kept, cases, named_code_only, bool(baseline_file))
    if known:
        refuse_ignored_change(known, run)
    against = beside or stored
    run = run.model_copy(
        update={"try_out": len(cases) < len(usual), "baseline_id": against and against.id}
    )
    if baseline_file and not known:
        baseline = read_results(baseline_file, ws.domains, table_scale=run.judge.scale)
    held_out = suites.held_out_ids(ws.db, suite)
    insist = bool(gate or options.stop_early or options.baseline or baseline_file)
    warnings = hold_against(baseline, run, cases, held_out, insist=insist) if baseline else []
    if run.try_out and (gate or (options.stop_early and not beside)):
        flag = option("gate" if gate else "stop_early")
        raise InputError(f"{flag} needs the whole suite, and a try-out runs a part of it.")
    if beside:
        require_beside(beside, run, cases, gate)
    elif gate or options.stop_early:
        require(baseline, run, cases, gate, held_out)
    if options.stop_early:
        run = _with_looks(run, len(cases), gate)
    if baseline:
        check_guards(baseline, run)
    if stored and answers_to_rescore(baseline, run, cases):  # Judges read the transcripts too.
        baseline = load_results(ws.db, stored)
    plan = settled_plan(ws, run, cases, baseline, warnings, baseline_file, options.max_cost)
    return removing(kept, plan)


def _find(ws: Workspace, reference: str, suite: Suite) -> Run:
    """A label names a run of this suite before one of another."""
    try:
        return runs.find(ws.db, reference, suite.id)
    except InputError:
        return runs.find(ws.db, reference)


def _frozen_run(
    ws: Workspace,
    suite: Suite,
    options: RunOptions,
    baseline: Run | None,
    kept: Safeguards,
    cases: list[Case],
    named_code_only: bool,
    from_file: bool,
) -> Run:
    domain, before = ws.domain(suite), baseline.variant if baseline else None
    # A pull request's variant is written in full, so a line that it deletes must not come back.
    inherited = None if ws.settings.merge_base else before
    if inherited and baseline and baseline.id != suite.baseline_id:
        # Its prompts outrank the suite's.
        suite = suite.model_copy(update={"prompts": suite.prompts | inherited.prompts})
    variant = freeze_variant(ws, domain, options, inherited, from_file=from_file, suite=suite)
    metrics = choose_metrics(ws, suite, options, baseline, kept, cases)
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
        label=options.label or default_label(variant, before),
        variant=variant,
        metrics=metrics,
        allowances=choose_allowances(options.guards, kept.allowances),
        repeats=options.repeats,
        concurrency=options.concurrency or usual_concurrency,
        pass_mark=options.pass_mark,
        reuse=options.reuse,
        notes=notes + (unasked_changes(variant, options, inherited) if inherited else []),
        commit=git_commit(ws.settings),
    )
    return run.model_copy(update={"rule": options.rule(run.rule, removed(baseline, run))})


def removed(baseline: Run | None, run: Run) -> list[str]:
    """Return the names of the baseline's guards and musts that its suite no longer has."""
    if baseline is None:
        return []
    had = Safeguards(metrics=baseline.metrics, allowances=baseline.allowances)
    return safeguards.removed_by(had, run)


def removing(kept: Safeguards, plan: Plan) -> Plan:
    """Say, before the run and in its report, which guards and musts it takes from its suite."""
    if not (names := safeguards.removed_by(kept, plan.run)):
        return plan
    note = f"This run removes from its suite's guards and musts: {', '.join(names)}."
    return replace(plan.noting(note), removed=names)


def usual_cases(ws: Workspace, suite: Suite) -> list[Case]:
    return [case for case in suites.cases(ws.db, suite) if not case.held_out]


def choose_metrics(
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
        return run.noting("Any one case could fail this gate, so every case is run.")
    if any(metric.role is Role.MUST for metric in run.metrics):
        return run.noting("Any one case could break a must, so every case is run.")
    if not (looks := plan_looks(cases)):
        return run.noting("The suite is too small to stop early, so every case is run.")
    if Waiver.PRIVACY not in run.rule.allow:
        run = run.noting(
            "Any one case could give away personal data, so only a loss stops the run early. "
            f"For a gain to stop it too, give {option('allow', 'privacy')}."
        )
    return run.model_copy(update={"looks": looks})


def known_run(baseline: Results | None) -> Run | None:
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
    expected = estimate_run(ws, run, cases, to_rescore, max_cost)
    run = run.noting(*expected.warnings)
    if to_rescore:
        answers = count(len(to_rescore), "answer")
        again = f"To score both sides alike, {answers} of the baseline will be judged again."
        warnings = [*warnings, again]
    settled = {
        "rescored_id": baseline.run.id if baseline and to_rescore else None,
        "environment_hash": environment_hash(ws, run),
    }
    # Random, so that any first part is a fair sample, and the same for every run of these cases.
    order = sorted((case.id for case in cases), key=lambda case_id: fingerprint("order", case_id))
    return Plan(
        run=run.model_copy(update=settled),
        case_ids=order,
        estimate=expected,
        warnings=[*warnings, *run.notes],
        baseline_file=file,
        to_rescore=to_rescore,
        max_cost=max_cost,
    )
