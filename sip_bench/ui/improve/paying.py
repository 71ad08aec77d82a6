"""Choosing a model and a cap, and seeing the price."""

import streamlit as st

from sip_bench.core.records import Run
from sip_bench.improve.asking import cost_is_told, usual_model
from sip_bench.improve.search.limits import Limits
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import typed
from sip_bench.ui.model_inputs import model_help

_USUAL_CAP = 2.0
_USUAL_CALLS = 500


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
        placeholder=f"{usual:g}" if usual else "Automatic",
        width=170,
        **typed.kept(f"cap to {key}"),
    )
    return usual if cap is None else cap


def choose_search(
    ws: Workspace, run: Run, tested: str | None, key: str
) -> tuple[Limits, str | None]:
    """Ask for a search's writer and its limit: on cost, or on calls where a price is unknown."""
    with st.container(horizontal=True):
        writer = choose_model(ws, "Model to rewrite it", usual_model(ws, run), key)
        models = tested, writer, run.judge.model or tested
        priced = all(cost_is_told(ws, name or "") for name in models)
        usual = None if priced else _USUAL_CALLS
        kept, hint = typed.kept(f"calls to {key}"), str(usual or "Any")
        cap = choose_cap(key, _USUAL_CAP if priced else None)
        calls = st.number_input("Most calls", 1, value=None, placeholder=hint, width=150, **kept)
    return Limits(max_cost=cap, max_calls=calls or usual), writer


def show_price(estimate: Estimate, cap: float | None) -> None:
    estimate.check_cap(cap)
    st.text(str(estimate))
