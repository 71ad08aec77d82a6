"""Streamlit's server, run in this process behind our sign-in."""

import asyncio
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import click
import streamlit as st
from streamlit.web.cli import main as streamlit

from sip_bench.api import access, service
from sip_bench.core.errors import InputError
from sip_bench.ui.gate import password_in_force


def run_server(host: str, port: int) -> None:
    options = [f"--server.address={host}", f"--server.port={port}"]
    if not access.is_loopback(host):
        options.append("--server.allowedHosts=*")  # Its names are unknown; the password guards it.
    with suppress(click.Abort):  # The server raises Ctrl-C again once it has shut down.
        streamlit(["run", str(_app_script()), *options], standalone_mode=False)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    _announce()
    yield
    await asyncio.to_thread(service.stop)


def _announce() -> None:
    host, port = st.get_option("server.address") or "localhost", st.get_option("server.port")
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    print(f"Sip Bench is at {url}", flush=True)
    with suppress(InputError):  # Every page says what is wrong with the settings.
        if password_in_force() is None:
            link = f"{url}/?key={access.LINK_KEY}"
            print(f"It is open to your user alone. If it turns you away, use {link}", flush=True)
    # The browser gets the plain address, since other users can read a command's arguments.
    if access.is_loopback(host) and not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _app_script() -> Path:
    """A wheel holds it inside the package; a checkout, beside it."""
    package = Path(__file__).parents[1]
    installed = package / "dashboard" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"
