"""A real dashboard process, and a real Chromium to drive it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

# Chromium otherwise calls its makers in the background.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium(playwright):
    names = ("chromium", "chromium-browser", "google-chrome")
    found = [*map(shutil.which, names), playwright.chromium.executable_path]
    return next((path for path in found if path and Path(path).exists()), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(log, command=(sys.executable, "-m", "sip_bench"), port_flag="--port"):
    """Gives the process and its address. It inherits the test's settings and folder."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, port_flag, str(port)],
            env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
            stdout=output,
            stderr=output,
        )
    try:
        while not _answers(url):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        yield process, url
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def _answers(url):
    try:
        return httpx.get(f"{url}/_stcore/health").is_success
    except httpx.TransportError:
        return False


def settle(page):
    """Wait until the page's script has run to its end."""
    page.wait_for_timeout(150)
    page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]')


def fill(page, label, text, role="textbox"):
    """Streamlit takes a value when its box loses the focus."""
    box = page.get_by_role(role, name=label)
    box.fill(text)
    box.blur()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def unfold(page, label):
    """What is in an expander moves while it slides open, and a click would slip off it."""
    summary = page.locator("summary", has_text=label)
    summary.click()
    page.wait_for_function(
        "box => box.open && !box.style.height", arg=summary.locator("..").element_handle()
    )


def download(page, label):
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).click()
    return started.value.path().read_text("utf-8-sig")
