"""Charts of quality against cost and against speed."""

import math
from collections.abc import Callable, Sequence

import plotly.graph_objects as go

from sip_bench.reports.charts import score_axis
from sip_bench.reports.figures import BASELINE, CANDIDATE, GOOD, figure, label
from sip_bench.verdicts.choice import Choice, Contender

_LOGARITHMIC_FROM = 8
_MOST_NAMED, _LONGEST_NAME = 5, 16
_CORNERS = {
    "top right": (0.12, 0.06),
    "bottom right": (0.12, -0.06),
    "top left": (-0.12, 0.06),
    "bottom left": (-0.12, -0.06),
}
"""Where a label's middle lies from its point, in shares of the chart."""


def quality_charts(choice: Choice) -> list[go.Figure]:
    charts = [
        _against(
            choice,
            "cost",
            "US dollars per 1,000 cases",
            lambda c: c.cost_per_thousand,
            choice.frontier,
        ),
        _against(choice, "speed", "Median wait (s)", lambda c: c.median_ms and c.median_ms / 1000),
    ]
    return [chart for chart in charts if chart]


def _against(
    choice: Choice,
    what: str,
    axis: str,
    amount: Callable[[Contender], float | None],
    frontier: Sequence[Contender] = (),
) -> go.Figure | None:
    """Give None where there is nothing to weigh: the figure is unknown, or zero throughout."""
    known = [(each, x) for each in choice.contenders if (x := amount(each)) is not None]
    if not any(amounts := [x for _, x in known]):
        return None
    chart = figure(f"Score against {what}", axis, score_axis(known[0][0].results.scale))
    logarithmic = bool(min(amounts)) and max(amounts) > _LOGARITHMIC_FROM * min(amounts)
    across = [math.log(x) if logarithmic else x for x in amounts]
    line = [place for place, (each, _) in enumerate(known) if each in frontier]
    start = min(across) if logarithmic else 0
    labels = [label(each.results.run.label) for each, _ in known]
    # Many names, or long ones, would collide. The points then get numbers, and a legend.
    numbered = len(labels) > _MOST_NAMED or max(map(len, labels)) > _LONGEST_NAME
    places = _label_places(across, start, [each.mean or 0 for each, _ in known], line)
    for number, ((each, x), name, place) in enumerate(zip(known, labels, places, strict=True), 1):
        mean, chosen = each.mean or 0, each is choice.chosen
        low, high = each.interval or (mean, mean)
        colour = GOOD if chosen else BASELINE if each.blocked_by else CANDIDATE
        symbol = "star" if chosen else "x" if each.blocked_by else "circle"
        chart.add_scatter(
            x=[x],
            y=[mean],
            text=[str(number) if numbered else name],
            name=f"{number}. {name}" if numbered else name,
            mode="markers+text",
            textposition=place,
            marker={"color": colour, "size": 18 if chosen else 11, "symbol": symbol},
            error_y={"array": [high - mean], "arrayminus": [mean - low], "color": colour}
            | {"thickness": 1, "width": 0},
            hovertemplate="%{fullData.name}: %{y:.2f} at %{x:.3~g}<extra></extra>",
            showlegend=numbered,
            cliponaxis=False,
        )
    if len(frontier) > 1:
        chart.add_scatter(
            x=[amount(each) for each in frontier],
            y=[each.mean for each in frontier],
            mode="lines",
            name="Frontier: no cheaper model scores higher",
            line={"color": BASELINE, "dash": "dot"},
            hoverinfo="skip",
            zorder=-1,
        ).update_layout(showlegend=True)
    if numbered:
        legend = {"orientation": "v", "y": 0, "yref": "container"}
        chart.update_layout(legend=legend, margin_t=50, height=350 + 20 * len(labels))
    if logarithmic:
        return chart.update_xaxes(type="log", dtick="D2", tickformat="~g")
    return chart.update_xaxes(rangemode="tozero", exponentformat="none")


def _label_places(
    across: Sequence[float], start: float, up: Sequence[float], line: Sequence[int]
) -> list[str]:
    """Find for each point the corner at which its label is furthest from all that is drawn.

    The axis across begins at `start`. `line` has the places of the points that the frontier joins.
    It rises, through two corners.
    """

    def shares(values: Sequence[float], low: float) -> list[float]:
        return [(value - low) / (max(values) - low or 1) for value in values]

    points = list(zip(shares(across, start), shares(up, min(up)), strict=True))
    taken, places = points.copy(), []
    for place, (x, y) in enumerate(points):
        corners = {
            name: (x + dx, y + dy)
            for name, (dx, dy) in _CORNERS.items()
            if 0 < x + dx < 1 and not (place in line and dx * dy > 0)
        }
        others = [point for point in taken if point != (x, y)]
        room = {
            name: min((math.hypot(cx - ox, 2 * (cy - oy)) for ox, oy in others), default=0)
            for name, (cx, cy) in corners.items()
        }
        places.append(max(room, key=room.__getitem__))
        taken.append(corners[places[-1]])
    return places
