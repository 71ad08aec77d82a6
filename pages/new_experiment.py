from sip_bench.ui.experiment.form import show_form
from sip_bench.ui.experiment.from_file import choose_written, show_written
from sip_bench.ui.shell import page

with page("New experiment", "Hold one or more changes against a baseline, on your cases.") as ws:
    if name := choose_written(ws):
        show_written(ws, name)
    else:
        show_form(ws)
