import streamlit as st

from sip_bench.prompts.versions import title
from sip_bench.ui import url
from sip_bench.ui.notices import note
from sip_bench.ui.prompts import editor, history, trying
from sip_bench.ui.shell import page

with page("Prompts", "Edit a prompt, try it, and choose which version is used.") as ws:
    names = list(ws.prompts.catalogue)
    url.pin(name=(name := url.read("name", None, names) or trying.likeliest_prompt(ws)))
    stored = ws.prompts.versions(name)
    in_use = ws.prompts.in_use(name)
    labelled = f", which has the label {in_use.label}" if in_use.label else ""
    seen = editor.seen_in_use(in_use)
    with st.container(horizontal=True):
        url.select("Prompt", "name", names, name, resets=editor.OF_ONE_PROMPT, width=280)
        start = history.choose_version("Start from", "start", stored, seen)
    st.text(f"{ws.prompts.entry(name).purpose}. In use now: {title(in_use)}{labelled}.")
    if seen.text != in_use.text and not url.read("start"):
        note(f"Someone has put {title(in_use)} in use. The box still starts from {title(seen)}.")

    left, right = st.columns([5, 2], gap="medium")
    with left:
        draft = editor.edit(ws, stored, start)
    with right:
        editor.show_variables(ws, draft)
    if draft.text != in_use.text:
        st.subheader("Changes from the text in use", anchor=False)
        history.show_diff(in_use, draft)
    trying.offer_run(ws, draft)
    history.show_versions(ws, stored)
