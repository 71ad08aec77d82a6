"""Editing a prompt's text, and keeping the result."""

from collections.abc import Sequence

import streamlit as st

from sip_bench.errors import InputError
from sip_bench.prompts import catalogue, library, templates
from sip_bench.prompts.versions import PRODUCTION, Version, title, uses_langfuse
from sip_bench.records import Prompt
from sip_bench.settings import Settings
from sip_bench.store.database import Database
from sip_bench.text import fingerprint
from sip_bench.ui.notices import problem, problems_shown, success
from sip_bench.ui.prompts.history import choose_version, show_diff

_DONE = "prompt_done"


def edit(stored: Sequence[Version], in_use: Prompt) -> Prompt | None:
    """The text in the box, as a stored version if it is one. None if it could not be sent."""
    name = in_use.name
    writing, reference = st.columns([5, 2])
    with writing:
        start = choose_version("Start from", stored, in_use, key=f"start {name}")
        typed = st.text_area(
            "Text",
            start.text,
            height=380,
            key=f"text {fingerprint(name, start.text)}",
            persist_state="session",
        )
    draft = library.draft(name, typed, [start, *stored])
    with reference:
        _show_variables(draft)
    try:
        catalogue.check(draft)
    except InputError as error:
        problem(str(error))
        return None
    if draft.text != in_use.text:
        st.markdown("**Changes from the text in use**")
        show_diff(in_use, draft)
    return draft


def offer_to_keep(
    db: Database, settings: Settings, draft: Prompt, stored: Sequence[Version]
) -> None:
    is_stored = any(version.text == draft.text for version in stored)
    with st.container(horizontal=True):
        save = st.button("Save as a version", icon=":material/save:", disabled=is_stored)
        with st.popover("Give it a label", icon=":material/label:"):
            label = _chosen_label(settings)
    with problems_shown():
        if save:
            saved = library.save(db, draft.name, draft.text)
            _finish(f"Saved as {title(saved)}. It is not in use until it has a label.")
        if label is not None:
            done = library.give_label(db, settings, [draft], label)
            _finish(done[0] if done else f"The label {label} already gives this text.")
    if message := st.session_state.pop(_DONE, None):
        success(message)


def _chosen_label(settings: Settings) -> str | None:
    with st.form("label", border=False, width=380):
        label = st.text_input("Label", "experimental")
        st.caption(
            f"Runs use the version labelled `{PRODUCTION}`. "
            "To run with another label, set `LANGFUSE_PROMPT_LABEL` to it."
        )
        if uses_langfuse(settings):
            st.caption(
                "If Langfuse has this label, it is moved there too, "
                "and every app that reads it gets this text."
            )
        return label.strip() if st.form_submit_button("Label this text") else None


def _finish(message: str) -> None:
    """The page is drawn again, since what is above this may have changed."""
    st.session_state[_DONE] = message
    st.rerun()


def _show_variables(draft: Prompt) -> None:
    used = templates.variables(draft.text)
    st.markdown("**Variables**")
    st.caption(
        "\n\n".join(
            f"`{{{{{name}}}}}`{'' if name in used else ' (not used)'}  \n{catalogue.MEANINGS[name]}"
            for name in catalogue.VARIABLES[draft.name]
        )
    )
    if draft.name in catalogue.OPEN:
        more = (
            "field of the context" if draft.name in catalogue.SIDE_BY_SIDE else "column of a case"
        )
        st.caption(f"Any {more} is a variable too.")
    st.caption("A line with only `[system]`, `[user]` or `[assistant]` starts a message.")
