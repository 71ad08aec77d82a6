"""Drawing charts."""

import plotly.graph_objects as go
import streamlit as st


def show(chart: go.Figure, key: str | None = None) -> None:
    title = chart.layout.title.text
    st.plotly_chart(chart, key=key or title, alt=title, config={"displayModeBar": False})
