"""Starting one of the project file's experiments."""

import threading

import streamlit as st

from sip_bench.api import evals, experiments
from sip_bench.core.project import FILE
from sip_bench.core.records import Safeguards
from sip_bench.experiments.planning import ExperimentPlan
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import diffs, markup, once, url
from sip_bench.ui.plans import show_plan
from sip_bench.ui.safeguards import show_in_force


def choose_written(ws: Workspace) -> str | None:
    """The name of one of the project file's experiments, or None for the form."""
    if not (names := list(ws.settings.project.experiments)):
        return None
    chosen: str | None = st.selectbox(
        f"An experiment of {FILE}",
        names,
        None,
        placeholder="None: use the form below",
        width=380,
        **url.bound("written", None, names),
    )
    return chosen


def show_written(ws: Workspace, name: str) -> None:
    """What is started is the very plan that is shown, even if the files have changed since."""
    key = f"plan of {name}"
    if url.just_arrived() or st.button("Read the files again", icon=":material/refresh:"):
        st.session_state.pop(key, None)
    if key not in st.session_state:
        if ws.settings.project.experiments[name].get("channels"):
            st.caption(
                "A suite that is not built yet takes up to two short paid calls for each video."
            )
            if not st.button("Build its suite, and show the price", type="primary"):
                return
        with (
            st.spinner("Reading its cases and prompts…"),
            evals.planned(ws, name, lambda *_: None, threading.Event()) as (_, found),
        ):
            st.session_state[key] = found
    planned: ExperimentPlan = st.session_state[key]
    _show_variants(planned)
    run = planned.runs[-1].run
    show_in_force(Safeguards(metrics=run.metrics, allowances=run.allowances), run.rule.allow)
    with st.container(border=True):
        show_plan(planned)
        once.button(
            "Run the experiment",
            lambda: url.view("experiment", id=experiments.start(ws, planned).id),
            type="primary",
            icon=":material/play_arrow:",
        )


def _show_variants(planned: ExperimentPlan) -> None:
    first, row = planned.runs[0].run, st.grid(min(len(planned.runs), 4), min_column_width=320)
    for run in (each.run for each in planned.runs):
        with row.container(border=True, height="stretch"):
            role = markup.badge("baseline", "plain") if run is first else None
            markup.show(markup.tag("span.title", run.label, " ", role))
            for name, prompt in run.variant.prompts.items():
                before = first.variant.prompts.get(name, prompt)
                markup.show(markup.tag("div.diff.boxed", diffs.marked(before.text, prompt.text)))
