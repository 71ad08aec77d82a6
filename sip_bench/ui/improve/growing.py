"""Having a model write cases, and reviewing them before they join the suite."""

import pandas as pd
import streamlit as st

from sip_bench.api import runs
from sip_bench.api.background import Task
from sip_bench.core.money import dollars
from sip_bench.core.records import Suite
from sip_bench.core.text import count
from sip_bench.improve import grow
from sip_bench.improve.asking import usual_model
from sip_bench.improve.documents import SUFFIXES
from sip_bench.improve.grow import Draft
from sip_bench.runs.workspace import Workspace
from sip_bench.tables.files import File
from sip_bench.ui import once, tasks, typed, url
from sip_bench.ui.improve.paying import choose_cap, choose_model, show_price
from sip_bench.ui.notices import problems_shown
from sip_bench.ui.uploads import keep_files

_USUAL_COUNT = 20


def offer_growing() -> None:
    """The URL's `grow` is the number of cases to write."""
    if url.read("grow", 0):
        url.link("Do not grow", url.here(grow=None), ":material/close:")
    else:
        url.button("Grow", url.here(grow=_USUAL_COUNT, edit=None), icon=":material/add_notes:")


def show_growth(ws: Workspace, latest: Suite) -> None:
    if waiting := grow.drafts(ws, latest):
        _review(ws, latest, waiting[0])
    elif url.read("grow", 0):
        with st.container(border=True), problems_shown():
            _offer_writing(ws, latest)


def _offer_writing(ws: Workspace, suite: Suite) -> None:
    st.caption(
        "A model writes cases like the suite's own, or from your documents. You review them before "
        "they are added. They stay marked, and a verdict is shown with and without them."
    )
    uploads = keep_files(
        "Documents to write from (optional)", f"documents of {suite.id}", types=SUFFIXES
    )
    baseline = runs.find(ws, suite.baseline_id) if suite.baseline_id else None
    with st.container(horizontal=True):
        number = url.bound("grow", 0, range(1, 10**9))
        wanted = st.number_input("New cases", 1, width=140, **number)
        model = choose_model(ws, "Model to write them", usual_model(ws, baseline), "grow")
        cap = choose_cap("grow")
    documents = [File(upload.name, upload.getvalue()) for upload in uploads]
    growth = grow.plan_growth(ws, suite, wanted, model, documents)
    show_price(growth.estimate, cap)

    def write(task: Task) -> Suite:
        grow.write(ws, growth, cap, task.progress, task.stop_event)
        return suite

    start = tasks.starter(f"grow {suite.id}", write)
    once.button("Write the cases", start, type="primary", icon=":material/edit_note:")


def _review(ws: Workspace, suite: Suite, draft: Draft) -> None:
    with st.container(border=True):
        st.subheader(f"Review {count(len(draft.cases), 'new case')}", anchor=False)
        paid = f"{draft.cases[0].truth['written_by']} wrote them. Cost: {dollars(draft.cost_usd)}."
        st.text(" ".join([paid, *draft.notes]))
        st.caption("Untick a case that is unfair or unclear. Double-click an answer to correct it.")
        written = pd.DataFrame([{"Keep": True} | row for row in draft.rows()])
        shown = [name for name in written.columns if written[name].any() and name != "Id"]
        reviewed = typed.table(
            f"review {draft.id}",
            written,
            hide_index=True,
            column_order=shown,
            disabled=[name for name in shown if name not in ("Keep", "Expected")],
        ).set_index("Id")

        def add() -> url.View:
            answers = {str(case): text for case, text in reviewed["Expected"].fillna("").items()}
            grow.accept(ws, draft, list(reviewed.index[~reviewed["Keep"]]), answers)
            return url.view("suites", suite=suite.id)

        def discard() -> url.View:
            grow.discard(ws, draft)
            return url.view("suites", suite=suite.id)

        with st.container(horizontal=True):
            once.button("Add the ticked cases", add, type="primary", icon=":material/check:")
            question = "These cases have been paid for, and will be lost."
            once.confirmed(
                "Discard", question, "Discard them all", discard, icon=":material/delete:"
            )
