import streamlit as st

from sip_bench.prompts import catalogue, library
from sip_bench.prompts.versions import title
from sip_bench.ui.notices import note
from sip_bench.ui.prompts import editor, history, trying
from sip_bench.ui.shell import page

with page("Prompts", "Edit a prompt, try it, and choose which version is used.") as (db, settings):
    names = list(catalogue.VARIABLES)
    name = st.selectbox(
        "Prompt",
        names,
        names.index("final-report"),
        key="name",
        bind="query-params",
        persist_state="session",
    )
    stored = library.versions(db, settings, name)
    in_use = library.in_use(db, settings, name)
    labelled = f", which has the label {in_use.label}" if in_use.label else ""
    note(f"{catalogue.PURPOSES[name]}.\nIn use now: {title(in_use)}{labelled}.")

    draft = editor.edit(db, settings, stored, in_use)
    editor.show_variables(draft)
    if draft.text != in_use.text:
        st.subheader("Changes from the text in use", anchor=False)
        history.show_diff(in_use, draft)
    trying.offer_run(db, settings, draft)
    history.show_versions(db, stored)
