"""How far a run's judge can be trusted, beside the suite's other judges."""

import streamlit as st

from sip_bench.core.records import Run
from sip_bench.reports import people
from sip_bench.review.judges import disagreements_table, judges_of, judges_table
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import notices, url
from sip_bench.ui.document import show_blocks


def show_judges(ws: Workspace, run: Run) -> None:
    judges = judges_of(ws, run)
    record = judges[0].record
    notices.note(people.judges_record(run, record))
    if record is None:
        url.button("Label a sample", url.here(view=None), type="primary")
        return
    show_blocks(judges_table(ws, judges))
    st.caption(
        f"A pass is {run.pass_score:g} or more. Kappa is agreement beyond luck: 0 is what guessing "
        "gives, and 1 is perfect. To add a judge to this table, judge the run again with it."
    )
    show_blocks(disagreements_table(ws, judges[0]))
