"""Buttons whose action happens once, and only against what the person saw.

A button's key holds a token that its click spends, so a second click finds no such button. The
page is then drawn afresh, and says how the action went.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sip_bench.core.errors import InputError, SipBenchError
from sip_bench.ui import notices, url

Action = Callable[[], url.View | str | None]
"""An action gives the view to open, or a message. It must not use `st`: a click stops it there."""

_SECONDS_SHOWN = 3


@dataclass
class _Actions:
    """The state of one tab's buttons. Two runs of the tab's script can overlap."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    spent: Counter[str] = field(default_factory=Counter)
    seen: dict[str, str] = field(default_factory=dict)
    """What each button was last drawn against."""
    in_popover: set[str] = field(default_factory=set)
    pressed: str = ""
    outcome: url.View | str | SipBenchError | None = None
    first_shown: float | None = None
    banner: DeltaGenerator | None = None
    """The place of an error until its button is drawn, and takes it over."""


def button(
    label: str,
    action: Action,
    *,
    key: str | None = None,
    against: str = "",
    in_form: bool = False,
    **look: Any,
) -> None:
    """Draw a button. Its key names what is acted on, and typing must not change it.

    `against` is a sentence about stored state that the action relies on, such as "The baseline
    is A." If it has changed since the button was drawn, the click is refused.
    """
    actions, key = _actions(), key or label
    token, seen = actions.spent[key], actions.seen.get(key, against)
    draw: Callable[..., bool] = st.form_submit_button if in_form else st.button
    if not draw(label, key=f"once {key} {token}", **look):
        actions.seen[key] = against
        if actions.banner and actions.pressed == key and key not in actions.in_popover:
            actions.banner.empty()
            notices.problem(str(actions.outcome))
        return
    with st.spinner(""), actions.turn:
        if actions.spent[key] == token:
            actions.spent[key] += 1
            actions.pressed, actions.first_shown = key, None
            try:
                actions.outcome = action() if seen == against else _overtaken(against)
            except SipBenchError as error:
                actions.outcome = error
    st.rerun()


def confirmed(
    label: str,
    question: str,
    answer: str,
    action: Action,
    *,
    key: str | None = None,
    against: str = "",
    **look: Any,
) -> None:
    """Draw a button that asks first."""
    key = key or label
    with popover(label, key, **look):
        st.text(question, width=420)
        button(answer, action, key=key, against=against, type="primary")


def popover(label: str, key: str, **look: Any) -> DeltaGenerator:
    """Draw a popover that closes once the button with that key has acted, to show the result."""
    _actions().in_popover.add(key)
    return st.popover(label, key=f"ask {key} {_actions().spent[key]}", **look)


def follow_up() -> None:
    """Open the last action's view, or show its message. Every run of a page starts with this."""
    actions = _actions()
    with actions.turn:
        outcome, actions.banner = actions.outcome, None
    if isinstance(outcome, url.View):
        actions.outcome = None
        url.go(outcome)
    elif outcome:
        actions.first_shown = actions.first_shown or time.monotonic()
        if time.monotonic() - actions.first_shown < _SECONDS_SHOWN:
            banner = st.bottom.empty()  # It is in sight wherever the button was.
            with banner:
                if isinstance(outcome, str):
                    notices.success(outcome)
                else:
                    notices.problem(str(outcome))
                    actions.banner = banner


def _overtaken(now: str) -> InputError:
    return InputError(
        f"Someone else got there first, so nothing was done. {now} "
        "What you typed is still here. Press the button again to go ahead."
    )


def _actions() -> _Actions:
    actions: _Actions = st.session_state.setdefault("actions", _Actions())
    return actions
