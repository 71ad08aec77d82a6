"""A report in plain words, for someone who knows no statistics."""

from collections import Counter
from statistics import fmean

from sip_bench.core.money import dollars
from sip_bench.core.options import command, option
from sip_bench.core.records import Status
from sip_bench.core.text import count, one_line, trim
from sip_bench.privacy.masking import masked
from sip_bench.reports import people, unreadable
from sip_bench.reports.cautions import cautions as cautions
from sip_bench.reports.report import Report
from sip_bench.reports.sentence import sentence
from sip_bench.stats.decision import Verdict
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.deciding import share_after_looks
from sip_bench.verdicts.differences import SAME_REQUESTS, same_requests
from sip_bench.verdicts.results import NOT_REACHED, Results


def headline(report: Report) -> str:
    """The answer, and what to do."""
    run, results = report.run, report.results
    if run.status.active:
        return "The run has not ended yet."
    if results.incomplete and report.verdict is Verdict.INCOMPLETE:
        return _unfinished(report)
    if report.comparison:
        return sentence(report, report.comparison) + _standing(report, report.comparison)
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
        *findings(report),
        *(f"Caution: {text}" for text in _cautions(report) if cautioned),
        " ".join([f"{results.counts}. Cost: {dollars(results.cost_usd)}.", *results.rest_of_bill]),
        commonest_error(results),
    ]
    return "\n".join(filter(None, lines))


def findings(report: Report) -> list[str]:
    """Return what is said right below the headline."""
    if report.answer:
        return report.findings
    return [*people.beside_the_verdict(report.results, report.comparison), *report.findings]


def _cautions(report: Report) -> list[str]:
    return list(cautions(report.comparison).values()) if report.comparison else []


def commonest_error(results: Results) -> str | None:
    errors = Counter(t.error for t in results.notable if t.error and t.error != NOT_REACHED)
    for error, trials in errors.most_common(1):
        shown = trim(one_line(masked(error)), 400)
        return f"The commonest error, in {count(trials, 'trial')}: {shown}"
    return None


def stricter_test(attempt: int) -> str:
    return f"This is try {attempt} on these cases, so a win must pass a stricter test."


def caveats(report: Report) -> list[str]:
    """What a reader should know before acting on the verdict."""
    run, results = report.run, report.results
    notes = [*run.notes, *(each.note(model) for model, each in results.adjustments)]
    if corrected := sum(trial.correction is not None for trial in results.notable):
        notes.append(f"People corrected {count(corrected, 'score')}; the figures use theirs.")
    if run.unseen and run.baseline_id:
        uses = count(results.held_out_uses or 1, "time")
        notes.append(f"Both variants ran on held-out cases, which have now been used {uses}.")
    notes += unreadable.notes(report)
    if run.outputs_from:
        notes.append(f"The answers are those of run {run.outputs_from}, judged again.")
    if run.stopped_early:
        notes.append(
            f"The run stopped early, after {len(results.scores):,} of "
            f"{count(results.suite.case_count, 'case')}, because its result was already clear. "
            "An early stop tends to overstate the size of the difference."
        )
    if report.comparison and not report.is_reference:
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
    if report.is_baseline and suite.id == against.suite.id:
        return " This run is now the suite's baseline."
    if suite.id == against.suite.id and suite.baseline_id not in (
        None,
        against_id,
        report.run.confirms,
    ):
        return f" That is against {against.run.label}, which is not the suite's baseline now."
    return ""


def _about_the_comparison(comparison: Comparison) -> list[str]:
    decision, baseline, candidate = comparison.decision, comparison.baseline, comparison.candidate
    notes, units = [], count(decision.units, decision.unit)
    if decision.verdict is Verdict.INCONCLUSIVE and decision.units < FEWEST_UNITS:
        notes.append(f"With {units}, no result can be told from chance; that takes {FEWEST_UNITS}.")
    elif decision.verdict is Verdict.INCONCLUSIVE and decision.detectable:
        notes.append(
            f"With {units}, this suite detects changes of {decision.detectable:.2f} or more."
        )
    if decision.units < decision.paired:
        notes.append(f"Related cases count as one: {decision.paired:,} cases make {units}.")
    notes += _about_the_level(comparison)
    notes += people.sample_notes(comparison)
    notes += filter(None, [_ways_out(comparison)])
    notes += uncompared(comparison)
    if candidate.run.rescored_id == baseline.run.id:
        answers = count(len(candidate.rescored), "answer")
        notes.append(f"To score both sides alike, {answers} of the baseline were judged again.")
    notes += filter(None, [baseline.early_stop_note, *cautions(comparison).values()])
    if corrected := sum(trial.correction is not None for trial in baseline.notable):
        notes.append(f"People corrected {count(corrected, 'score')} of the baseline.")
    if baseline.run.replaces and baseline.run.job_id == candidate.run.job_id:
        notes.append("A provider has changed a model since the baseline ran, so it ran again.")
    same = same_requests(baseline.run.variant, candidate.run.variant, candidate.adjustments)
    if same and not comparison.pairing.snapshot_changes:
        notes.append(SAME_REQUESTS)
    return notes


def _about_the_level(comparison: Comparison) -> list[str]:
    rule, notes = comparison.rule, []
    if rule.rivals > 1:
        notes.append(f"With {rule.rivals} candidates, each must pass a stricter test.")
    if rule.attempt > 1:
        notes.append(stricter_test(rule.attempt))
    elif comparison.wins and comparison.baseline.suite.id != comparison.candidate.suite.id:
        notes.append("A file does not tell of tries made elsewhere, so this counts as the first.")
    if share_after_looks(comparison.pairing) < 1:
        notes.append("The run could stop early, so it must pass a stricter test.")
    return notes


def _ways_out(comparison: Comparison) -> str | None:
    """Name what a person can do who knows better than the rule."""
    if not (comparison.objections and comparison.wins):
        return None
    ways = [option("allow", each.waiver) for each in comparison.objections if each.waiver]
    for each in comparison.objections:
        if each.name in comparison.pairing.allowances:
            ways.append(f"a wider {option('guard', each.name)}")
    if not comparison.candidate.scores_only and not comparison.candidate.run.partial:
        ways.append(command(f"baseline --run-id {comparison.candidate.run.id}"))
    if not ways or comparison.decision.verdict is Verdict.INCOMPLETE:
        return None
    return f"To take the change all the same, use {', or '.join(dict.fromkeys(ways))}."


def uncompared(comparison: Comparison) -> list[str]:
    """The cases that an edit of the suite has kept out of the verdict."""
    left_out, candidate = comparison.left_out, comparison.candidate
    notes = [
        f"Left out because {why}: {candidate.named([c for c in left_out if left_out[c] is why])}."
        for why in dict.fromkeys(left_out.values())
    ]
    if added := comparison.added:
        scores = [score for case in added if (score := candidate.scores[case]) is not None]
        mean = f" Their mean score is {fmean(scores):.2f}." if scores else ""
        cases = candidate.named(added)
        notes.append(f"New since the baseline, and held to the musts alone: {cases}.{mean}")
    if held := sum(map(candidate.holds_out, comparison.baseline.scores)):
        notes.append(f"Held out since the baseline ran, and so left out: {count(held, 'case')}.")
    return notes
