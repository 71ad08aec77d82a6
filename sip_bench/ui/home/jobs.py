"""The list of all jobs: running, finished and failed."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from sip_bench.api import jobs, youtube
from sip_bench.core.document import Tone
from sip_bench.core.money import dollars
from sip_bench.core.records import Status
from sip_bench.core.records.jobs import Job
from sip_bench.core.text import one_line, trim
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, names, once, paging, url
from sip_bench.ui.home.places import KINDS, place_of
from sip_bench.ui.markup import badge, tag
from sip_bench.ui.notices import problems_shown

_STATES: dict[Status, tuple[str, Tone]] = {
    Status.QUEUED: ("waiting", "info"),
    Status.RUNNING: ("running", "info"),
    Status.COMPLETE: ("finished", "good"),
    Status.STOPPED: ("failed", "bad"),
    Status.CANCELLED: ("stopped", "plain"),
}
_FILTERS = {
    "all": set(Status),
    "running": {Status.QUEUED, Status.RUNNING},
    "finished": {Status.COMPLETE},
    "failed": {Status.STOPPED, Status.CANCELLED},
}
_HEADER = ["Job", "State", "Suite", "Cost", "Started"]


def show_jobs(ws: Workspace, every: list[Job]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Jobs", anchor=False)
        titles = {name: name.capitalize() for name in _FILTERS}
        chosen = url.pick("Which jobs", "jobs", titles, "all", resets=["page"])
    wanted = [job for job in every if job.status in _FILTERS[chosen]]
    if active := [job.id for job in every if job.status.active]:
        _follow(ws, paging.shown(wanted), active)
    else:
        _show_table(ws, paging.shown(wanted))
    paging.offer_pages(len(wanted))


@st.fragment(run_every=2)
def _follow(ws: Workspace, shown: Sequence[Job], active: list[str]) -> None:
    with problems_shown():
        now = {job_id: jobs.find(ws, job_id) for job_id in active}
        if not all(job.status.active for job in now.values()):
            st.rerun()
        for job in now.values():
            with st.container(horizontal=True, vertical_alignment="center"):
                stop = partial(jobs.stop, ws, job.id)
                once.button("Stop", stop, key=f"stop {job.id}", icon=":material/stop:")
                st.text(one_line(job.title))
        _show_table(ws, [now.get(job.id, job) for job in shown])


def _show_table(ws: Workspace, shown: Sequence[Job]) -> None:
    if not shown:
        st.caption("There are none of these.")
        return
    suites, tests = names.of_suites(ws), youtube.quick_tests(ws)
    rows = [
        [
            _title(job, place_of(ws, job, tests)),
            _state(ws, job),
            suites.get(job.suite_id or ""),
            dollars(job.cost_usd),
            markup.when(job.created_at),
        ]
        for job in shown
    ]
    markup.show(markup.table("Jobs", _HEADER, rows))


def _title(job: Job, place: url.View | None) -> str:
    title = trim(one_line(job.title), 120)
    name = markup.link(title, place) if place else tag("span.title", title)
    return tag("div", name, tag("div.reason", KINDS[job.kind]))


def _state(ws: Workspace, job: Job) -> str:
    detail = job.cause and trim(names.reworded(ws, job.cause), 300)
    if job.status.active and job.progress:
        stage, (done, total) = [*job.progress.items()][-1]
        detail = f"{stage}: {done:,} of {total:,}" if total else stage
    return tag("div", badge(*_STATES[job.status]), detail and tag("div.reason", detail))
