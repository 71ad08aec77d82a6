"""The chart of a suite's scores by date."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import plotly.graph_objects as go
import streamlit as st

from sip_bench.reports.charts import score_axis
from sip_bench.reports.figures import BAD, BASELINE, CANDIDATE, figure, label
from sip_bench.runs.history import HistoryEntry
from sip_bench.runs.trends import Point, model_changes, trends
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import url
from sip_bench.ui.document import show_chart


def show_trend(ws: Workspace, entries: Sequence[HistoryEntry], titles: Mapping[str, str]) -> None:
    by_first_run = {line[0].run.id: line for line in trends(entries) if len(line) > 1}
    if not by_first_run:
        return
    chosen = next(iter(by_first_run))
    if len(by_first_run) > 1:
        judges = {run_id: line[0].run.judge.name for run_id, line in by_first_run.items()}
        chosen = url.select("Scores of the judge", "judge", judges, chosen, width=300)
    baselines = {e.run.baseline_id for e in entries} | {e.run.id for e in entries if e.is_baseline}
    chart = _chart(by_first_run[chosen], baselines, titles)
    changes = model_changes(ws, by_first_run[chosen])
    for point, _ in changes:
        _mark(chart, point, "model changed", BAD, "top")
    show_chart(chart)
    for point, change in changes:
        st.text(f"By {point.answered_at:%Y-%m-%d}, {change}.")


def _chart(
    points: Sequence[Point], baselines: set[str | None], titles: Mapping[str, str]
) -> go.Figure:
    judge = points[0].run.judge
    chart = figure(
        f"Mean score by date, judged by {label(judge.name)}", "", score_axis(judge.scale)
    )
    for name, colour, symbol, mode, are_baselines in (
        ("Baselines", BASELINE, "diamond", "lines+markers", True),
        ("Candidates", CANDIDATE, "circle", "markers", False),
    ):
        drawn = [point for point in points if (point.run.id in baselines) == are_baselines]
        chart.add_scatter(
            x=[point.answered_at for point in drawn],
            y=[point.mean for point in drawn],
            name=name,
            mode=mode,
            hovertext=[label(titles[point.run.id]) for point in drawn],
            hovertemplate="%{hovertext}: %{y:.2f}<extra></extra>",
            line={"color": colour, "shape": "hv"},
            marker={"size": 11, "symbol": symbol},
            cliponaxis=False,
        )
    for earlier, later in pairwise(points):
        if earlier.run.suite_version < later.run.suite_version:
            _mark(chart, later, f"cases, version {later.run.suite_version}", BASELINE, "bottom")
    return chart.update_yaxes(range=judge.scale)


def _mark(chart: go.Figure, point: Point, text: str, colour: str, end: str) -> None:
    chart.add_vline(point.answered_at, line={"color": colour, "dash": "dot", "width": 1.5})
    chart.add_annotation(
        text=label(text),
        x=point.answered_at,
        y=1 if end == "top" else 0,
        yref="paper",
        xanchor="right",
        yanchor=end,
        showarrow=False,
    )
