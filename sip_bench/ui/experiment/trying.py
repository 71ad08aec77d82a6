"""Trying the form's variants on one case, before the whole suite is paid for."""

import streamlit as st

from sip_bench.api import experiments, suites
from sip_bench.api import grid as grids
from sip_bench.core.money import dollars
from sip_bench.core.text import fingerprint, one_line, trim
from sip_bench.experiments.planning import ExperimentPlan
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, once, url
from sip_bench.ui.cases import show_case
from sip_bench.ui.experiment.progress import watch
from sip_bench.ui.experiment.request import ExperimentRequest
from sip_bench.ui.notices import problem

_MOST_OFFERED = 200
_ONE_CASE = {"sample": None, "category": None, "repeats": 1, "stop_early": False}


def offer_try(ws: Workspace, request: ExperimentRequest, planned: ExperimentPlan) -> None:
    suite, here = request.suite, url.here()
    title = ws.domain(suite).case_title
    cases, _ = suites.search(ws, suite, "", skip=0, most=_MOST_OFFERED)
    titles = {case.id: trim(one_line(title(case)), 140) for case in cases}
    asked = fingerprint(repr(request.variants), request.shared.get("judge"))[:8]

    def start() -> url.View:
        one = request.plan(ws, **_ONE_CASE, case_id=case_id).with_(
            picks=False, title="A try of one case"
        )
        tried = experiments.start(ws, one)
        return url.View(here.page, {**here.params, "tried": tried.id, "of": asked})

    last, whole = planned.runs[-1], planned.estimate.cost_usd
    price = (
        "an unknown cost"
        if whole is None
        else dollars(whole / len(last.case_ids) / last.run.repeats)
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        case_id = st.selectbox("A case to try them on", titles, 0, titles.__getitem__, width=520)
        label = f"Try this case ({price})".replace("$", r"\$")
        once.button(label, start, key="try", icon=":material/science:")
    if tried := url.read("tried"):
        if url.read("of") != asked:
            st.caption("The form has changed since this try.")
        _show_try(ws, request, tried)


def _show_try(ws: Workspace, request: ExperimentRequest, experiment_id: str) -> None:
    experiment = experiments.find(ws, experiment_id)
    if (job := experiments.job_of(ws, experiment)).status.active:
        watch(ws, experiment)
        return
    if job.cause:
        problem(job.cause)
    own, stored = experiments.runs_of(ws, experiment), request.variants.stored
    columns = [stored, *own] if stored and own[0].baseline_id == stored.id else own
    grid = loading.grid(ws, columns)
    for row in grids.rows(ws, columns, list(grid.columns[-1].scores)[:1]):
        show_case(ws, grid.columns, [run.label for run in columns], row)
