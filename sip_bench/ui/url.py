"""The URL is the whole view: what a page shows is read from it, and each change is a step Back."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from sip_bench.core.records import new_id
from sip_bench.ui import browser

Value = str | int | bool | Sequence[str] | None
_HOME = "home"
_PAGE, _UNSEEN, _JUST_CHANGED = "url page", "url changes", "url just changed"
_JUST_ARRIVED = "url just arrived"


@dataclass(frozen=True)
class View:
    """A page, by the name of its script, and its parameters."""

    page: str
    params: Mapping[str, Value] = field(default_factory=dict)

    @property
    def query(self) -> dict[str, list[str]]:
        return {name: texts for name, value in self.params.items() if (texts := _texts(value))}

    @property
    def href(self) -> str:
        path = "" if self.page == _HOME else self.page
        return f"./{path}?{urlencode(self.query, doseq=True)}"


def view(page: str, /, **params: Value) -> View:
    return View(page, params)


def here(**changes: Value) -> View:
    """This view with some parameters changed. None removes one."""
    current = {name: st.query_params.get_all(name) for name in st.query_params}
    return View(st.session_state[_PAGE], current | st.session_state[_UNSEEN] | changes)


def link(label: str, to: View, icon: str | None = None) -> None:
    st.page_link(f"pages/{to.page}.py", label=label, icon=icon, query_params=to.query)


def button(label: str, to: View, **look: Any) -> None:
    if st.button(label, **look):
        go(to)


def go(to: View) -> None:
    """Open a view, which ends this run of the script."""
    if to.page != st.session_state[_PAGE]:
        # `st.switch_page` would leave a step in the history: this page with that one's parameters.
        browser.run(f"sipBenchOpen({json.dumps(to.href)}); // {new_id()}")
        st.stop()
    st.query_params.from_dict(to.query)
    st.rerun()


def change(**changes: Value) -> None:
    """Change parameters from a widget's callback."""
    # A click can leave the browser before it hears of the change before, so that one is repeated.
    pin(**changes)
    st.query_params.from_dict(here().query)
    st.session_state[_JUST_CHANGED] = True


def pin(**params: Value) -> None:
    """What the page chose by default goes into its links, and into the URL at the next change."""
    st.session_state[_UNSEEN] = st.session_state[_UNSEEN] | params


def bound(
    name: str,
    default: Value = None,
    among: Collection[Any] | None = None,
    *,
    resets: Collection[str] = (),
) -> dict[str, Any]:
    """The arguments that tie a widget to a parameter, whose type is that of the default.

    A value that is not `among` the widget's options gives the default. A change removes the
    parameters that it `resets`.
    """
    key = f"url {st.session_state[_PAGE]} {name}"
    st.session_state[key] = read(name, default, among)

    def follow() -> None:
        value = st.session_state[key]
        change(**dict.fromkeys(resets), **{name: None if value == default else value})

    return {"key": key, "on_change": follow}


def select(
    label: str,
    name: str,
    options: Collection[Any],
    default: Value = None,
    *,
    resets: Collection[str] = (),
    **look: Any,
) -> Any:
    """Draw a list that is tied to a parameter. A mapping gives each option's title."""
    title = options.__getitem__ if isinstance(options, Mapping) else str
    first = None if default is None else 0  # Only a list with no default can be emptied.
    tied = bound(name, default, options, resets=resets)
    return st.selectbox(label, options, first, title, **look, **tied)


def pick(
    label: str,
    name: str,
    titles: Mapping[str, str],
    default: str | None,
    *,
    resets: Collection[str] = (),
    **look: Any,
) -> Any:
    """Draw a row of buttons that is tied to a parameter."""
    look = {"label_visibility": "collapsed", **look, **bound(name, default, titles, resets=resets)}
    return st.segmented_control(
        label, titles, format_func=titles.__getitem__, required=True, **look
    )


def section(label: str, name: str) -> Any:
    """Draw a section that unfolds, and is tied to a parameter."""
    return st.expander(label, read(name, False), **bound(name, default=False))


def read(name: str, default: Value = None, among: Collection[Any] | None = None) -> Any:
    given = st.query_params.get_all(name)
    if not given:
        return default
    value: Value = given[-1]
    match default:
        case list():
            return [each for each in dict.fromkeys(given) if among is None or each in among]
        case bool():
            value = value == "yes"
        case int():
            value = int(given[-1]) if given[-1].isdecimal() and len(given[-1]) < 10 else default
    return value if among is None or value in among else default


def arrive(page: str) -> None:
    """Note which page is being drawn. Every run of a page starts with this."""
    st.session_state[_JUST_ARRIVED] = st.session_state.get(_PAGE) != page
    st.session_state[_PAGE] = page
    if not st.session_state.pop(_JUST_CHANGED, False):
        st.session_state[_UNSEEN] = {}


def just_arrived() -> bool:
    """Whether this run follows a reload, or a visit to another page."""
    return bool(st.session_state[_JUST_ARRIVED])


def _texts(value: Value) -> list[str]:
    match value:
        case None | "":
            return []
        case bool():
            return ["yes" if value else "no"]
        case str() | int():
            return [str(value)]
    return list(value)
