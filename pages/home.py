import streamlit as st

from sip_bench.api import jobs
from sip_bench.ui import tasks, url
from sip_bench.ui.home.decisions import show_decisions
from sip_bench.ui.home.doors import show_doors, show_shortcuts
from sip_bench.ui.home.jobs import show_jobs
from sip_bench.ui.shell import page

with page("Home", "You changed a prompt or a model. Is it better, and should it ship?") as ws:
    every = jobs.newest_first(ws)
    if every:
        show_shortcuts(ws)
    else:
        show_doors(ws)
    if tested := tasks.outcome():
        url.go(url.view("quick_test", run=tested.id))
    if every:
        decisions = st.container()
        show_jobs(ws, every)
        with decisions:  # A large experiment's verdict takes a while, and the jobs need not wait.
            show_decisions(ws)
