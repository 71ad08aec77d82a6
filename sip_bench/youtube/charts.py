"""Charts of a run on a channel."""

import plotly.graph_objects as go

from sip_bench.reports.figures import BAD, BASELINE, CANDIDATE, GOOD, figure, label
from sip_bench.verdicts.results import Results
from sip_bench.youtube import forecasts


def calibration(results: Results) -> go.Figure:
    chart = _square("Calibration", "Mean predicted percentile", "Mean real percentile")
    groups = forecasts.calibration(forecasts.of_run(results))
    return chart.add_scatter(
        x=[group.predicted for group in groups],
        y=[group.real for group in groups],
        customdata=[group.cases for group in groups],
        hovertemplate="%{customdata} videos: predicted %{x:.0f}, real %{y:.0f}<extra></extra>",
        mode="lines+markers",
        name="Videos with like predictions",
        line_color=CANDIDATE,
        marker_size=11,
    )


def predicted_against_real(results: Results) -> go.Figure:
    chart = _square("Predicted against real", "Real percentile", "Predicted percentile")
    hits, flops = forecasts.hits_and_flops(forecasts.of_run(results))
    for tier, name, colour, symbol in ((flops, "Flops", BAD, "x"), (hits, "Hits", GOOD, "circle")):
        predicted, real = forecasts.percentiles(tier)
        chart.add_scatter(
            x=real,
            y=predicted,
            hovertext=[label(each.title) for each in tier],
            hovertemplate="%{hovertext}<br>real %{x:.0f}, predicted %{y:.0f}<extra></extra>",
            mode="markers",
            name=name,
            marker={"color": colour, "symbol": symbol, "size": 9, "opacity": 0.8},
        )
    return chart


def _square(title: str, x: str, y: str) -> go.Figure:
    chart, line = figure(title, x, y), {"color": BASELINE, "dash": "dot"}
    chart.add_scatter(x=[0, 100], y=[0, 100], mode="lines", name="Perfect", line=line)
    return chart.update_xaxes(range=[-3, 103]).update_yaxes(range=[-3, 103])
