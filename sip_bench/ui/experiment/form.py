"""New experiment: the cases, the variants, the judge, and the price above one button."""

import streamlit as st

from sip_bench.api import experiments, suites
from sip_bench.core.text import fingerprint
from sip_bench.experiments.planning import ExperimentPlan
from sip_bench.llm.providers import default_model
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import names, once, typed, url
from sip_bench.ui.experiment.cases import choose_cases
from sip_bench.ui.experiment.download import offer_download
from sip_bench.ui.experiment.request import ExperimentRequest
from sip_bench.ui.experiment.rules import choose_judging, choose_running
from sip_bench.ui.experiment.trying import offer_try
from sip_bench.ui.experiment.variants import FORM, choose_variants
from sip_bench.ui.improve.paying import choose_cap
from sip_bench.ui.notices import note, problems_shown
from sip_bench.ui.plans import show_plan


def show_form(ws: Workspace) -> None:
    form = typed.edition(FORM)
    suite = None
    with st.container(), problems_shown():
        st.subheader("1. Cases", anchor=False)
        suite = choose_cases(ws, form)
    with st.container():
        st.subheader("2. Variants", anchor=False)
        if default_model(ws.settings) is None:
            url.link("Add a model's key under Settings", url.view("settings"), ":material/key:")
        variants = choose_variants(ws, ws.domain(suite) if suite else ws.domains["cases"], suite)
    trying = st.container()
    st.subheader("3. Judge and run", anchor=False)
    if suite is None:
        note("Drop a file of cases or choose a suite, and the judge and the price appear here.")
        return
    shared = choose_judging(ws, suite, form) | choose_running(ws, suite, form)
    with st.container(border=True), problems_shown():
        request = ExperimentRequest(suite, variants, shared | {"max_cost": choose_cap(form)})
        planned = _plan(ws, request)
        _offer_start(ws, request, planned)
        with trying:
            offer_try(ws, request, planned)


def _plan(ws: Workspace, request: ExperimentRequest) -> ExperimentPlan:
    """Planning reads every case, so it is done again only when something that it reads changes."""
    latest = [each.id for each in experiments.newest_first(ws, request.suite.id, limit=1)]
    key = fingerprint(repr(request), repr(suites.safeguards_of(ws, request.suite)), latest)
    if url.just_arrived() or st.session_state.get("planned for") != key:
        st.session_state["planned"], st.session_state["planned for"] = request.plan(ws), key
    planned: ExperimentPlan = st.session_state["planned"]
    return planned


def _offer_start(ws: Workspace, request: ExperimentRequest, planned: ExperimentPlan) -> None:
    clear, suite = typed.clearer(FORM), request.suite

    def start() -> url.View:
        started = experiments.start(ws, request.with_prompts_saved(ws).plan(ws))
        clear()
        return url.view("experiment", id=started.id)

    show_plan(planned)
    baseline = names.of_runs(ws).get(suite.baseline_id or "", "not run yet")
    now = f"The suite is at version {suite.version}, and its baseline is {baseline}."
    with st.container(horizontal=True, vertical_alignment="center"):
        once.button(
            "Run the baseline alone" if request.baseline_alone else "Run the experiment",
            start,
            key=f"run on {suite.id}",
            against=now,
            type="primary",
            icon=":material/play_arrow:",
        )
        offer_download(ws, request)
