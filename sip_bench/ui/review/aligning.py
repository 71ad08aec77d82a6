"""Searching for a rubric that agrees better with the labels, and putting it to use."""

import streamlit as st

from sip_bench.api import experiments, suites
from sip_bench.core.records import Run
from sip_bench.improve.align.aligner import align
from sip_bench.improve.align.outcome import alignments
from sip_bench.improve.align.plan import plan_alignment, plan_new_rubric
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import notices, once, tasks, url
from sip_bench.ui.document import show_blocks
from sip_bench.ui.improve.paying import choose_search


def show_aligning(ws: Workspace, run: Run) -> None:
    tasks.outcome()
    suite = suites.of_run(ws, run)
    if earlier := [each for each in alignments(ws, suite) if each.judge == run.judge.name]:
        show_blocks(*earlier[-1].document().blocks)
        if (rubric := earlier[-1].rubric) and rubric != run.judge.rubric:
            with notices.problems_shown():
                _offer_judging_again(ws, run, rubric)
        st.subheader("Search again", anchor=False)
    st.caption(
        "A model rewrites the rubric, again and again, from half of the labels. "
        "The best is then tested on the other half."
    )
    limits, writer = choose_search(ws, run, run.judge.model, "align")
    with notices.problems_shown():
        plan = plan_alignment(ws, suite, limits, run, writer)
        st.text("\n".join(plan.lines))
        start = tasks.starter(
            f"align {suite.id}", lambda task: align(ws, plan, task.progress, task.stop_event)
        )
        once.button(
            "Start the search",
            start,
            type="secondary" if earlier else "primary",
            icon=":material/auto_fix_high:",
        )


def _offer_judging_again(ws: Workspace, run: Run, rubric: str) -> None:
    planned = plan_new_rubric(ws, run, rubric)
    st.text(str(planned.estimate))

    def start() -> url.View:
        experiments.start(ws, planned)
        return url.view("runs", run=planned.runs[-1].run.id)

    once.button("Judge again with this rubric", start, type="primary")
