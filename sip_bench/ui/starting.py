"""Choosing variants and a judge, seeing the estimate, and starting."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from sip_bench.api import experiments, suites
from sip_bench.api.runs import (
    MOST_CONCURRENCY,
    MOST_REPEATS,
    RunOptions,
)
from sip_bench.api.workspace import Workspace
from sip_bench.core.records import Run, Suite
from sip_bench.core.records.runs import judged_by
from sip_bench.experiments.planning import ExperimentPlan, plan, plan_judging_again
from sip_bench.ui import once, url
from sip_bench.ui.metric_form import choose_judging
from sip_bench.ui.notices import problems_shown, warning
from sip_bench.ui.typed import kept
from sip_bench.ui.variant_form import choose_variant

MOST_VARIANTS = 6
Revision = Callable[[list[RunOptions]], list[RunOptions]]


def choose_variants(ws: Workspace, suite: Suite) -> list[RunOptions]:
    forms, judging = st.container(), st.expander("The judge and guards", not suite.baseline_id)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.number_input(
            "Variants to run at once", 1, MOST_VARIANTS, width=180, **kept("variants")
        )
        shared = _limits() | _try_out(ws, suite)
    shared |= _switches()
    with judging:
        shared |= choose_judging(ws, suite, "start")
    with forms:
        variants = [choose_variant(ws, suite, number) for number in range(wanted)]
    return [RunOptions(**variant, **shared) for variant in variants]


def offer_start(
    ws: Workspace,
    suite: Suite,
    variants: list[RunOptions],
    label: str = "Run",
    before_start: Revision | None = None,
) -> None:
    def plan_all(chosen: list[RunOptions]) -> ExperimentPlan:
        return plan(ws, suite, chosen, named_code_only=True)

    def start() -> url.View:
        return _start(ws, plan_all(before_start(variants)) if before_start else plans)

    with problems_shown():
        show_estimates(plans := plan_all(variants))
        once.button(label, start, type="primary", icon=":material/play_arrow:")


def offer_rejudging(ws: Workspace, run: Run, like: Run | None = None) -> None:
    """With the judge of `like`, or one that the person chooses."""
    options = RunOptions(baseline=like and like.id)
    if like is None:
        st.caption("This makes a new run from the same answers, and pays for the judge alone.")
        options = RunOptions(**choose_judging(ws, suites.of_run(ws, run), "rejudge"))
    with problems_shown():
        metrics = like.metrics if like else None
        planned = plan_judging_again(ws, run, options, metrics=metrics, named_code_only=True)
        show_estimates(planned)
        start = partial(_start, ws, planned)
        once.button("Judge again", start, type="primary", icon=":material/play_arrow:")


def show_estimates(planned: ExperimentPlan) -> None:
    lines = (f"{judged_by(p.run.label, p.run.judge)}. {p.estimate}" for p in planned.runs)
    st.text("\n".join(lines))
    for message in planned.warnings:
        warning(message)


def _start(ws: Workspace, planned: ExperimentPlan) -> url.View:
    first, *others = experiments.runs_of(ws, experiments.start(ws, planned))
    return url.view("runs", suite=first.suite_id) if others else url.view("runs", run=first.id)


def _limits() -> dict[str, Any]:
    return {
        "repeats": st.number_input(
            "Repeats of each case", 1, MOST_REPEATS, width=180, **kept("repeats")
        ),
        "max_cost": st.number_input(
            "Cap on cost per run (USD)",
            0.0,
            value=None,
            placeholder="None",
            format="%g",
            width=200,
            **kept("cap"),
        ),
        "concurrency": st.number_input(
            "Most calls at once",
            1,
            MOST_CONCURRENCY,
            None,
            placeholder="Automatic",
            width=180,
            **kept("concurrency"),
        ),
    }


def _try_out(ws: Workspace, suite: Suite) -> dict[str, Any]:
    about = "A try-out runs part of the suite. It never becomes the baseline."
    look: dict[str, Any] = {"placeholder": "All", "help": about, "width": 180}
    sample = st.number_input("Cases to try", 1, value=None, **look, **kept(f"sample of {suite.id}"))
    chosen: dict[str, Any] = {"sample": sample}
    if categories := suites.categories(ws, suite):
        label, key = f"Only this {ws.domain(suite).category}", f"category of {suite.id}"
        chosen["category"] = st.selectbox(label, categories, None, **look, **kept(key))
    return chosen


def _switches() -> dict[str, Any]:
    labels = {
        "reuse": "Reuse identical calls of earlier runs, at no cost",
        "stop_early": "Stop early once the verdict is clear",
    }
    with st.container(horizontal=True, gap="medium"):
        return {name: st.checkbox(text, **kept(name)) for name, text in labels.items()}
