"""A report's figures as rows of text, the same on the page and in Markdown."""

from collections import defaultdict
from collections.abc import Callable

from sip_bench.core.document import Table
from sip_bench.core.money import dollars, total_cost, unit_cost
from sip_bench.core.records import GOAL, CallRole, Spend, Variant
from sip_bench.core.records.calls import TOOL_STEP
from sip_bench.reports import labels, scorecard, sentence
from sip_bench.reports.cells import DASH, number
from sip_bench.reports.report import Report
from sip_bench.stats.summary import effect_label, mean
from sip_bench.verdicts.comparison import Comparison, Slice
from sip_bench.verdicts.differences import describe
from sip_bench.verdicts.results import Results


def seconds(milliseconds: float | None) -> str:
    return DASH if milliseconds is None else f"{milliseconds / 1000:.2f} s"


def percent(share: float | None) -> str:
    return number(share, ".1%")


def p_value(p: float | None) -> str:
    return "under 0.0001" if p is not None and p < 0.0001 else number(p, ".4f")


def interval(bounds: tuple[float, float] | None, spec: str = "+z.2f") -> str:
    return DASH if bounds is None else f"{bounds[0]:{spec}} to {bounds[1]:{spec}}"


_FIGURES: dict[str, tuple[str, Callable[[float | None], str], str]] = {
    "mean": ("Mean", number, "The average score; a failed trial counts as the lowest"),
    "trimmed_mean": ("Olympic mean", number, "The average without the best and the worst case"),
    "median": ("Median", number, "Half of the cases scored more"),
    "standard_deviation": ("Standard deviation", number, "How much scores vary between cases"),
    "pass_rate": ("Pass rate", percent, "The share of cases at the pass mark or above"),
    "cost_per_trial_usd": ("Cost per trial", unit_cost, "The variant's calls, without the judge"),
    "latency_per_trial_ms": ("Time per trial", seconds, "The time of those calls, added up"),
}


def statistics(report: Report) -> list[Table]:
    tables = list(report.section.tables)
    if comparison := report.comparison:
        tables += [scorecard.table(comparison), _both_sides(comparison), _tests(comparison)]
        tables.append(_slices(report, comparison))
    else:
        rows = [
            [name, show(getattr(report.summary, field)), meaning]
            for field, (name, show, meaning) in _FIGURES.items()
        ]
        tables.append(Table("Scores", ["Figure", "Value", "Meaning"], rows))
        tables += [_by_category(report), _other_scores(report.results)]
    if confusion := labels.confusion_of(report.results):
        before = labels.confusion_of(comparison.baseline) if comparison else None
        tables += labels.tables(confusion, before)
    return [table for table in [*tables, _spend(report.results)] if table.rows]


def about(report: Report) -> Table:
    run, results = report.run, report.results
    rows = [("Run", results.name), ("Trials", str(results.counts))]
    if not results.scores_only:
        variant = dict(describe(run.variant)) | {"Target": report.domain.target(run.variant).title}
        rows += [
            (
                "Suite",
                f"{results.suite.name} ({results.suite.id}), version {results.suite.version}",
            ),
            ("Started", f"{run.created_at:%Y-%m-%d %H:%M %Z}"),
            *([("Commit", run.commit)] if run.commit else []),
            *variant.items(),
            ("Judge", run.judge.name),
            *([("Rubric", run.judge.rubric)] if run.judge.rubric else []),
        ]
    low, high = results.scale
    rows.append(("Scale", f"{low:g} to {high:g}; a pass is {run.pass_score:g}"))
    return Table("This run", ["Setting", "Value"], [list(row) for row in rows])


def _both_sides(comparison: Comparison) -> Table:
    rows = []
    for field, (name, show, meaning) in _FIGURES.items():
        before, after = (getattr(side, field) for side in comparison.summaries)
        change = None if before is None or after is None else round(after - before, 12)
        shown = DASH if change is None else f"+{show(change)}" if change > 0 else show(change)
        rows.append([name, show(before), show(after), shown, meaning])
    header = ["Figure", "Baseline", "Candidate", "Difference", "Meaning"]
    return Table(f"Scores on the {len(comparison.pairs):,} paired cases", header, rows)


def _tests(comparison: Comparison) -> Table:
    decision, effects = comparison.decision, comparison.effects

    def effect(size: float | None) -> str:
        return DASH if size is None else f"{size:+z.2f} ({effect_label(size)})"

    rows = [
        [
            f"{sentence.level(decision)} interval",
            interval(decision.interval),
            "Where the true difference very likely lies",
        ],
        [
            "Paired p",
            p_value(decision.p_value),
            f"How often chance alone gives such a gap; under {decision.alpha:.3g} it is real",
        ],
        ["Margin", f"±{decision.margin:.2f}", "A smaller difference is too small to matter"],
        ["Detectable change", number(decision.detectable), "One this large is found 4 times in 5"],
        ["Paired effect size", effect(effects["paired_effect"]), "The gap against its own spread"],
        ["Two-sample p (Welch)", p_value(effects["welch_p"]), "Ignores pairing; not the verdict's"],
        ["Cohen's d", effect(effects["cohens_d"]), "The gap against the spread between cases"],
    ]
    return Table("Is the difference real?", ["Figure", "Value", "Meaning"], rows)


def _slices(report: Report, comparison: Comparison) -> Table:
    rows = [
        [
            f"{slice_kind(report, part)}: {part.name}",
            f"{part.decision.paired:,}",
            number(part.decision.delta, "+z.2f"),
            interval(part.decision.interval),
        ]
        for part in comparison.slices
    ]
    return Table("Where it differs", ["Part", "Cases", "Difference", "95% interval"], rows)


def category_means(results: Results) -> dict[str, tuple[int, float]]:
    """How many of each category's cases have a score, and their mean."""
    groups: dict[str, list[float]] = {}
    for case, score in results.scores.items():
        if score is not None and (category := results.cases[case].category):
            groups.setdefault(category, []).append(score)
    return {name: (len(scores), sum(scores) / len(scores)) for name, scores in groups.items()}


def slice_kind(report: Report, part: Slice) -> str:
    return report.domain.category if part.kind == "category" else part.kind


def metric_means(results: Results) -> dict[str, float | None]:
    each = {name: results.metric(name).values() for name in results.roles}
    return {name: mean([s for s in scores if s is not None]) for name, scores in each.items()}


def _other_scores(results: Results) -> Table:
    means = metric_means(results).items()
    rows = [[n, results.roles[n] or DASH, number(value)] for n, value in means if n != GOAL]
    return Table("Other scores", ["Score", "Role", "Mean"], rows)


def _by_category(report: Report) -> Table:
    kind, means = report.domain.category, sorted(category_means(report.results).items())
    rows = [[name, f"{cases:,}", number(score)] for name, (cases, score) in means]
    return Table(f"By {kind}", [kind.capitalize(), "Cases", "Mean"], rows if len(rows) > 1 else [])


def _step(part: Spend, variant: Variant) -> str:
    """A loop has dozens of steps, which are of interest only together."""
    if part.role is CallRole.USER:
        return "simulated user"
    if part.role is CallRole.VARIANT and (variant.user or variant.max_steps):
        return TOOL_STEP if part.step == TOOL_STEP else "answer"
    if part.role is CallRole.BASELINE_JUDGE:
        return f"{part.step} (the baseline's answers)"
    return part.step


def _tokens(counts: list[int | None]) -> str:
    return number(None if None in counts else sum(filter(None, counts)), ",")


def _spend(results: Results) -> Table:
    steps = defaultdict(list)
    for part in results.spend:
        steps[_step(part, results.run.variant), part.model].append(part)
    rows = [
        [
            step,
            model,
            f"{sum(part.calls for part in parts):,}",
            f"{sum(part.reused for part in parts):,}",
            _tokens([part.prompt_tokens for part in parts]),
            _tokens([part.completion_tokens for part in parts]),
            dollars(total_cost(part.cost_usd for part in parts)),
        ]
        for (step, model), parts in steps.items()
    ]
    header = ["Step", "Model", "Calls", "Reused", "Tokens in", "Tokens out", "Cost"]
    return Table(
        ". ".join([f"Cost: {dollars(results.cost_usd)}", *results.rest_of_bill]), header, rows
    )
