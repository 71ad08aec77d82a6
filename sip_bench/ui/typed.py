"""What a person has typed stays through a change of page and a reload."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import pandas as pd
import streamlit as st

from sip_bench.core.records import new_id
from sip_bench.ui import browser, url

Stored = TypeVar("Stored")


def kept(key: str) -> dict[str, Any]:
    """The arguments that make a widget keep its value. Not for secrets, nor inside a form."""
    drafts = _drafts(browser.identity())
    if key in drafts and key not in st.session_state:
        st.session_state[key] = drafts[key]

    def keep() -> None:
        drafts[key] = st.session_state[key]

    return {"key": key, "on_change": keep, "persist_state": "session"}


def following(key: str, inherited: Any) -> dict[str, Any]:
    """The arguments for a widget that shows another's value until it is given one of its own."""
    drafts, own = _drafts(browser.identity()), f"own {key}"
    if own not in st.session_state:  # From then on, another tab's typing cannot change this one.
        st.session_state[own] = [drafts[key]] if key in drafts else []
    [value] = st.session_state[own] or [inherited]
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def keep() -> None:
        if (entered := st.session_state[key]) == inherited:
            st.session_state[own] = []
            drafts.pop(key, None)
        else:
            st.session_state[own] = [entered]
            drafts[key] = entered

    return {"key": key, "on_change": keep}


def put_own(key: str, value: Any) -> None:
    """Give a value to a widget that would otherwise follow another."""
    _drafts(browser.identity())[key] = value
    st.session_state[f"own {key}"] = [value]


def fixed(key: str, value: Any) -> dict[str, Any]:
    """The arguments for a widget that only shows a value."""
    st.session_state[f"fixed {key}"] = value
    return {"key": f"fixed {key}", "disabled": True}


def table(key: str, start: pd.DataFrame, **look: Any) -> pd.DataFrame:
    """An editable table. While it is on the page its data must stay, or it drops its edits."""
    drafts = _drafts(browser.identity())
    if key not in st.session_state:
        st.session_state[f"{key} start"] = drafts.get(key, start)
    edited: pd.DataFrame = st.data_editor(st.session_state[f"{key} start"], key=key, **look)
    if not edited.equals(st.session_state[f"{key} start"]) or key in drafts:
        drafts[key] = edited.reset_index(drop=True)
    return edited


def put(key: str, value: Any) -> None:
    """Set a widget's value, from a callback or before the widget is drawn."""
    st.session_state[key] = _drafts(browser.identity())[key] = value


def draft(key: str, default: Any = None) -> Any:
    """What was last typed into a widget, whether or not it is on the page."""
    return _drafts(browser.identity()).get(key, default)


def seen(key: str, stored: Stored, edited: Callable[[Stored], bool]) -> Stored:
    """What a form was filled in from, which a colleague may have changed since.

    It stays while the page is open, and beyond that for as long as it has been `edited`.
    """
    key = f"seen {key}"
    if url.just_arrived() or key not in st.session_state:
        earlier = draft(key)
        put(key, earlier if earlier is not None and edited(earlier) else stored)
    return cast(Stored, st.session_state[key])


def forget(key: str) -> None:
    """Have a form that was closed look at what is stored again, unless it has been edited."""
    st.session_state.pop(f"seen {key}", None)


def edition(form: str) -> str:
    """The part of a form's keys that changes once it has been used, so that it starts empty."""
    return f"{form} {_drafts(browser.identity()).get(form, '')}"


def clearer(form: str) -> Callable[[], None]:
    """A function that begins the form's next edition. An action or a job may call it."""
    drafts = _drafts(browser.identity())
    return lambda: drafts.update({form: new_id()})


@st.cache_resource(max_entries=200, ttl="12h", show_spinner=False)
def _drafts(identity: str) -> dict[str, Any]:
    """A browser's drafts, which are in the server's memory alone."""
    return {}
