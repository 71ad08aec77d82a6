from sip_bench.api import runs
from sip_bench.ui import tasks, url
from sip_bench.ui.channels.answer import show_result
from sip_bench.ui.channels.form import list_earlier_tests, show_form
from sip_bench.ui.shell import page

with page(
    "Quick test",
    "Can a predictor tell a channel's hits from its flops? If so, let it rate new ideas.",
) as ws:
    if run_id := url.read("run"):
        url.link("Test another channel", url.view("quick_test"), ":material/arrow_back:")
        show_result(ws, runs.find(ws, run_id))
    else:
        show_form(ws)  # while its task works too, so that a failure loses no input
        if finished := tasks.outcome():
            url.go(url.view("quick_test", run=finished.id))
        list_earlier_tests(ws)
