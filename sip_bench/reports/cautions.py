"""What may make a verdict wrong, though it does not change it."""

from collections.abc import Iterator

from sip_bench.core.records import GOAL, Outcome, Role
from sip_bench.core.records.judges import UNNAMED_JUDGE
from sip_bench.core.records.metrics import FAILURES
from sip_bench.core.text import count
from sip_bench.reports.cells import listed
from sip_bench.stats import length
from sip_bench.stats.decision import Verdict
from sip_bench.stats.guards import State
from sip_bench.stats.paired import pair
from sip_bench.stats.power import hidden_rate
from sip_bench.verdicts.comparable import Mismatch
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.scorecard import fitted, passes

MANY_TRIES = 3
_RARE = 0.05


def cautions(comparison: Comparison) -> dict[str, str]:
    """By kind."""
    writers = [_try_out, _unknown_judge, _missing, _unproven, _musts_beyond, _model_written]
    if comparison.decision.verdict is Verdict.DEPLOY:
        writers = [_many_tries, _length, _rare_failures, *writers]
    return dict(caution for write in writers for caution in write(comparison))


Cautions = Iterator[tuple[str, str]]


def _many_tries(comparison: Comparison) -> Cautions:
    candidate = comparison.candidate
    its_own = candidate.run.baseline_id in (None, comparison.baseline.run.id)
    tries = max(candidate.tries if its_own else 1, comparison.rule.rivals)
    if candidate.run.confirms and not candidate.run.unseen:
        text = (
            "The suite holds no cases out, so both variants ran afresh on the usual ones. "
            "That rules out luck, but not tuning to these cases."
        )
        yield "not_held_out", text
    elif tries >= MANY_TRIES and candidate.run.confirms:
        text = (
            f"These held-out cases have been used {tries} times, and the best of many tries is "
            "partly luck. Add cases that no confirmation has seen."
        )
        yield "many_tries", text
    elif tries >= MANY_TRIES:
        text = (
            f"{tries} candidates have been tried against this baseline, and the best of many is "
            "partly luck. Confirm it on held-out cases before you ship."
        )
        yield "many_tries", text


def _length(comparison: Comparison) -> Cautions:
    lengths = pair(comparison.baseline.lengths, comparison.candidate.lengths)
    growth = {case: after - before for case, (before, after) in lengths.items()}
    gains = {case: b - a for case, (a, b) in comparison.pairs.items() if case in growth}
    adjusted = length.at_equal_length(gains, growth, comparison.clusters)
    if not length.may_be_length(gains, growth, adjusted, comparison.decision.bar):
        return
    rest = "every answer grew alike, so that cannot be told from its length"
    if adjusted:
        low, high = adjusted.interval
        rest = f"at equal length it is {adjusted.delta:+.2f} ({low:+.2f} to {high:+.2f})"
    text = (
        "The candidate's answers are longer, and model judges favour length: "
        f"the difference is {comparison.decision.delta:+.2f}, but {rest}."
    )
    yield "length", text


def _rare_failures(comparison: Comparison) -> Cautions:
    decision = comparison.decision
    rate, low = hidden_rate(decision.units), comparison.candidate.scale[0]
    at_stake = (comparison.summaries[1].mean or low) - low
    if rate > _RARE or rate * at_stake >= (decision.delta or 0) - decision.bar:
        units = count(decision.units, "cluster" if decision.units < decision.paired else "case")
        text = (
            f"With {units}, a failure that strikes up to {rate:.{int(rate < _RARE)}%} of the time "
            "may not have shown up at all."
        )
        yield "rare_failures", text


def _try_out(comparison: Comparison) -> Cautions:
    if comparison.candidate.run.try_out:
        tried = f"{len(comparison.candidate.scores):,}"
        yield "try_out", f"A try-out on {tried} of the suite's cases: run them all before you ship."


def _unknown_judge(comparison: Comparison) -> Cautions:
    if Mismatch.UNKNOWN_JUDGE not in comparison.mismatches.values():
        return
    if comparison.baseline.scores_only or comparison.candidate.scores_only:
        name = comparison.candidate.run.judge.name
        text = f"The score is that of {name}. " * (name != UNNAMED_JUDGE) + (
            "A file of scores does not name its judge in full; both sides must have had the same."
        )
    else:
        text = (
            "The judge may have changed between these runs. To be sure, judge the candidate again."
        )
    yield "unknown_judge", text


def _missing(comparison: Comparison) -> Cautions:
    decision, by_case = comparison.decision, comparison.candidate.by_case
    repeats = (trial for case in comparison.pairs for trial in by_case[case])
    trials = sum(trial.outcome is Outcome.UNSCORED for trial in repeats)
    cases = [case for case in decision.missing if case not in comparison.left_out]
    parts = [listed(cases)] * bool(cases) + [f"{count(trials, 'repeat')} of other cases"] * bool(
        trials
    )
    if parts:
        text = (
            f"Left out for lack of a score on one side: {', and '.join(parts)}. "
            "What is missing may be the worst."
        )
        yield "missing", text


def _unproven(comparison: Comparison) -> Cautions:
    lines = comparison.safeguards.items()
    unproven = [n for n, line in lines if line.finding.state is State.UNPROVEN and not line.excused]
    if unproven and comparison.decision.verdict is not Verdict.REJECT:
        yield "unproven_guard", f"Not shown to be safe on so few cases: {', '.join(unproven)}."
    for name, line in lines:
        if line.excused:
            text = (
                f"The {name} is over its allowance. That blocks nothing, since a provider's speed "
                "drifts and the runs were not made at the same time. Confirming runs both at once."
            )
            yield name, text
    theirs, ours = comparison.baseline.run, comparison.candidate.run
    had = [*(metric.name for metric in theirs.metrics), *theirs.allowances]
    if dropped := [n for n in had if n not in (GOAL, FAILURES, *comparison.safeguards)]:
        yield "dropped_guard", f"{ours.label} is not held to the baseline's {', '.join(dropped)}."


def _musts_beyond(comparison: Comparison) -> Cautions:
    """A case that the baseline lacks cannot newly fail, but a person wants to know."""
    candidate, broken = comparison.candidate, []
    for metric in candidate.run.metrics:
        if metric.role is Role.MUST:
            must = fitted(comparison.pairing, metric)
            unpaired = [*comparison.added, *comparison.left_out]
            found = passes(candidate, must, candidate.run.pass_mark, unpaired)
            if cases := [case for case, passed in found.items() if passed is False]:
                broken.append(f'The must "{metric.name}" fails in {listed(cases)}.')
    if broken:
        text = f"{' '.join(broken)} They are new or changed, so nothing is blocked."
        yield "must_in_new_cases", text


def _model_written(comparison: Comparison) -> Cautions:
    if (own := comparison.without_model_written) and own.interval:
        total, (low, high) = comparison.decision.paired, own.interval
        text = (
            f"{total - own.paired:,} of the {total:,} cases were written by a model. Without them "
            f"the verdict is {own.verdict} ({own.delta:+.2f}, interval {low:+.2f} to {high:+.2f})."
        )
        yield "model_written", text
