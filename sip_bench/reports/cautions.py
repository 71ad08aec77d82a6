"""What a reader should know about a verdict. Whatever could make it wrong is a rule instead."""

from collections.abc import Iterator

from sip_bench.core.records import GOAL, Outcome, Verdict
from sip_bench.core.records.judges import UNNAMED_JUDGE
from sip_bench.core.records.metrics import FAILURES
from sip_bench.core.text import count
from sip_bench.stats.guards import State
from sip_bench.verdicts.comparable import Mismatch
from sip_bench.verdicts.comparison import Comparison

Cautions = Iterator[tuple[str, str]]


def cautions(comparison: Comparison) -> dict[str, str]:
    """Give each caution's text by its kind."""
    writers = (_allowed, _quoted, _partial, _unknown_judge, _missing, _guards, _model_written)
    return dict(caution for write in writers for caution in write(comparison))


def _allowed(comparison: Comparison) -> Cautions:
    for waiver in comparison.rule.allow:
        text = f"The rule on {waiver} was switched off."
        if reasons := [each.reason for each in comparison.waived if each.waiver is waiver]:
            text += f" It would have stopped this change, because {'; '.join(reasons)}."
        yield f"allowed_{waiver}", text


def _quoted(comparison: Comparison) -> Cautions:
    if quoted := comparison.pairing.quoted:
        cases = comparison.candidate.named(quoted)
        yield "quoted", f"The prompt quotes {cases}, so a gain there counts as no change."


def _partial(comparison: Comparison) -> Cautions:
    run = comparison.candidate.run
    if run.try_out:
        tried = f"{len(comparison.candidate.scores):,}"
        yield "try_out", f"A try-out on {tried} of the suite's cases gives no DEPLOY."
    if run.confirms and not run.unseen:
        text = "Both variants ran afresh on the usual cases, which confirms no win."
        yield "not_held_out", text


def _unknown_judge(comparison: Comparison) -> Cautions:
    if Mismatch.UNKNOWN_JUDGE not in comparison.mismatches.values():
        return
    if comparison.baseline.scores_only or comparison.candidate.scores_only:
        text = (
            "A file of scores does not name its judge in full; both sides must have had the same."
        )
        if (name := comparison.candidate.run.judge.name) != UNNAMED_JUDGE:
            text = f"The score is that of {name}. {text}"
    else:
        text = (
            "The judge may have changed between these runs. To be sure, judge the candidate again."
        )
    yield "unknown_judge", text


def _missing(comparison: Comparison) -> Cautions:
    decision, parts = comparison.decision, []
    if cases := [case for case in decision.missing if case not in comparison.left_out]:
        parts.append(comparison.baseline.named(cases))
    repeats = (trial for trial in comparison.candidate.notable if trial.case_id in comparison.pairs)
    if trials := sum(trial.outcome is Outcome.UNSCORED for trial in repeats):
        parts.append(f"{count(trials, 'repeat')} of other cases")
    if parts:
        text = f"Left out for lack of a score on one side: {', and '.join(parts)}."
        if decision.verdict is Verdict.DEPLOY:
            text += " The win holds even if the candidate's had the lowest score."
        yield "missing", text


def _guards(comparison: Comparison) -> Cautions:
    decision = comparison.decision
    unproven = [
        name
        for name, line in comparison.safeguards.items()
        if line.finding.state in (State.UNPROVEN, State.SUSPECT) and name not in decision.held_by
    ]
    if unproven and decision.verdict not in (Verdict.REJECT, Verdict.INCOMPLETE):
        yield "unproven_guard", f"Not shown to be safe on so few cases: {', '.join(unproven)}."
    theirs, ours = comparison.baseline.run, comparison.candidate.run
    had = [*(metric.name for metric in theirs.metrics), *theirs.allowances]
    kept = (GOAL, FAILURES, *comparison.safeguards, *decision.held_by)
    if dropped := [name for name in had if name not in kept]:
        yield "dropped_guard", f"{ours.label} is not held to the baseline's {', '.join(dropped)}."


def _model_written(comparison: Comparison) -> Cautions:
    if (own := comparison.without_model_written) and own.interval:
        total, (low, high) = comparison.decision.paired, own.interval
        text = (
            f"{total - own.paired:,} of the {total:,} cases were written by a model. Without "
            f"them the verdict is {own.verdict} "
            f"({own.delta:+z.2f}, interval {low:+z.2f} to {high:+z.2f})."
        )
        yield "model_written", text
