"""Signing out. Signing in is the job of `gate`, before any page is reached."""

import streamlit as st

from sip_bench.api import access
from sip_bench.ui import browser, gate


def offer_sign_out() -> None:
    """End the page's script if its visitor has just signed out."""
    if (password := gate.password_in_force()) is None:
        return
    token = st.context.cookies.get(gate.cookie_name(), "")
    with st.sidebar:
        if not access.SIGN_INS.holds(token, password):
            browser.run("location.reload();")
            st.stop()
        st.button("Sign out", icon=":material/logout:", on_click=access.SIGN_INS.end, args=[token])
        browser.run((browser.ASSETS / "sign_in.js").read_text("utf-8"))
