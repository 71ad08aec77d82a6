from sip_bench.ui import tasks, url
from sip_bench.ui.home.doors import show_doors
from sip_bench.ui.shell import page

with page("Home", "You changed a prompt or a model. Is it better, and should it ship?") as ws:
    show_doors(ws)
    if tested := tasks.outcome():
        url.go(url.view("quick_test", run=tested.id))
