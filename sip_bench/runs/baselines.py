"""What it takes for a run to get a verdict against its baseline, asked before anything is paid."""

from collections.abc import Collection, Sequence

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import CaseSummary, FunctionJudge, Metric, Role, Run, Trial
from sip_bench.stats.paired import measure, too_many_missing
from sip_bench.verdicts import gates
from sip_bench.verdicts.clusters import clusters_of
from sip_bench.verdicts.comparable import Mismatch, judge_mismatch, mismatch
from sip_bench.verdicts.differences import SAME_REQUESTS, same_requests
from sip_bench.verdicts.pairing import NeedsJudging, mismatches_with
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.rules.alike import only_unapplied

Cases = Sequence[CaseSummary]
Ids = Collection[str]


def hold_against(
    baseline: Results, run: Run, cases: Cases, held_out: Ids, *, insist: bool
) -> list[str]:
    """Return warnings. What rules a verdict out is refused only if one is insisted on."""
    if baseline.run.confirms or (baseline.run.try_out and not run.try_out):
        raise InputError(f"{baseline.name} did not run the suite's usual cases: it is no baseline.")
    try:
        lost = _lost_cases(baseline, run, cases, held_out)
    except InputError as error:
        if insist or not (isinstance(error, NeedsJudging) or baseline.suite.id == run.suite_id):
            raise
        return [f"This run will get no verdict. {error}"]
    if baseline.scores_only:
        measure(baseline.scores, baseline.scores, baseline.scale)  # refuses a score off the scale
    same = same_requests(baseline.run.variant, run.variant, baseline.adjustments)
    return list(filter(None, [SAME_REQUESTS if same else None, baseline.early_stop_note, lost]))


def refuse_ignored_change(baseline: Run, run: Run) -> None:
    if names := only_unapplied(baseline.variant, run.variant):
        raise InputError(
            f'This variant differs from "{baseline.label}" only in its {names}, which the provider '
            f"of {run.variant.model} ignores. Change something else, or choose another model."
        )


def check_allowances(baseline: Results, run: Run) -> None:
    for name in run.allowances:
        unknown = sum(value is None for value in baseline.spent(name).values())
        if too_many_missing(unknown, len(baseline.scores) - unknown):
            raise InputError(
                f"The {name} of {baseline.name} is unknown, so it cannot be a guard. "
                "Use a model that has a price, or have the agent report it."
            )


def check_guards(baseline: Results, run: Run) -> None:
    """Refuse a guard or a must that could not be scored on the baseline."""
    check_allowances(baseline, run)
    for metric in run.metrics:
        refused = f'The {metric.role} "{metric.name}" cannot be scored on {baseline.name}'
        if metric.role is not Role.GOAL and baseline.scores_only:
            raise InputError(f"{refused}, which holds no answers of ours. Use a run or its report.")
        if metric.guards_field:
            continue
        if metric.part and not run.judge.external:
            raise InputError(f"{refused}: it is a score of a judge that this run does not use.")
        same_judge = not judge_mismatch(baseline.run.judge, run.judge)
        if metric.part and same_judge and metric.part not in baseline.roles:
            given = ", ".join(baseline.roles)
            raise InputError(f'{refused}: its judge gave no score "{metric.part}", only {given}.')


def answers_to_rescore(baseline: Results | None, run: Run, cases: Cases) -> list[Trial]:
    """List the baseline's trials whose answers stand, but whose scores may not be compared."""
    if baseline is None or baseline.scores_only:
        return []
    theirs = {metric.name: metric.judge for metric in baseline.run.metrics}
    side_by_side = run.job_id is not None and run.job_id == baseline.run.job_id

    def why(case: CaseSummary, metric: Metric) -> Mismatch | None:
        old = baseline.cases[case.id]
        found = mismatch(old, theirs.get(metric.name, metric.judge), case, metric.judge)
        replaced = found is Mismatch.OTHER_JUDGE and metric.role is not Role.GOAL
        new = metric.name not in theirs
        # No hash can see the files or the environment that a function reads.
        opaque = isinstance(metric.judge, FunctionJudge) and not side_by_side
        return Mismatch.UNKNOWN_JUDGE if replaced or (not found and (new or opaque)) else found

    def stale(case: CaseSummary) -> bool:
        reasons = [reason for metric in run.metrics if (reason := why(case, metric))]
        return bool(reasons) and all(reason.mended_by_judging for reason in reasons)

    shared = (case for case in cases if case.id in baseline.by_case)
    return [trial for case in filter(stale, shared) for trial in baseline.by_case[case.id]]


def require(
    baseline: Results | None, run: Run, cases: Cases, gate: str | None, held_out: Ids
) -> None:
    """Refuse a gate or, with none, an early stop that could get no verdict."""
    flag = option("gate" if gate else "stop_early")
    if baseline is None:
        raise InputError(
            f"{flag} needs a baseline to compare with, and there is none. "
            f"Run the suite once without, or give {option('baseline')}."
        )
    if baseline.incomplete or not baseline.counts.scored:
        raise InputError(
            f"{flag} needs a baseline with scores, and {baseline.name} has {baseline.counts}. "
            f"Resume it, or give another with {option('baseline')}."
        )
    if (lost := _lost_cases(baseline, run, cases, held_out)) and gate in gates.ON_THE_VERDICT:
        raise InputError(lost)
    shared = [case.id for case in cases if case.id in baseline.scores]
    gates.check_enough(gate, shared, clusters_of(cases, baseline.run.variant, run.variant))


def require_beside(baseline: Run, run: Run, cases: Cases, gate: str | None) -> None:
    """Ask the same of a baseline that has no answers yet, because it runs at the same time."""
    if baseline.variant.user != run.variant.user:
        raise InputError(
            "The simulated user is part of the test, so every variant needs the baseline's."
        )
    ids = [case.id for case in cases]
    gates.check_enough(gate, ids, clusters_of(cases, baseline.variant, run.variant))


def _lost_cases(baseline: Results, run: Run, cases: Cases, held_out: Ids) -> str | None:
    found = mismatches_with(baseline, cases, run)
    kept = baseline.scores.keys() & {c.id for c in cases if found.get(c.id) is not Mismatch.INPUT}
    lost = len(baseline.scores.keys() - kept - set(held_out))
    if run.try_out or not too_many_missing(lost, len(kept)):
        return None
    return (
        f"The verdict would be INCOMPLETE: {lost:,} of the baseline's cases are gone or reworded. "
        "Run its variant again (reuse pays only for what changed), and make that the baseline."
    )
