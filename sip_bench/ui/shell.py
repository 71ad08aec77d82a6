"""What every page begins with."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from sip_bench.api import service
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import browser, once, tasks, url
from sip_bench.ui.login import offer_sign_out
from sip_bench.ui.notices import problems_shown

MARK, _LOGO = ((browser.ASSETS / f"{name}.svg").read_text("utf-8") for name in ("mark", "logo"))


@contextmanager
def page(title: str, purpose: str) -> Iterator[Workspace]:
    """Draw the heading, and show an error of ours as a message."""
    st.set_page_config(page_title=f"{title} · Sip Bench", page_icon=MARK, layout="wide")
    st.logo(_LOGO, size="large", icon_image=MARK)
    url.arrive(title.lower().replace(" ", "_"))
    browser.equip()
    with problems_shown():
        offer_sign_out()
        once.follow_up()
        with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
            st.title(title, anchor=False, width="content")
            st.caption(purpose)
        ws = service.workspace()
        tasks.show_under_way(ws)
        yield ws
