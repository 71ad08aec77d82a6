import streamlit as st

from sip_bench.api import runs
from sip_bench.ui import loading, names, url
from sip_bench.ui.choice_view import choose_among
from sip_bench.ui.compare_view import choose_runs, show_verdicts
from sip_bench.ui.experiment.progress import watch_run
from sip_bench.ui.grid import show_grid
from sip_bench.ui.notices import note, problem
from sip_bench.ui.rerunning import offer_rejudging
from sip_bench.ui.shell import page, start_here
from sip_bench.verdicts.pairing import NeedsJudging

VIEWS = {"verdict": "Verdict", "answers": "Answers", "cost": "Quality and cost"}

with page(
    "Compare", "Hold any runs against each other, from one experiment or from several."
) as ws:
    if len(every := runs.newest_first(ws)) < 2:
        start_here("A comparison needs two runs of a suite: a baseline, and a change to it.")
    baseline, candidates = choose_runs(ws, every)
    if not (baseline and candidates):
        note("Choose a baseline, and one or more candidates to hold against it.")
        st.stop()
    if active := [run for run in (baseline, *candidates) if run.status.active]:
        watch_run(ws, active[0])
        st.stop()
    view = url.pick("View", "view", VIEWS, "verdict", resets=["case"])
    try:
        if view == "answers":
            show_grid(ws, [baseline, *candidates])
        elif view == "cost":
            choose_among(ws, [baseline, *candidates])
        else:
            show_verdicts(ws, loading.comparisons(ws, baseline, candidates))
    except NeedsJudging as error:
        problem(names.reworded(ws, str(error)))
        for odd_one in [run for run in candidates if loading.needs_judging(ws, baseline, run)][:1]:
            offer_rejudging(ws, odd_one, like=baseline)
