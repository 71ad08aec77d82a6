from sip_bench.api import experiments
from sip_bench.ui import markup, names, url
from sip_bench.ui.experiment.result import show_experiment
from sip_bench.ui.markup import tag
from sip_bench.ui.shell import page, start_here

with page("Experiment", "Is the change really better, and should it ship?") as ws:
    if not url.read("id"):
        start_here("Open an experiment from the front page, or start one.")
    experiment = experiments.find(ws, url.read("id"))
    suite = markup.link(
        names.of_suites(ws)[experiment.suite_id], url.view("runs", suite=experiment.suite_id)
    )
    markup.show(tag("span.title", experiment.title), ", on ", suite)
    show_experiment(ws, experiment)
