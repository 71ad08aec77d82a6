"""Choosing a model and a cap, and seeing the price."""

import streamlit as st

from sip_bench.api import improve
from sip_bench.api.workspace import Workspace
from sip_bench.ui import typed
from sip_bench.ui.model_inputs import model_help


def choose_model(ws: Workspace, label: str, usual: str | None, key: str) -> str | None:
    hint = usual or "Name one"
    name = st.text_input(
        label,
        placeholder=hint,
        help=model_help(ws.settings),
        width=260,
        **typed.kept(f"model to {key}"),
    )
    return name.strip() or usual


def choose_cap(key: str, usual: float | None = None) -> float | None:
    cap: float | None = st.number_input(
        "Cap on cost (USD)",
        0.0,
        value=None,
        format="%g",
        placeholder=f"{usual:g}" if usual else "None",
        width=170,
        **typed.kept(f"cap to {key}"),
    )
    return usual if cap is None else cap


def show_price(estimate: improve.Estimate, cap: float | None) -> None:
    estimate.check_cap(cap)
    st.text(str(estimate))
