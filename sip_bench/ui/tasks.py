"""Watching background work. Its id is in the page's URL, so a closed tab can come back to it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from sip_bench.api import background, jobs
from sip_bench.api.background import Task
from sip_bench.core.text import count
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import url
from sip_bench.ui.notices import problem, problems_shown


def starter(key: str, work: Callable[[Task], Any], **params: url.Value) -> Callable[[], url.View]:
    """The action of a button. The parameters are added to the URL with the task's."""
    here = url.here(**params)

    def start() -> url.View:
        return url.View(here.page, {**here.params, "task": background.start(key, work).id})

    return start


def outcome() -> Any:
    """The result of the page's task, once. While it is under way, the page ends with progress."""
    task = background.find(st.query_params.get("task", ""))
    if task and not task.done:
        _watch(task)
        st.stop()
    if task and task.error:
        problem(task.error)
        return None
    st.query_params.pop("task", None)
    return task.result if task else None


def progress_bar(stage: str, done: int, total: int) -> None:
    st.text(f"{stage}: {done:,} of {total:,}" if total else stage)
    st.progress(min(1.0, done / total) if total else 0.0)


def show_under_way(ws: Workspace) -> None:
    if jobs.count_under_way(ws):
        with st.sidebar:
            _link_to_jobs(ws)


@st.fragment(run_every=3)
def _link_to_jobs(ws: Workspace) -> None:
    """It gives no names, because the page may be a blind vote."""
    with problems_shown():
        if number := jobs.count_under_way(ws):
            label = f"{count(number, 'job')} under way"
            url.link(label, url.view("home", jobs="running"), ":material/hourglass_top:")


@st.fragment(run_every=0.5)
def _watch(task: Task) -> None:
    if task.done:
        st.rerun()
    with st.container(border=True):
        for stage, (done, total) in (task.stages or {"Starting": (0, 0)}).items():
            progress_bar(stage, done, total)
        st.caption("This goes on if you close the tab.")
        st.button("Stop", icon=":material/stop:", on_click=task.stop_event.set)
