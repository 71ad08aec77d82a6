"""The sample as a sheet, for people who would rather label in a spreadsheet."""

from functools import partial

import streamlit as st

from sip_bench.api import experiments
from sip_bench.review import sheets
from sip_bench.review.samples import Labelling
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.prediction_powered import USUAL_LOOK
from sip_bench.tables.files import File
from sip_bench.ui import once, typed
from sip_bench.ui.document import download_button
from sip_bench.ui.review.labelling import other_baseline, show_progress


def show_sheet(ws: Workspace, labelling: Labelling, person: str) -> None:
    show_progress(ws, labelling)
    left, right = st.columns(2, border=True)
    with left:
        _offer_export(labelling)
    with right:
        _offer_import(ws, labelling, person)


def _offer_export(labelling: Labelling) -> None:
    st.subheader("Hand out a sheet", anchor=False)
    if not labelling.unlabelled(1):
        st.text("Every answer has been labelled.")
        return
    low, high = scale = labelling.run.judge.scale
    st.text(f"People give each answer a score from {low:g} to {high:g}, from the top down.")
    cases = st.number_input("Cases", min_value=1, value=USUAL_LOOK, step=20, width=160)

    def content(name: str) -> bytes:
        return sheets.sheet_file(name, sheets.sheet_rows(labelling, cases), scale)

    with st.container(horizontal=True):
        for label, name in (("XLSX", "labels.xlsx"), ("CSV", "labels.csv")):
            download_button(label, name, partial(content, name))


def _offer_import(ws: Workspace, labelling: Labelling, person: str) -> None:
    st.subheader("Bring it back", anchor=False)
    form = f"labels of {labelling.run.id}"
    title = "The sheet filled in, or a table of a case's id and a score"
    upload = st.file_uploader(title, key=typed.edition(form))
    clear, baseline = typed.clearer(form), other_baseline(ws)

    def store() -> str:
        assert upload
        table = sheets.read_sheet(File(upload.name, upload.getvalue()))
        stored, blank = sheets.store_sheet(ws, labelling.run, table, person, baseline)
        experiments.rewrite_files(ws, labelling.run)
        clear()
        return sheets.what_was_stored(stored, blank)

    once.button("Store the labels", store, type="primary", disabled=upload is None)
