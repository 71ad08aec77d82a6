import streamlit as st

from sip_bench.api import experiments
from sip_bench.ui import markup, names, url
from sip_bench.ui.experiment.result import show_experiment
from sip_bench.ui.markup import tag
from sip_bench.ui.notices import note
from sip_bench.ui.shell import page

with page("Experiment", "Is the change really better, and should it ship?") as ws:
    if not url.read("id"):
        note("Open an experiment from the front page, or start one.")
        url.link("New experiment", url.view("new_experiment"), ":material/add_circle:")
        st.stop()
    experiment = experiments.find(ws, url.read("id"))
    suite = markup.link(
        names.of_suites(ws)[experiment.suite_id], url.view("runs", suite=experiment.suite_id)
    )
    markup.show(tag("span.list", tag("span.title", experiment.title), ", on ", suite))
    show_experiment(ws, experiment)
