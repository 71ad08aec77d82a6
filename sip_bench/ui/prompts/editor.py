"""Editing a prompt's text, and keeping the result."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from sip_bench.core.records import Prompt
from sip_bench.core.text import fingerprint
from sip_bench.prompts import library, templates
from sip_bench.prompts.versions import PRODUCTION, Version, title, uses_langfuse
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import once, typed
from sip_bench.ui.notices import problems_shown

OF_ONE_PROMPT = ("start", "from", "to")
"""The parameters that name its versions."""


def seen_in_use(in_use: Prompt) -> Prompt:
    """The text that was in use when the edit began, so that a moved label cannot replace it."""
    form = typed.edition(f"prompt {in_use.name}")
    return typed.seen(form, in_use, lambda old: typed.draft(_box(old), old.text) != old.text)


def edit(ws: Workspace, stored: Sequence[Version], start: Version) -> Prompt:
    """The text in the box, as a stored version if it is one."""
    box = _box(start)
    text = st.text_area("Text", start.text, height=340, **typed.kept(box))
    draft = library.draft(start.name, text, [start, *stored])

    # None is disabled: the page learns of an edit only with the click that leaves the box.
    with st.container(horizontal=True):
        once.button("Save as a version", partial(_save, ws, draft, stored), icon=":material/save:")
        with once.popover("Give it a label", "label", icon=":material/label:"):
            _offer_label(ws, draft, stored)
        st.button("Undo edits", icon=":material/undo:", on_click=typed.put, args=[box, start.text])
    with problems_shown():
        ws.prompts.check(draft)
    return draft


def show_variables(ws: Workspace, draft: Prompt) -> None:
    entry = ws.prompts.entry(draft.name)
    used = templates.variables(draft.text)
    lines = [
        f"- `{{{{{name}}}}}`: {meaning}{'' if name in used else ' (not used)'}"
        for name, meaning in entry.variables.items()
    ]
    lines += [f"- {entry.further}"] if entry.further else []
    st.caption("Variables")
    st.markdown("\n".join(lines))
    st.caption("A line with only [system], [user] or [assistant] starts a message.")


def _box(start: Prompt) -> str:
    return f"text {fingerprint(start.name, start.text)}"


def _save(ws: Workspace, draft: Prompt, stored: Sequence[Version]) -> str:
    if any(version.text == draft.text for version in stored):
        return f"This text is already kept, as {title(draft)}."
    saved = ws.prompts.save(draft.name, draft.text)
    return f"Saved as {title(saved)}. It is not in use until it has a label."


def _offer_label(ws: Workspace, draft: Prompt, stored: Sequence[Version]) -> None:
    clear = typed.clearer(f"prompt {draft.name}")

    def give() -> str:
        done = ws.prompts.give_label([draft], label)
        clear()
        return done[0] if done else f"The label {label} already gives this text."

    with st.container(width=380):
        label = st.text_input("Label", "experimental", **typed.kept("label")).strip()
        st.caption(
            f"Runs use the version labelled `{PRODUCTION}`. "
            "To run with another label, name it when you start the run."
        )
        if uses_langfuse(ws.settings):
            st.caption(
                "If Langfuse has this label, it is moved there too, "
                "and every app that reads it gets this text."
            )
        labels = [f"{title(v)} has the label {each}" for v in stored for each in v.labels]
        now = f"Now {', and '.join(labels) or 'no version has a label'}."
        once.button("Label this text", give, key="label", against=now, type="primary")
