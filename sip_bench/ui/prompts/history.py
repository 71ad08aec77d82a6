"""A prompt's versions, their labels, and what differs between two of them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from sip_bench.api.prompts import remove_label
from sip_bench.core.document import Diff
from sip_bench.core.records import Prompt
from sip_bench.core.text import one_line, trim
from sip_bench.prompts.versions import Version, title
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, once, url
from sip_bench.ui.document import show_blocks


def choose_version(label: str, name: str, stored: Sequence[Version], default: Prompt) -> Version:
    """`name` is that of its parameter in the URL."""
    options = {_name(version): version for version in stored}
    wanted = title(default), default.text
    usual = next((v for v in stored if (title(v), v.text) == wanted), stored[0])
    return options[url.select(label, name, list(options), _name(usual), width=280)]


def show_diff(before: Prompt, after: Prompt) -> None:
    if before.text == after.text:
        st.caption("The two texts are the same.")
    else:
        show_blocks(Diff("", before.text, after.text))


def show_versions(ws: Workspace, stored: Sequence[Version]) -> None:
    st.subheader("Versions", anchor=False)
    if len(stored) == 1:
        st.caption("There is only the built-in text so far. Edit it and save it to make a version.")
        return
    rows = [
        [
            markup.link(_name(version), url.here(start=_name(version))),
            ", ".join(version.labels),
            trim(one_line(version.text), 300),
        ]
        for version in stored
    ]
    markup.show(markup.table("Versions", ["Version", "Labels", "Text"], rows))
    with st.container(horizontal=True):
        for label in (label for v in stored if v.source == "local" for label in v.labels):
            remove = partial(_remove_label, ws, stored[0].name, label)
            once.button(f"Remove the label `{label}`", remove, icon=":material/label_off:")

    st.subheader("Compare two versions", anchor=False)
    with st.container(horizontal=True):
        before = choose_version("From", "from", stored, stored[1])
        after = choose_version("To", "to", stored, stored[0])
    show_diff(before, after)


def _remove_label(ws: Workspace, name: str, label: str) -> str:
    remove_label(ws, name, label)
    return f"No local version of {name} has the label {label} now."


def _name(version: Version) -> str:
    name = title(version).removeprefix("the ").capitalize()
    return f"{name} (in production)" if version.apart else name
