"""Who is voting or labelling. There are no accounts: a browser is a person, unless it is named."""

from functools import partial

import streamlit as st

from sip_bench.core.text import count, fingerprint, one_line
from sip_bench.review import ballots
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import browser, once


def ask_voter(ws: Workspace) -> str:
    """A name takes over no votes by itself, since a colleague may have cast them."""
    if _ask_name() and (nameless := ballots.count_votes(ws, _nameless())):
        once.button(
            f"Count this browser's {count(nameless, 'nameless vote')} as mine",
            partial(ballots.claim_votes, ws, _nameless(), voter()),
            key="claim votes",
            type="tertiary",
        )
    return voter()


def ask_labeller() -> str:
    """A label's author appears in reports, so a browser's own identity is not given away."""
    return _ask_name() or f"Browser {fingerprint(browser.identity())[:6]}"


def voter() -> str:
    return one_line(browser.recall("voter")).casefold() or _nameless()


def _ask_name() -> str:
    st.session_state.setdefault("voter", browser.recall("voter"))
    st.text_input(
        "Your name (optional)",
        placeholder="Your name (optional)",
        label_visibility="collapsed",
        icon=":material/person:",
        max_chars=60,
        width=240,
        key="voter",
        on_change=lambda: browser.remember("voter", st.session_state["voter"]),
    )
    return one_line(browser.recall("voter"))


def _nameless() -> str:
    """It starts with a capital, which no voter's name does."""
    return f"Browser {browser.identity()}"
