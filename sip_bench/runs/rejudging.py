"""Planning a new run that judges an earlier run's answers again."""

from sip_bench.core.errors import InputError
from sip_bench.core.records import Metric, Run, Status
from sip_bench.core.records.runs import judged_by
from sip_bench.runs import safeguards
from sip_bench.runs.baselines import check_guards, hold_against
from sip_bench.runs.environment import refuse_unnamed_code
from sip_bench.runs.guards import choose_allowances
from sip_bench.runs.metrics import frozen
from sip_bench.runs.options import RunOptions
from sip_bench.runs.plan import (
    Plan,
    choose_metrics,
    known_run,
    removed,
    removing,
    settled_plan,
    usual_cases,
)
from sip_bench.runs.results import baseline_of, load_results
from sip_bench.runs.workspace import Workspace
from sip_bench.store import runs, suites
from sip_bench.tables.files import File
from sip_bench.verdicts.comparable import Mismatch, judge_mismatch

_KEPT_IN_REJUDGING = {"suite_id", "variant", "repeats", "pass_mark", "commit", "try_out"}


def plan_rejudging(
    ws: Workspace,
    source: Run,
    options: RunOptions,
    *,
    metrics: list[Metric] | None = None,
    named_code_only: bool = False,
) -> Plan:
    """Plan a run with the answers of `source`, held to the truth of the suite's latest version.

    Of the options, those about judging count.
    """
    if source.status is not Status.COMPLETE:
        raise InputError(f"Run {source.id} is {source.status}. Judge it again once it is complete.")
    if source.confirms:
        raise InputError("A confirmation is not judged again. Judge the run that it confirms.")
    suite, answered = suites.find(ws.db, source.suite_id), load_results(ws.db, source)
    asked = {(case, answered.cases[case].input_hash) for case in answered.by_case}
    cases = [case for case in usual_cases(ws, suite) if (case.id, case.input_hash) in asked]
    if not cases:
        raise InputError(f"None of the cases of run {source.id} is in its suite now. Run it again.")
    kept = None if options.baseline else runs.baseline_file(ws.db, source.id)
    its_own = None if options.baseline else baseline_of(ws, source)
    in_force = options.baseline or (None if kept else suite.baseline_id)
    baseline = load_results(ws.db, runs.find(ws.db, in_force)) if in_force else its_own
    held = safeguards.in_force(ws.db, suite.id, known_run(baseline))
    if metrics:  # another run's judges must not cost this one its own guards and musts
        taken = {metric.name for metric in metrics}
        metrics = metrics + [m for m in held.metrics if not m.part and m.name not in taken]
    else:
        metrics = choose_metrics(ws, suite, options, known_run(baseline), held, cases)
    if named_code_only:
        refuse_unnamed_code(metric.judge.name for metric in metrics)
    run = Run(
        **source.model_dump(include=_KEPT_IN_REJUDGING),
        allowances=choose_allowances(options.guards, held.allowances | source.allowances),
        # Adding a metric does not pay for the goal's scores again, or let them drift.
        reuse=bool(options.guards or options.musts) and not options.judge,
        suite_version=suite.version,
        label=options.label or judged_by(source.label, metrics[0].judge),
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
    rule = options.rule(source.rule, removed(known_run(baseline), run))
    baseline_id = baseline.run.id if baseline and not kept else None
    run = run.model_copy(update={"baseline_id": baseline_id, "rule": rule})
    held_out = suites.held_out_ids(ws.db, suite)
    warnings = []
    if baseline and not baseline.scores_only:
        warnings = hold_against(baseline, run, cases, held_out, insist=False)
    if baseline:
        check_guards(baseline, run)
    file = File(*kept) if kept else None
    return removing(held, settled_plan(ws, run, cases, baseline, warnings, file, options.max_cost))
