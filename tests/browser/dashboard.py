"""A real dashboard process, and a real Chromium to drive it."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.forks import launch

# Chromium otherwise calls its makers in the background.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_ENDED = '[data-testid="stApp"][data-test-script-state="notRunning"]'


def find_chromium(playwright):
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    found = [*map(shutil.which, names), playwright.chromium.executable_path]
    return next((path for path in found if path and Path(path).exists()), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(log, command=None, port_flag="--port", port=None):
    """Gives the process and its address. It inherits the test's settings and folder."""
    port, headless = port or free_port(), {"STREAMLIT_SERVER_HEADLESS": "true"}
    with log.open("a") as output:
        if command:
            streams = {"stdout": output, "stderr": output, "env": os.environ | headless}
            process = subprocess.Popen([*command, port_flag, str(port)], **streams)
        else:
            process = launch(port_flag, port, log=output, environment=headless)
    url = f"http://127.0.0.1:{port}"
    try:
        with httpx.Client() as client:
            while not _answers(client, url):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
        yield process, url
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def _answers(client, url):
    try:
        return client.get(f"{url}/_stcore/health").is_success
    except httpx.TransportError:
        return False


def settle(page):
    """Wait until the page's script has run to its end."""
    page.wait_for_timeout(150)
    page.wait_for_selector(_ENDED)


def loaded(page):
    page.get_by_role("heading", level=1).wait_for()
    page.wait_for_function("'sipBenchOpen' in window")
    settle(page)


def open_view(page, url):
    """As one of the dashboard's own links does, which is far quicker than loading it again."""
    page.evaluate(
        """url => {
            const app = document.querySelector("[data-testid=stApp]");
            const ended = new Promise((resolve, reject) => {
                const idle = () => app.dataset.testScriptState === "notRunning";
                const end = () => idle() && resolve(watch.disconnect());
                // On a busy machine a short run is drawn all at once, and never seen as running.
                const watch = new MutationObserver((changes) =>
                    changes.some((change) => change.attributeName) ? end() : setTimeout(end, 2000)
                );
                const attributeFilter = ["data-test-script-state"];
                watch.observe(app, { attributeFilter, childList: true, subtree: true });
                setTimeout(reject, 90_000, new Error(`${url} was not drawn`));
            });
            sipBenchOpen(url);
            return ended;
        }""",
        url,
    )


def press(page, name):
    """Twice, as an impatient person does."""
    page.get_by_role("button", name=name).first.dblclick()
    settle(page)


def hammer(page, name):
    """Clicks at many intervals, which the browser does not take for a double click."""
    page.get_by_role("button", name=name, exact=isinstance(name, str)).evaluate(
        """async (button) => {
            for (const pause of [0, 0, 30, 100, 300]) {
                await new Promise((resolve) => setTimeout(resolve, pause));
                button.click();
            }
        }"""
    )
    settle(page)


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    settle(page)


def pick(page, name):
    """One of a row of buttons."""
    page.get_by_role("radio", name=name, exact=True).click()
    settle(page)


def reload(page):
    page.reload()
    loaded(page)


def listen(page):
    """Gives a list that gathers all that the server sends, from the next loading of the page."""
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    return frames


def leaked(frames, secrets, *, beside):
    """`beside` is text that must be there, which shows that the frames can be read."""
    received = b"".join(frames)
    assert beside.encode() in received
    return [secret for secret in secrets if secret.encode() in received]


def text(page, wanted):
    return page.get_by_test_id("stText").filter(has_text=wanted)


def fill(page, label, text, role="textbox"):
    """Streamlit takes a value when its box loses the focus."""
    box = page.get_by_role(role, name=label)
    box.fill(text)
    box.blur()
    settle(box.page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def unfold(page, label):
    """What is in an expander moves while it slides open, and a click would slip off it."""
    summary = page.locator("summary", has_text=label)
    summary.click()
    page.locator("details[open]:not([style*=height])", has=summary).wait_for()


def download(page, label):
    with page.expect_download() as started:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).click()
    return started.value.path().read_text("utf-8-sig")


def candidate(page):
    """The column of the last candidate in a new experiment."""
    return page.locator("[class*=st-key-candidate-column]").last
