"""Starting one of the project file's experiments."""

import threading

import streamlit as st

from sip_bench.api import evals, experiment_file
from sip_bench.core.project import FILE
from sip_bench.core.records import Safeguards
from sip_bench.core.stopping import unwatched
from sip_bench.experiments.planning import ExperimentPlan
from sip_bench.llm.providers import default_model
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, url
from sip_bench.ui.plans import offer_start
from sip_bench.ui.safeguards import show_in_force
from sip_bench.youtube.suites.builder import estimate_setup


def choose_written(ws: Workspace) -> str | None:
    """The name of one of the project file's experiments, or None for the form."""
    if not (names := list(ws.settings.project.experiments)):
        return None
    label, unset = f"An experiment of {FILE}", "None: use the form below"
    chosen: str | None = url.select(label, "written", names, placeholder=unset, width=380)
    return chosen


def show_written(ws: Workspace, name: str) -> None:
    """What is started is the very plan that is shown, even if the files have changed since."""
    key = f"plan of {name}"
    if url.just_arrived() or st.button("Read the files again", icon=":material/refresh:"):
        st.session_state.pop(key, None)
    if key not in st.session_state:
        if (entry := experiment_file.find(ws.settings.project, name).entry).channels:
            cases = 2 * entry.cases_per_tier * len(entry.channels)
            price = estimate_setup(ws.settings, default_model(ws.settings), cases)
            st.text(f"If its suite is not built yet: {price}")
            if not st.button("Build its suite, and show the price", type="primary"):
                return
        with (
            st.spinner("Reading its cases and prompts…"),
            evals.planned(ws, name, unwatched, threading.Event()) as (_, found),
        ):
            st.session_state[key] = found
    planned: ExperimentPlan = st.session_state[key]
    _show_variants(planned)
    run = planned.runs[-1].run
    show_in_force(Safeguards(metrics=run.metrics, allowances=run.allowances), run.rule.allow)
    with st.container(border=True):
        offer_start(ws, planned, "Run the experiment")


def _show_variants(planned: ExperimentPlan) -> None:
    first, row = planned.runs[0].run, st.grid(min(len(planned.runs), 4), min_column_width=320)
    for run in (each.run for each in planned.runs):
        with row.container(border=True, height="stretch"):
            role = markup.badge("baseline") if run is first else None
            markup.show(markup.tag("span.title", run.label, " ", role))
            for name, prompt in run.variant.prompts.items():
                before = first.variant.prompts.get(name, prompt)
                markup.show(markup.tag("div.diff.boxed", markup.marked(before.text, prompt.text)))
