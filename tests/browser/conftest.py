import os
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.dashboard import QUIET, find_chromium, serving, settle

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


# Playwright keeps an event loop running in this thread, which other tests' `asyncio.run` would
# trip over. So it lives for one test at a time.
@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        if not (chromium := find_chromium(playwright)):
            give_up = pytest.fail if os.environ.get("SIP_BENCH_TEST_BROWSER") else pytest.skip
            give_up("No Chromium found. Install it, or run: python3 start.py browser")
        with playwright.chromium.launch(executable_path=chromium, args=QUIET) as launched:
            yield launched


@pytest.fixture
def page(browser):
    """Any request for something other than the dashboard is blocked, and fails the test."""
    page = browser.new_page(viewport={"width": 1280, "height": 1600})
    page.set_default_timeout(PATIENCE_MS)
    page.served_at = "about:"
    strays = []

    def block(route):
        strays.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(page.served_at), block)
    yield page
    assert strays == []


@pytest.fixture
def visit(db, page, tmp_path):
    """Opens a path of the dashboard, which starts at the first visit with the settings by then."""
    log = tmp_path / "dashboard.log"
    with ExitStack() as stack:

        def go(path="/"):
            if page.served_at == "about:":
                _, page.served_at = stack.enter_context(serving(log))
            page.goto(page.served_at + path)
            page.get_by_role("heading", level=1).wait_for()
            settle(page)
            return page

        yield go
        page.close()
    # Streamlit itself logs a traceback when a tab closes in mid-message; ours are what count.
    said = log.read_text() if log.exists() else ""
    assert not re.search(r'File ".*/(sip_bench|pages)/', said), said
