"""Each model's speed, tokens and cost, as a table and a chart."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from sip_bench.api.side_by_side import ModelAnswer, SideBySide
from sip_bench.reports.cells import DASH
from sip_bench.reports.figures import CANDIDATE, figure, label
from sip_bench.ui.document import show_chart

_SHAPES = [
    f"{shape}{fill}"
    for fill in ("", "-open")
    for shape in ("circle", "square", "diamond", "triangle-up", "star", "x", "hourglass", "cross")
]
_NUMBERS = {
    "Latency": "%.1f s",
    "First token": "%.1f s",
    "Cost of 1,000": "$%.2f",
    "Prompt": "%d",
    "Completion": "%d",
    "Reasoning": "%d",
}


def show_measures(found: SideBySide) -> None:
    st.subheader("Speed and cost", anchor=False)
    table = pd.DataFrame(map(_row, found.answers), columns=["Model", "Status", *_NUMBERS])
    st.dataframe(
        table.astype(dict.fromkeys(_NUMBERS, float)),
        column_config={
            name: st.column_config.NumberColumn(format=spec) for name, spec in _NUMBERS.items()
        },
        hide_index=True,
        height="content",
        placeholder=DASH,
        alt="Each model's status, latency, cost and tokens",
    )
    st.caption(
        "Latency is the wait for the whole answer; first token, for its first word. Prompt, "
        "completion and reasoning count tokens (parts of words) read, written, and spent on "
        "thinking. A dash is unknown, not zero. One message gives only a rough idea of speed. "
        "Click a heading to sort."
    )
    priced = [answer for answer in found.good_answers if answer.cost_usd is not None]
    if len(priced) > 1:
        show_chart(_latency_against_cost(priced))
        if len(priced) < len(found.good_answers):
            st.caption("Models of unknown cost are left out of the chart.")
    elif len(found.good_answers) > 1:
        st.caption("The chart of latency against cost needs two answers whose cost is known.")


def _row(answer: ModelAnswer) -> list[object]:
    waits = (answer.latency_ms, answer.first_token_ms)
    return [
        *(answer.model, answer.status.upper()),
        *(None if wait is None else wait / 1000 for wait in waits),
        answer.cost_usd and 1000 * answer.cost_usd,
        *(answer.prompt_tokens, answer.completion_tokens, answer.reasoning_tokens),
    ]


def _latency_against_cost(answers: list[ModelAnswer]) -> go.Figure:
    chart = figure(
        "Latency against cost: lower left is better",
        "Cost of 1,000 such answers (US dollars)",
        "Latency (seconds)",
    )
    # Labels beside the points would collide, so each model has a shape of its own.
    for answer, shape in zip(answers, cycle(_SHAPES)):
        chart.add_scatter(
            x=[1000 * (answer.cost_usd or 0)],
            y=[(answer.latency_ms or 0) / 1000],
            name=label(answer.model),
            mode="markers",
            marker={"size": 13, "symbol": shape, "color": CANDIDATE},
            cliponaxis=False,
            hovertemplate="%{fullData.name}<br>%{y:.2f} s, %{x:.3f} dollars<extra></extra>",
        )
    chart.update_xaxes(rangemode="tozero")
    chart.update_yaxes(rangemode="tozero")
    chart.update_layout(
        legend={"y": 0, "yref": "container"}, margin_t=50, height=340 + 20 * len(answers)
    )
    return chart
