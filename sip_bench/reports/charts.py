"""Charts of one run, and of a candidate against its baseline, for pages and the HTML report."""

from collections.abc import Iterable, Mapping

import numpy as np
import plotly.graph_objects as go

from sip_bench.core.records import Scale
from sip_bench.reports import tables
from sip_bench.reports.figures import BAD, BASELINE, CANDIDATE, GOOD, figure, label
from sip_bench.reports.report import Report
from sip_bench.stats.summary import mean
from sip_bench.suites.domain import Domain
from sip_bench.verdicts.comparison import MOST_SLICES, Comparison

_STEPS = 10
_MOST_BARS = 200


def score_axis(scale: Scale) -> str:
    return f"Score ({scale[0]:g} to {scale[1]:g})"


def run_charts(report: Report) -> list[go.Figure]:
    results = report.results
    charts = [distribution(results.scale, results.scores.values())]
    if results.dimensions:
        means = {
            name.replace("_", " "): mean(
                [s for s in results.dimension(name).values() if s is not None]
            )
            for name in results.dimensions
        }
        charts.append(_means("Score by dimension", means, results.scale))
    charts += report.domain.charts(results)
    if 1 < len(groups := tables.category_means(results)) <= MOST_SLICES:
        by_name = {name: score for name, (_, score) in groups.items()}
        charts.append(_means(f"Score by {report.domain.category}", by_name, results.scale))
    return charts


def distribution(
    scale: Scale, scores: Iterable[float | None], baseline: Iterable[float] | None = None
) -> go.Figure:
    """The cases are counted here, so that a browser gets ten bars however many there are."""
    chart = figure("Score distribution", score_axis(scale), "Cases")
    low, high = scale
    centres = np.linspace(low, high, _STEPS if scale == (1, 10) else _STEPS + 1)
    half = (centres[1] - centres[0]) / 2
    sides = [("Baseline", baseline, BASELINE, "/"), ("Candidate", scores, CANDIDATE, "")]
    for name, side, colour, hatching in sides:
        if side is not None:
            known = [score for score in side if score is not None]
            heights, _ = np.histogram(known, [*(centres - half), high + half])
            marker = {"color": colour, "pattern_shape": hatching}
            chart.add_bar(x=centres.round(6), y=heights, name=name, marker=marker)
    return chart.update_xaxes(tickvals=centres.round(6))


def comparison_charts(shown: Comparison, domain: Domain) -> list[go.Figure]:
    before, after = zip(*shown.pairs.values(), strict=True)
    return [distribution(shown.candidate.scale, after, before), _deltas(shown, domain)]


def _deltas(comparison: Comparison, domain: Domain) -> go.Figure:
    """A large suite is shown by cases at even steps from the worst to the best."""
    ordered = comparison.worst_first
    ranks = np.linspace(0, len(ordered) - 1, min(len(ordered), _MOST_BARS)).round().astype(int)
    sampled = f" ({len(ranks)} of {len(ordered):,} shown)" if len(ranks) < len(ordered) else ""
    chart = figure("Change in each case", f"Cases, from worst to best{sampled}", "Change (points)")
    title = domain.case_title
    cases = [ordered[rank] for rank in ranks]
    changes = [comparison.pairs[case][1] - comparison.pairs[case][0] for case in cases]
    chart.add_bar(
        y=changes,
        marker_color=[BAD if change < 0 else GOOD for change in changes],
        hovertext=[label(title(comparison.candidate.cases[case])) for case in cases],
        hovertemplate="%{hovertext}: %{y:+.2f}<extra></extra>",
    )
    return chart.update_xaxes(showticklabels=False)


def _means(title: str, means: Mapping[str, float | None], scale: Scale) -> go.Figure:
    chart = figure(title, f"Mean {score_axis(scale).lower()}", "")
    rows = list(range(len(means)))
    chart.add_bar(
        x=list(means.values()),
        y=rows,
        orientation="h",
        marker_color=CANDIDATE,
        texttemplate="%{x:.2f}",
        hoverinfo="skip",
    )
    chart.update_yaxes(tickvals=rows, ticktext=list(map(label, means)), autorange="reversed")
    return chart.update_xaxes(range=scale).update_layout(height=max(360, 120 + 24 * len(rows)))
