import streamlit as st

from sip_bench.api import runs
from sip_bench.core.records.runs import judged_by
from sip_bench.review import contests
from sip_bench.ui import markup, names, url
from sip_bench.ui.review.start import choose_task
from sip_bench.ui.review.views import show_contest, show_run
from sip_bench.ui.shell import page

PURPOSE = "Label answers or vote on them, blind, and check a judge against people."

with page("Review", PURPOSE) as ws:
    run_id, chat, left, right = map(url.read, ("run", "side_by_side", "left", "right"))
    if not (run_id or chat or (left and right)):
        choose_task(ws)
        st.stop()

    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        url.link("Back", url.view("review"), ":material/arrow_back:")
    if run_id:
        run = runs.find(ws, run_id)
        with bar:
            name = markup.tag(
                "span.title", judged_by(names.of_runs(ws).get(run.id, run.label), run.judge)
            )
            markup.show(name)
        show_run(ws, run)
    elif chat:
        show_contest(ws, contests.of_side_by_side(ws, chat))
    else:
        show_contest(ws, contests.of_runs(ws, left, right))
