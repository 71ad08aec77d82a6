"""A channel run's answer in one sentence, and the figures behind it."""

from collections.abc import Callable
from dataclasses import asdict

from sip_bench.core.document import Table
from sip_bench.core.records import Variant
from sip_bench.core.text import count, one_line, trim
from sip_bench.privacy.masking import masked
from sip_bench.reports.cells import number
from sip_bench.reports.tables import interval, percent
from sip_bench.suites.domain import Section
from sip_bench.verdicts.results import Results
from sip_bench.youtube import forecasts
from sip_bench.youtube.forecasts import AucLead, CalibrationBin, Figures, Forecast
from sip_bench.youtube.targets.chance import CHANCE
from sip_bench.youtube.targets.idea_agent import IDEA_AGENT
from sip_bench.youtube.targets.title_baseline import TITLE_BASELINE

_CAVEAT = (
    "What this cannot rule out: a model may remember an old video, and an outside agent may look "
    "it up, or remember it from a later case's history."
)
_VERBS = {"better": "beats", "worse": "is worse than", "unclear": "is not shown to beat"}
_MOST_NAMED = 3


def predictor_name(variant: Variant) -> str:
    return {
        IDEA_AGENT.name: f"the idea agent ({variant.model})",
        TITLE_BASELINE.name: "the free title baseline (no model)",
        CHANCE.name: "a random guess",
    }.get(variant.target, variant.target)


def section(results: Results) -> Section:
    """The target's figures and, on the same cases, the title baseline's."""
    predicted = forecasts.of_run(results)
    titles = forecasts.by_title(results, predicted)
    own, by_title = Figures.of(predicted), Figures.of(titles)
    is_titles = results.run.variant.target == TITLE_BASELINE.name
    over_chance = forecasts.lead_over_chance(own)
    over_titles = None if is_titles else forecasts.lead_over(predicted, titles)
    groups = forecasts.calibration(predicted)
    misses = forecasts.worst_misses(predicted)

    answer, lines = None, []
    if over_chance and not results.incomplete:
        answer = _answer(results, own, by_title, over_chance, over_titles)
        lines = _limits(own, over_chance, over_titles)
    partial = f"AUC, accuracy and Spearman cover the {own.cases:,} answered cases only."
    fields = asdict(own) | {
        "answer": answer,
        "title_baseline": asdict(by_title),
        "against_chance": over_chance and asdict(over_chance),
        "against_title_baseline": over_titles and asdict(over_titles),
        "calibration": list(map(asdict, groups)),
        "worst_misses": list(map(asdict, misses)),
    }
    fields["predicted_cases"] = fields.pop("cases")
    tables = [_figures(own, by_title), _calibration(groups), _misses(misses)]
    caveats = [partial] if own.cases < len(results.scores) else []
    if not is_titles:
        caveats.append(_CAVEAT)
    return Section(
        answer=answer,
        lines=lines,
        caveats=caveats,
        tiles=[("AUC", number(own.auc), "1 is perfect, 0.5 is guessing")],
        tables=[table for table in tables if table.rows],
        fields=fields,
    )


def _answer(
    results: Results,
    own: Figures,
    titles: Figures,
    chance: AucLead,
    over_titles: AucLead | None,
) -> str:
    found = f"{_VERBS[chance.finding]} chance"
    if over_titles:
        mixed = (chance.finding == "better") != (over_titles.finding == "better")
        found += f"{', but' if mixed else ' and'} {_VERBS[over_titles.finding]} the title baseline"
    said = (
        f"On {_channels(results)}, {predictor_name(results.run.variant)} {found}: it tells hits "
        f"from flops {own.auc:.0%} of the time (95% interval {interval(own.auc_interval, '.0%')})"
    )
    if not over_titles:
        return f"{said} on {count(own.cases, 'video')}, where chance has 50%."
    low, high = (f"{100 * bound:+z.0f}" for bound in over_titles.interval)
    return (
        f"{said}, and the baseline {titles.auc:.0%} on the same {count(own.cases, 'video')}, "
        f"a difference of {100 * over_titles.delta:+z.0f} points (95% interval {low} to {high})."
    )


def _channels(results: Results) -> str:
    names = [*dict.fromkeys(case.category for case in results.cases.values() if case.category)]
    named = [trim(one_line(name), 100) for name in names[:_MOST_NAMED] or [results.suite.name]]
    if others := len(names[_MOST_NAMED:]):
        named.append(count(others, "other channel"))
    return " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))


def _limits(own: Figures, chance: AucLead, over_titles: AucLead | None) -> list[str]:
    """A lead that was not shown may only be too small for so few cases."""
    lead, rival = (over_titles, "the title baseline") if over_titles else (chance, "chance")
    if lead.finding != "unclear":
        return []
    return [f"{detects(own.cases, lead.detectable, rival)} A smaller one may go unseen."]


def detects(cases: int, lead: float, rival: str) -> str:
    if lead > 1 - forecasts.CHANCE:
        return f"{count(cases, 'case')} can detect only the very largest lead over {rival}."
    return (
        f"{cases:,} cases can detect a lead over {rival} of about {100 * lead:.0f} points in 100."
    )


def _figures(own: Figures, by_title: Figures) -> Table:
    def row(name: str, show: Callable[[Figures], str], meaning: str) -> list[str]:
        return [name, show(own), show(by_title), meaning]

    rows = [
        row("AUC", lambda f: number(f.auc), "How often a hit is rated above a flop; 0.5 is chance"),
        row("AUC's 95% interval", lambda f: interval(f.auc_interval, ".2f"), "Where it truly lies"),
        row("Tier accuracy", lambda f: percent(f.accuracy), "Predictions on the right side of 50"),
        row("Spearman", lambda f: number(f.spearman), "1 is the real order; 0 is no relation"),
    ]
    return Table("Hits against flops", ["Figure", "This run", "Title baseline", "Meaning"], rows)


def _calibration(groups: list[CalibrationBin]) -> Table:
    rows = [[f"{g.predicted:.0f}", f"{g.real:.0f}", f"{g.cases:,}"] for g in groups]
    return Table("Calibration", ["Mean predicted percentile", "Mean real one", "Videos"], rows)


def _misses(misses: list[Forecast]) -> Table:
    rows = [
        [
            m.title,
            f"{m.predicted_percentile:.0f}",
            f"{m.real_percentile:.0f}",
            masked(" ".join(m.reasons)),
        ]
        for m in misses
    ]
    return Table("Worst misses", ["Video", "Predicted", "Real", "Reasons given"], rows)
