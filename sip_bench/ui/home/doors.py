"""The three things that a person comes to do."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sip_bench.runs.workspace import Workspace
from sip_bench.ui import once, tasks, url
from sip_bench.ui.home import samples

_COMPARE = "Compare prompts or models"
_CHANNEL = "Test a channel"
_MESSAGE = "Send one message to many models"


def show_doors(ws: Workspace) -> None:
    row = st.grid(3, min_column_width=270)
    about = (
        "Run them on your own cases, and get one verdict: ship it, drop it, or too close to call."
    )
    with _door(row, "balance", _COMPARE, about):
        url.button("New experiment", url.view("new_experiment"), type="primary")
        once.button("Run a sample", partial(samples.compare_answers, ws), key="sample answers")
    about = "Learn whether a predictor can tell a YouTube channel's hits from its flops."
    with _door(row, "bolt", _CHANNEL, about):
        url.button("Quick test", url.view("quick_test"))
        once.button("Run a sample", _channel_test(ws), key="sample channel")
    about = "Read their answers together, with the speed and cost of each, and vote blind."
    with _door(row, "view_column", _MESSAGE, about):
        url.button("Side by side", url.view("side_by_side"))
    st.caption("The samples' data is invented. They need no key, and cost nothing.")


def show_shortcuts(ws: Workspace) -> None:
    """Once there is work to show, the doors fold away to make room for it."""
    with st.container(horizontal=True):
        url.button(
            "New experiment", url.view("new_experiment"), type="primary", icon=":material/add:"
        )
        url.button("Quick test", url.view("quick_test"), icon=":material/bolt:")
        url.button("Side by side", url.view("side_by_side"), icon=":material/view_column:")
        with once.popover("Run a sample", "sample answers", icon=":material/science:"):
            once.button(_COMPARE, partial(samples.compare_answers, ws), key="sample answers")
            once.button(_CHANNEL, _channel_test(ws), key="sample channel")


def _channel_test(ws: Workspace) -> once.Action:
    return tasks.starter("sample channel", partial(samples.test_channel, ws))


def _door(row: DeltaGenerator, icon: str, title: str, about: str) -> DeltaGenerator:
    """Draw a card, and give the place for its buttons."""
    with row.container(border=True, height="stretch", vertical_alignment="distribute"):
        with st.container(gap="xsmall"):
            st.markdown(f"#### :violet[:material/{icon}:]", anchors=False)
            st.subheader(title, anchor=False)
            st.text(about)
        return st.container(horizontal=True)
