"""What every page begins with."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from sip_bench.api import access, service
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import browser, gate, once, tasks, url
from sip_bench.ui.notices import note, problems_shown

MARK, _LOGO = ((browser.ASSETS / f"{name}.svg").read_text("utf-8") for name in ("mark", "logo"))


@contextmanager
def page(title: str, purpose: str) -> Iterator[Workspace]:
    """Draw the heading, and show an error of ours as a message."""
    st.set_page_config(page_title=f"{title} · Sip Bench")
    st.logo(_LOGO, size="large", icon_image=MARK)
    url.arrive(title.lower().replace(" ", "_"))
    browser.equip()
    with problems_shown():
        _offer_sign_out()
        once.follow_up()
        with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
            st.title(title, anchor=False, width="content")
            st.caption(purpose)
        ws = service.workspace()
        tasks.show_under_way(ws)
        yield ws


def start_here(advice: str) -> None:
    """End a page that has nothing to show before a first experiment."""
    note(advice)
    url.button("New experiment", url.view("new_experiment"), type="primary", icon=":material/add:")
    st.stop()


def _offer_sign_out() -> None:
    """End the page's script if its visitor has just signed out."""
    if (password := gate.password_in_force()) is None:
        return
    token = st.context.cookies.get(browser.cookie_name(gate.SIGN_IN), "")
    with st.sidebar:
        if not access.SIGN_INS.holds(token, password):
            browser.run("location.reload();")
            st.stop()
        st.button("Sign out", icon=":material/logout:", on_click=access.SIGN_INS.end, args=[token])
        browser.run((browser.ASSETS / "sign_in.js").read_text("utf-8"))
