import streamlit as st

from sip_bench.api import runs, suites
from sip_bench.ui import markup, names, url
from sip_bench.ui.history import show_history
from sip_bench.ui.notices import note
from sip_bench.ui.run_view import show_run
from sip_bench.ui.shell import page, start_here

with page("Runs", "Every variant that a suite has run, and how its scores have moved.") as ws:
    titles = names.of_suites(ws)
    if run_id := url.read("run"):
        run = runs.find(ws, run_id)
        with st.container(horizontal=True, vertical_alignment="center"):
            url.link("All runs", url.view("runs", suite=run.suite_id), ":material/arrow_back:")
            name = markup.tag("span.title", names.of_runs(ws)[run.id])
            markup.show(name, f", on {titles[run.suite_id]}")
        show_run(ws, run)
        st.stop()

    if not titles:
        start_here("Nothing has been run yet. Start with a new experiment.")
    suite = suites.find(ws, url.read("suite", next(iter(titles))))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        url.pin(suite=suite.id)
        url.select("Suite", "suite", titles, suite.id, resets=["page", "judge"], width=380)
        new = url.view("new_experiment", suite=suite.id)
        url.button("New experiment", new, type="primary", icon=":material/add:")
    if entries := runs.history(ws, suite):
        show_history(ws, entries)
    else:
        note("Nothing has been run on this suite yet. Start with a new experiment.")
