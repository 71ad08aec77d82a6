import streamlit as st

from sip_bench.api import suites
from sip_bench.ui import channel_form, new_suite, tasks, url
from sip_bench.ui.improve.logs import from_logs
from sip_bench.ui.notices import note, problems_shown
from sip_bench.ui.shell import page
from sip_bench.ui.suite_view import list_suites, show_suite

SOURCES = {
    "file": "A file of cases",
    "typed": "Typed cases",
    "logs": "Logs",
    "channels": "Channels",
}

with page("Suites", "A suite is a set of cases to run variants on.") as ws:
    suite = None
    if reference := url.read("suite"):
        with problems_shown():
            suite = suites.find(ws, reference)

    stored = suites.newest_first(ws)
    if suite:
        show_suite(ws, suite)
    elif stored and not url.read("from"):
        new = url.View("suites", {"from": "file"})
        url.button("New suite", new, type="primary", icon=":material/add:")
        list_suites(ws, stored)
    else:
        if stored:
            url.link("All suites", url.view("suites"), ":material/arrow_back:")
        else:
            note("There are no suites yet. Create the first one below.")
        st.subheader("New suite", anchor=False)
        source = url.pick("Make it from", "from", SOURCES, None if stored else "file")
        forms = {
            "channels": channel_form.from_channels,
            "file": new_suite.from_file,
            "logs": from_logs,
        }
        with problems_shown():
            forms.get(source, new_suite.from_typing)(ws)

    if built := tasks.outcome():
        url.go(url.view("suites", suite=built.id))
