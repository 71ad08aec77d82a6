"""The chart of a suite's runs over time."""

from itertools import pairwise

import plotly.graph_objects as go

from sip_bench.api import runs
from sip_bench.api.figures import BASELINE, CANDIDATE, figure, label
from sip_bench.api.runs import Entry
from sip_bench.core.text import trim
from sip_bench.reports.charts import score_axis

_MOST_NAMED = 10
_NAME_BYTES = 24


def trend(entries: list[Entry]) -> go.Figure | None:
    scored = [entry for entry in entries if entry.mean is not None]
    alike = runs.trend(entries)
    if len(alike) < 2:
        return None
    scale = alike[0].run.judge.scale
    title = "Mean score by run" + " (those with the latest judge)" * (len(alike) < len(scored))
    chart = figure(title, "Runs, oldest first", score_axis(scale))
    chart.add_scatter(
        x=list(range(1, len(alike) + 1)),
        y=[entry.mean for entry in alike],
        mode="lines+markers+text",
        text=["baseline" * entry.is_baseline for entry in alike],
        textposition="top center",
        hovertext=[label(f"{e.run.label}, version {e.run.suite_version}") for e in alike],
        hovertemplate="%{hovertext}: %{y:.2f}<extra></extra>",
        line_color=CANDIDATE,
        marker={"size": 11, "symbol": ["diamond" if e.is_baseline else "circle" for e in alike]},
        cliponaxis=False,
    )
    for place, (earlier, later) in enumerate(pairwise(entry.run for entry in alike), 1):
        if earlier.suite_version != later.suite_version:
            edit = f"version {later.suite_version}"
            chart.add_vline(
                place + 0.5, line={"color": BASELINE, "dash": "dot"}, annotation_text=edit
            )
    if len(alike) <= _MOST_NAMED:
        names = [label(trim(entry.run.label, _NAME_BYTES)) for entry in alike]
        chart.update_xaxes(tickvals=list(range(1, len(alike) + 1)), ticktext=names)
    return chart.update_yaxes(range=scale)
