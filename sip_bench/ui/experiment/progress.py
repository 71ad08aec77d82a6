"""An experiment at work: every variant's progress, with one Stop and one Resume."""

from datetime import timedelta
from functools import partial

import streamlit as st

from sip_bench.api import experiments, jobs, runs
from sip_bench.core.money import dollars
from sip_bench.core.records import Experiment, Job, Run, Status, now
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import once, typed
from sip_bench.ui.notices import note, problems_shown
from sip_bench.ui.plans import cap_of

_LONGEST_CALL = timedelta(minutes=15)


@st.fragment(run_every=0.5)
def watch(ws: Workspace, experiment: Experiment) -> None:
    """No score is shown, because a look at a half-done run invites stopping on a lucky streak."""
    with problems_shown():
        if not (job := experiments.job_of(ws, experiment)).status.active:
            st.rerun()
        with st.container(border=True):
            for run_id in job.run_ids:
                _show_progress(ws, runs.find(ws, run_id))
            with st.container(horizontal=True, vertical_alignment="center"):
                stop = partial(experiments.cancel, ws, experiment)
                once.button("Stop", stop, key=f"stop {experiment.id}", icon=":material/stop:")
                likely = jobs.likely_cost(ws, job)
                of = f" of about {dollars(likely)}" if likely else ""
                st.text(f"Cost so far: {dollars(job.cost_usd)}{of}. It stops at {cap_of(job)}.")
                st.caption("This goes on if you close the tab.")


def watch_run(ws: Workspace, run: Run) -> None:
    if run.search_id:
        note("This run is part of a search for a prompt, which is still under way.")
    else:
        watch(ws, experiments.of_run(ws, run))


def offer_resuming(ws: Workspace, experiment: Experiment) -> None:
    job, cap = experiments.job_of(ws, experiment), None
    with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        if (offered := runs.cap_to_offer(ws, runs.find(ws, job.run_ids[-1]))) is not None:
            kept = typed.kept(f"cap of {job.id} {job.max_cost}")
            cap = st.number_input(
                "Cap on cost (USD)", 0.0, value=offered, format="%g", width=170, **kept
            )
        resume = partial(experiments.resume, ws, experiment, cap)
        once.button("Resume", resume, type="primary", icon=":material/resume:")


def follow_late_calls(ws: Workspace, job: Job) -> None:
    """Calls that were in flight at a stop still arrive, and add to the cost.

    Give the job as it was before the page read its figures, so that no call falls in between.
    """
    if job.status is not Status.COMPLETE and now() - (job.finished_at or now()) < _LONGEST_CALL:
        _follow(ws, job)


@st.fragment(run_every=1)
def _follow(ws: Workspace, shown: Job) -> None:
    with problems_shown():
        job = jobs.find(ws, shown.id)
        if job.status.active or (job.calls, job.bill) != (shown.calls, shown.bill):
            st.rerun()


def _show_progress(ws: Workspace, run: Run) -> None:
    counts = runs.counts(ws, run.id, active=True)
    state = "dropped, as it had clearly lost" if run.dropped else str(counts)
    with st.container(gap=None):
        st.text(f"{run.label}: {state}")
        st.progress(counts.ended / counts.total if counts.total else 0.0)
