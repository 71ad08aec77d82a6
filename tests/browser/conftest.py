import os
import re
import socket
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.dashboard import QUIET, find_chromium, loaded, open_view, serving

PATIENCE_MS = int(os.environ.get("SIP_BENCH_TEST_PATIENCE_MS", "90000"))
FRUGAL = "--js-flags=--single-threaded --no-turbofan --no-flush-bytecode --min-semi-space-size=32"
"""A page lives for seconds, so optimising its scripts and sweeping up after them do not pay."""
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def port():
    """One for every dashboard, so that the browser compiles its scripts only once."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        number = reserved.getsockname()[1]
        if sys.platform != "linux":  # which alone lets a server share it
            reserved.close()
        yield number


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("chromium")


# Playwright keeps an event loop running in this thread, which other tests' `asyncio.run` would
# trip over. So it lives for one test at a time.
@pytest.fixture
def page(port, profile, closed_url, monkeypatch):
    """Any request for something other than the dashboard is blocked, and fails the test."""
    only_ours = [
        f"--proxy-server={closed_url}",
        f"--proxy-bypass-list=<-loopback>;127.0.0.1:{port}",
    ]
    monkeypatch.setenv("NODE_COMPILE_CACHE", f"{profile}-driver")
    with sync_playwright() as playwright:
        if not (chromium := find_chromium(playwright)):
            give_up = pytest.fail if os.environ.get("SIP_BENCH_TEST_BROWSER") else pytest.skip
            give_up("No Chromium found. Install it, or run: python3 start.py browser")
        with playwright.chromium.launch_persistent_context(
            profile,
            executable_path=chromium,
            args=[*QUIET, FRUGAL, *only_ours],
            viewport={"width": 1280, "height": 1600},
            reduced_motion="reduce",
        ) as browser:
            browser.clear_cookies()
            page, asked = browser.new_page(), []
            page.set_default_timeout(PATIENCE_MS)
            page.served_at = f"http://127.0.0.1:{port}"
            page.on("request", lambda request: asked.append(request.url))
            yield page
    assert [url for url in asked if not url.removeprefix("blob:").startswith(page.served_at)] == []


@pytest.fixture
def visit(db, page, port, tmp_path):
    """Opens a path of the dashboard, which starts at the first visit with the settings by then."""
    log = tmp_path / "dashboard.log"
    with ExitStack() as stack:

        def go(path="/", *, fresh=False):
            """A fresh visit loads the page again, as a reload does."""
            if not log.exists():
                page.dashboard, _ = stack.enter_context(serving(log, port=port))
            url = page.served_at + path
            if page.url.startswith(page.served_at) and page.url != url and not fresh:
                open_view(page, url)
            else:
                page.goto(url)
                loaded(page)
            return page

        yield go
        page.close()
    # Streamlit itself logs a traceback when a tab closes in mid-message; ours are what count.
    said = log.read_text() if log.exists() else ""
    assert not re.search(r'File ".*/(sip_bench|pages)/', said), said
