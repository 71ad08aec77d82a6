"""A report in plain words, for someone who knows no statistics."""

from collections import Counter
from statistics import fmean

from sip_bench.core.money import dollars
from sip_bench.core.records import Status
from sip_bench.core.text import count, one_line, trim
from sip_bench.privacy.masking import masked
from sip_bench.reports import scorecard
from sip_bench.reports.cautions import cautions as cautions
from sip_bench.reports.cells import DASH, listed
from sip_bench.reports.report import Report
from sip_bench.stats.decision import Decision, Goal, Verdict
from sip_bench.stats.power import ALPHA, FEWEST_UNITS
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.differences import SAME_REQUESTS, same_requests
from sip_bench.verdicts.results import NOT_REACHED, Results

_MOST_BLOCKS = 4


def headline(report: Report) -> str:
    """The answer, and what to do."""
    run, results = report.run, report.results
    if run.status.active:
        return "The run has not ended yet."
    if results.incomplete and report.verdict is Verdict.INCOMPLETE:
        return _unfinished(report)
    if report.comparison:
        return _compared(report, report.comparison) + _standing(report, report.comparison)
    mean = f"Its mean score is {report.summary.mean:.2f} out of {results.scale[1]:g}."
    if results.broken:
        return "Every trial failed, so this run can be no baseline. Mend that, and run it again."
    if run.confirms and not report.not_compared:
        return f"{mean} It is the baseline's side of a confirmation."
    if report.verdict is Verdict.BASELINE:
        return f"This run is the suite's baseline. {mean} Now run a change against it."
    if run.became_baseline:
        return f"{mean} It was the suite's baseline, until another run took its place."
    return f"{mean} " + (
        report.not_compared
        or "It has no baseline to be compared with, and does not become one by itself."
    )


def in_brief(report: Report, *, cautioned: bool = True) -> str:
    results = report.results
    lines = [
        report.answer,
        f"{report.verdict or 'No verdict'}: {headline(report)}",
        *report.findings,
        *(f"Caution: {text}" for text in _cautions(report) if cautioned),
        f"{results.counts}. Cost: {dollars(results.cost_usd)}.",
        commonest_error(results),
    ]
    return "\n".join(filter(None, lines))


def _cautions(report: Report) -> list[str]:
    return list(cautions(report.comparison).values()) if report.comparison else []


def commonest_error(results: Results) -> str | None:
    errors = Counter(t.error for t in results.trials if t.error and t.error != NOT_REACHED)
    for error, trials in errors.most_common(1):
        shown = trim(one_line(masked(error)), 400)
        return f"The commonest error, in {count(trials, 'trial')}: {shown}"
    return None


def difference(decision: Decision) -> str:
    if decision.interval is None:
        return DASH
    low, high = decision.interval
    spec = "+.3f" if decision.margin < 0.1 else "+.2f"
    return (
        f"{decision.delta:{spec}} points ({level(decision)} interval {low:{spec}} to {high:{spec}})"
    )


def level(decision: Decision) -> str:
    return f"{100 * (1 - decision.alpha):.{3 if decision.alpha >= 0.001 else 5}g}%"


def stricter_test(attempt: int) -> str:
    return (
        f"{count(attempt - 1, 'prompt')} from earlier searches failed on these cases, "
        "so this one must pass a stricter test."
    )


def caveats(report: Report) -> list[str]:
    """What a reader should know before acting on the verdict."""
    run, results = report.run, report.results
    notes = [*run.notes, *(each.note(model) for model, each in results.adjustments)]
    if corrected := sum(trial.correction is not None for trial in results.trials):
        notes.append(f"People corrected {count(corrected, 'score')}; the figures use theirs.")
    if run.unseen and run.baseline_id:
        uses = count(results.tries, "time")
        notes.append(f"Both variants ran on held-out cases, which have now been used {uses}.")
    if run.outputs_from:
        notes.append(f"The answers are those of run {run.outputs_from}, judged again.")
    if run.stopped_early:
        notes.append(
            f"The run stopped early, after {len(results.scores):,} of "
            f"{count(results.suite.case_count, 'case')}, because its result was already clear. "
            "An early stop tends to overstate the size of the difference."
        )
    if report.comparison and not report.of_yardstick:
        notes += _about_the_comparison(report.comparison)
    return list(dict.fromkeys([*notes, *report.section.caveats, *results.suite.notes]))


def _unfinished(report: Report) -> str:
    run = report.run
    state = {
        Status.STOPPED: f"The run stopped with {report.results.counts}. {run.stop_reason}",
        Status.CANCELLED: f"The run was cancelled with {report.results.counts}.",
    }.get(run.status, f"Too many trials have no score: {report.results.counts}.")
    if report.results.scores_only:
        return f"{state} There is no verdict until the file has them."
    return f"{state} There is no verdict yet: resume the run, which pays for nothing twice."


def _standing(report: Report, comparison: Comparison) -> str:
    """A verdict against a run that is not the baseline in force is no reason to ship."""
    suite, against = report.results.suite, comparison.baseline
    against_id = against.run.confirms or against.run.id
    if report.is_baseline:
        return " This run is now the suite's baseline."
    if suite.id == against.suite.id and suite.baseline_id not in (
        None,
        against_id,
        report.run.confirms,
    ):
        return f" That is against {against.run.label}, which is not the suite's baseline now."
    return ""


def _compared(report: Report, comparison: Comparison) -> str:
    decision = comparison.decision
    if blocks := [why for _, why in scorecard.blocks(comparison)]:
        more = f"; and {len(blocks) - _MOST_BLOCKS} more" * (len(blocks) > _MOST_BLOCKS)
        because = f"because {'; '.join(blocks[:_MOST_BLOCKS])}{more}"
        if comparison.on_goal.verdict is Verdict.REJECT:
            return f"{_on_the_goal(report, comparison)} It is also blocked, {because}."
        return f"Blocked, {because}: keep the baseline. The score moved by {difference(decision)}."
    if decision.verdict is Verdict.INCOMPLETE:
        return _no_verdict(comparison)
    checks = scorecard.newly_failed_checks(comparison).items()
    failing = "; ".join(f'the check "{name}" newly fails in {listed(c)}' for name, c in checks)
    but = f" But {failing}. As a must, that would block it." if failing else ""
    return _on_the_goal(report, comparison) + but * (decision.verdict is not Verdict.REJECT)


def _on_the_goal(report: Report, comparison: Comparison) -> str:
    decision, no_worse = comparison.decision, comparison.decision.goal is Goal.NO_WORSE
    shown, margin = difference(decision), f"the margin of {decision.margin:.2g}"
    advice = "run the whole suite" if report.run.try_out else "ship it"
    match decision.verdict:
        case Verdict.DEPLOY if report.domain.target(report.run.variant).reference and not no_worse:
            return (
                f"{comparison.candidate.run.label} beats {comparison.baseline.run.label} by "
                f"{shown}: that free yardstick is what an agent has to beat."
            )
        case Verdict.DEPLOY if no_worse:
            return f"The candidate is no worse, at {shown}, and {scorecard.saving(comparison)}."
        case Verdict.DEPLOY:
            return f"The candidate is better by {shown}: {advice}."
        case Verdict.REJECT:
            beyond = f" by more than {margin}" * no_worse
            return f"The candidate is worse{beyond}, at {shown}: keep the baseline."
        case Verdict.EQUIVALENT:
            return f"The two are as good as each other, at {shown}: choose on cost and speed."
    if comparison.short_on_own_cases:
        return (
            f"The difference is {shown}, and on the cases that no model wrote it is a loss: "
            "add cases of your own."
        )
    if comparison.judge_is_blind:
        return (
            "The judge gave every answer the same score, so it cannot tell these runs apart: "
            "judge them again with a stronger model or a stricter rubric."
        )
    if no_worse:
        return f"At {shown}, it may be worse by more than {margin}: {_to_settle(comparison)}."
    if decision.lopsided and (decision.delta or 0) > 0:
        return f"The gain of {shown} is too uneven to be sure of: {_to_settle(comparison)}."
    return f"The difference of {shown} could be chance: {_to_settle(comparison)}."


def _no_verdict(comparison: Comparison) -> str:
    if comparison.on_goal.lost_in_worst_case:
        return (
            f"The result of {difference(comparison.decision)} would not hold if what the candidate "
            "left unscored had the lowest score, so there is no verdict until that is scored."
        )
    if comparison.on_goal.verdict is not Verdict.INCOMPLETE:
        unchecked = "; ".join(scorecard.unchecked(comparison))
        return f"There is no verdict, because {unchecked}: {_to_check(comparison)}."
    return _too_few_pairs(comparison)


def _to_check(comparison: Comparison) -> str:
    for side in (comparison.baseline, comparison.candidate):
        if side.run.stopped_early:
            return f"{side.run.label} stopped early, so run it again on every case"
    if comparison.candidate.scores_only:
        return "both files need it for every case"
    return "resume the run, or judge it again against this baseline"


def _too_few_pairs(comparison: Comparison) -> str:
    decision = comparison.decision
    if comparison.baseline.incomplete:
        return (
            f"The baseline is unfinished ({comparison.baseline.counts}), so there is no verdict: "
            "resume it, or choose another."
        )
    total = decision.paired + len(decision.missing)
    return (
        f"Only {decision.paired:,} of {count(total, 'case')} have a score in both runs that can be "
        "compared, so there is no verdict: run both on the same cases."
    )


def _to_settle(comparison: Comparison) -> str:
    if comparison.more_needed is None:
        return "add cases before you decide"
    more, cost = comparison.more_needed
    amount = count(more, f"more {_unit(comparison.decision)}")
    price = "" if cost is None else f", for about {dollars(cost)}" if cost else ", at no cost"
    return f"about {amount} would settle it{price}"


def _about_the_comparison(comparison: Comparison) -> list[str]:
    decision, baseline, candidate = comparison.decision, comparison.baseline, comparison.candidate
    notes, units = [], count(decision.units, _unit(decision))
    if decision.verdict is Verdict.INCONCLUSIVE and decision.units < FEWEST_UNITS:
        notes.append(f"With {units}, no result can be told from chance; that takes {FEWEST_UNITS}.")
    elif decision.verdict is Verdict.INCONCLUSIVE and decision.detectable:
        notes.append(
            f"With {units}, this suite detects changes of {decision.detectable:.2f} or more."
        )
    if decision.units < decision.paired:
        notes.append(f"Related cases count as one: {decision.paired:,} cases make {units}.")
    if comparison.rule.rivals > 1:
        notes.append(
            f"With {comparison.rule.rivals} candidates, each must pass a stricter test (Holm)."
        )
    elif comparison.rule.attempt > 1:
        notes.append(stricter_test(comparison.rule.attempt))
    elif decision.alpha < ALPHA:
        notes.append("The run could stop early, so it must pass a stricter test.")
    notes += uncompared(comparison)
    if candidate.run.rescored_id == baseline.run.id:
        answers = count(len(candidate.rescored), "answer")
        notes.append(f"To score both sides alike, {answers} of the baseline were judged again.")
    notes += filter(None, [baseline.early_stop_note, *cautions(comparison).values()])
    if corrected := sum(trial.correction is not None for trial in baseline.trials):
        notes.append(f"People corrected {count(corrected, 'score')} of the baseline.")
    if same_requests(baseline.run.variant, candidate.run.variant, candidate.adjustments):
        notes.append(SAME_REQUESTS)
    return notes


def uncompared(comparison: Comparison) -> list[str]:
    """The cases that an edit of the suite has kept out of the verdict."""
    left_out, candidate = comparison.left_out, comparison.candidate
    notes = [
        f"Left out because {why}: {listed([c for c in left_out if left_out[c] is why])}."
        for why in dict.fromkeys(left_out.values())
    ]
    if added := comparison.added:
        scores = [score for case in added if (score := candidate.scores[case]) is not None]
        mean = f" Their mean score is {fmean(scores):.2f}." if scores else ""
        notes.append(f"New since the baseline, and no part of the verdict: {listed(added)}.{mean}")
    if held := sum(map(candidate.holds_out, comparison.baseline.scores)):
        notes.append(f"Held out since the baseline ran, and so left out: {count(held, 'case')}.")
    return notes


def _unit(decision: Decision) -> str:
    return "cluster" if decision.units < decision.paired else "case"
