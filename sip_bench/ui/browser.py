"""What a visitor's browser remembers between reloads, and our script and styles for it."""

import json
import secrets
from importlib.resources import files
from urllib.parse import quote, unquote

import streamlit as st

from sip_bench.reports.writers.html import TEMPLATES

ASSETS = files("sip_bench.ui") / "assets"
YEAR_SECONDS = 365 * 24 * 3600


def identity() -> str:
    """A random name for this browser."""
    if not recall("browser"):
        remember("browser", secrets.token_hex(12))
    return recall("browser")


def recall(name: str) -> str:
    """Cookies arrive only when the page loads, so those set since then come first."""
    sent = st.context.cookies.get(cookie_name(name))
    return _set_here().get(name, unquote(sent) if isinstance(sent, str) else "")


def remember(name: str, value: str) -> None:
    """The cookie reaches the browser with the next run of the page."""
    _set_here()[name] = value


def equip() -> None:
    """Send our cookies, styles and script. Every run of a page starts with this."""
    identity()
    cookies = [
        f"{cookie_name(name)}={quote(value)}; path=/; samesite=strict; max-age={YEAR_SECONDS}"
        for name, value in _set_here().items()
    ]
    baking = "".join(f"document.cookie = {json.dumps(cookie)};" for cookie in cookies)
    styles = (path.read_text("utf-8") for path in (TEMPLATES / "blocks.css", ASSETS / "page.css"))
    st.html(f"<style>{''.join(styles)}</style>")
    with st.container(key="script"):
        run(baking + (ASSETS / "page.js").read_text("utf-8"))


def run(script: str) -> None:
    """Run a script of ours in the browser. It must never hold a text from outside."""
    st.html(f"<script>{script}\n</script>", unsafe_allow_javascript=True)


def _set_here() -> dict[str, str]:
    values: dict[str, str] = st.session_state.setdefault("cookies", {})
    return values


def cookie_name(name: str) -> str:
    """A host's ports share their cookies, and two dashboards must not."""
    return f"sip_bench_{st.get_option('server.port')}_{name}"
