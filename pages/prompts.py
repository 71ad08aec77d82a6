import streamlit as st

from sip_bench.prompts import catalogue, library
from sip_bench.prompts.versions import title
from sip_bench.ui.notices import note
from sip_bench.ui.prompts import editor, history, trying
from sip_bench.ui.shell import page

with page("Prompts", "Edit a prompt, try it, and choose which version is used.") as (db, settings):
    name = st.selectbox("Prompt", list(catalogue.VARIABLES), key="prompt", bind="query-params")
    stored = library.versions(db, settings, name)
    in_use = library.in_use(db, settings, name)
    labelled = f", which has the label {in_use.label}" if in_use.label else ""
    note(f"{catalogue.PURPOSES[name]}.\nIn use now: {title(in_use)}{labelled}.")

    if draft := editor.edit(stored, in_use):
        editor.offer_to_keep(db, settings, draft, stored)
        trying.offer_run(db, settings, draft)
    history.show_versions(db, stored)
