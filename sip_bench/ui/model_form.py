"""Ticking several models, and running them all."""

import streamlit as st

from sip_bench.api import experiments, models, runs
from sip_bench.api.runs import RunOptions
from sip_bench.api.workspace import Workspace
from sip_bench.core.money import dollars
from sip_bench.core.records import Suite
from sip_bench.experiments.planning import MOST_MODELS, ExperimentPlan, plan_pick
from sip_bench.ui import once, typed, url
from sip_bench.ui.metric_form import choose_judging
from sip_bench.ui.notices import problems_shown
from sip_bench.ui.starting import show_estimates
from sip_bench.ui.variant_form import model_help


def pick_a_model(ws: Workspace, suite: Suite) -> None:
    st.caption(
        f"Run up to {MOST_MODELS} models on this suite, with the same prompt, "
        "and learn which is the cheapest that is no worse than the best."
    )
    known = models.suggested(ws)
    ticked = st.multiselect(
        "Models",
        known,
        placeholder="Tick them, or type a name and press Enter",
        help=model_help(ws.settings),
        max_selections=MOST_MODELS,
        accept_new_options=True,
        select_all=False,
        wrap=True,
        **typed.kept("models to pick from"),
    )
    with st.expander("The judge, guards and a cap on cost", expanded=not suite.baseline_id):
        judging = choose_judging(ws, suite, "models")
        cap = st.number_input(
            "Cap on cost, for all (USD)",
            0.0,
            value=None,
            placeholder="None",
            format="%g",
            width=200,
            **typed.kept("cap for models"),
        )
    options = _like_the_baseline(ws, suite) | judging | {"max_cost": cap}

    def plan() -> ExperimentPlan:
        return plan_pick(ws, suite, RunOptions(**options), ticked, named_code_only=True)

    def start() -> url.View:
        first, *others = (run.id for run in experiments.runs_of(ws, experiments.start(ws, plan())))
        return url.view("compare", baseline=first, candidate=others, view="cost")

    with problems_shown():
        if len(ticked) > 1:
            show_estimates(plans := plan())
            total = plans.estimate.cost_usd
            st.text(
                "The whole cost is unknown."
                if total is None
                else f"In all: about {dollars(total)}."
            )
        once.button("Run them all", start, type="primary", icon=":material/play_arrow:")


def _like_the_baseline(ws: Workspace, suite: Suite) -> dict[str, object]:
    baseline = runs.find(ws, suite.baseline_id) if suite.baseline_id else None
    if baseline is None or baseline.variant.model is None:
        return {}
    return dict(RunOptions.like(baseline)) | {"model": None, "concurrency": None}
