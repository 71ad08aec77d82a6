import json
import os
import re
import signal
import socket
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from sip_bench.store import runs, suites
from tests.browser.dashboard import (
    fill,
    leaked,
    listen,
    reload,
    serving,
    settle,
    text,
)
from tests.fakes.agents import is_gone
from tests.fakes.models import shape_of, text_of
from tests.hostile import MARKUP
from tests.sums import add_sums, wait_until
from tests.workspaces import workspace

APP = Path(__file__).parents[2] / "app.py"
PAGES = [
    "",
    "new_experiment",
    "suites",
    "runs",
    "compare",
    "side_by_side",
    "review",
    "prompts",
    "settings",
]


def websocket_status(url, host):
    port = int(url.rpartition(":")[2])
    headers = [f"Host: {host}:{port}", "Upgrade: websocket", "Connection: Upgrade"]
    headers += ["Sec-WebSocket-Key: c2lwIGJlbmNoIHRlc3RzIQ==", "Sec-WebSocket-Version: 13"]
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall("\r\n".join(["GET /_stcore/stream HTTP/1.1", *headers, "", ""]).encode())
        return int(connection.recv(100).split()[1])


def test_the_password_guards_every_page_session_and_download(db, page, port, monkeypatch, tmp_path):
    monkeypatch.setenv("SIP_BENCH_PASSWORD", "open sesame")
    suite = add_sums(db, 3, "A private suite")
    frames = listen(page)
    command = [sys.executable, "-m", "streamlit", "run", APP]
    with serving(tmp_path / "log", command, "--server.port", port) as (process, url):
        listening = psutil.Process(process.pid).net_connections()
        assert {c.laddr.ip for c in listening if c.status == "LISTEN"} == {"127.0.0.1"}
        assert websocket_status(url, "localhost") == 403
        assert {httpx.get(f"{url}/{path}").status_code for path in PAGES} == {401}

        page.goto(f"{url}/suites?suite={suite.id}")
        for typed, shown in [("wrong", "not the password"), ("open sesame", "Export")]:
            assert not any(b"private suite" in frame for frame in frames)
            page.get_by_role("textbox", name="Password").fill(typed)
            page.get_by_role("button", name="Sign in").click()
            expect(page.get_by_text(shown).first).to_be_visible()
        assert any(b"private suite" in frame for frame in frames)
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("button", name="Export").click()
        refused = httpx.get(download.value.url)
        assert (refused.status_code, "Password" in refused.text) == (401, True)

        other_tab = page.context.new_page()
        other_tab.goto(f"{url}/runs")
        other_tab.get_by_role("button", name="Sign out").click()
        for tab in (other_tab, page):
            tab.bring_to_front()
            expect(tab.get_by_role("button", name="Sign in")).to_be_visible()


def test_without_a_password_only_the_owner_and_the_printed_link_get_in(visit, tmp_path):
    page = visit()
    url = page.served_at
    assert websocket_status(url, "localhost") == 101
    assert websocket_status(url, "rebound.example") == 403
    [link] = re.findall(r"http\S+key=\S+", (tmp_path / "dashboard.log").read_text())
    # Behind a proxy the socket's owner says nothing of the visitor.
    with httpx.Client(headers={"X-Forwarded-For": "127.0.0.1"}, follow_redirects=True) as client:
        assert [client.get(each).status_code for each in (url, f"{url}/?key=wrong")] == [401, 401]
        assert [client.get(each).status_code for each in (link, url)] == [200, 200]
    if sys.platform != "win32":
        os.kill(page.dashboard.pid, signal.SIGINT)
        wait_until(lambda: is_gone(page.dashboard.pid))
        assert "Traceback" not in (tmp_path / "dashboard.log").read_text()


def test_a_saved_key_is_used_but_never_shown_again(db, models, visit, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    frames = listen(page := visit("/settings"))
    for key, said in (("sk-a-first-try", "saved"), ("sk-typed-on-the-page", "replaced")):
        page.get_by_role("textbox", name="OpenAI").fill(key)
        page.get_by_role("button", name="Save keys").click()
        expect(page.get_by_text(f"OpenAI: {said}.")).to_be_visible()
        expect(page.get_by_role("button", name="Forget OpenAI")).to_be_visible()
        settle(page)

    reload(page)
    page.get_by_role("button", name="Test the connections").click()
    expect(page.get_by_text("OpenAI: it accepts the key")).to_be_visible()
    expect(page.get_by_text("1 worker on duty")).to_be_visible()
    sent = [request.headers.get("authorization") for request in models.received]
    assert "Bearer sk-typed-on-the-page" in sent
    assert leaked(frames, ["sk-typed"], beside="accepts the key") == []


@pytest.fixture
def hostile(db, models, cli):
    """Markup in every name, title, case, answer, reason and prompt. Gives the pages to look at.

    Every form of URL that the first release had is among them.
    """

    def answer(body):
        if shape_of(body) == "Grade":
            return {"reason": MARKUP, "score": 7 + (f"{MARKUP} 0.2" in text_of(body))}
        return None if shape_of(body) else f"{MARKUP} {body['temperature']}"

    models.answer = answer
    cases = [{"input": f"{MARKUP} {n}", "category": f"{MARKUP} {n % 2}"} for n in range(6)]
    Path("cases.json").write_text(json.dumps(cases))
    cli("setup", "--name", MARKUP, "--description", MARKUP, "--cases", "cases.json")
    for heat in (0.1, 0.2):
        Path("prompt.txt").write_text(f"{MARKUP} {heat} {{{{input}}}}")
        flags = ["--label", MARKUP, "--rubric", MARKUP, "--prompt", "prompt.txt"]
        cli("run", "--suite", MARKUP, "--temperature", heat, *flags)
    right, left = (run.id for run in runs.newest_first(db))
    own = suites.find(db, MARKUP).id
    case, *_ = suites.case_summaries(db, suites.find(db, own))

    videos = [
        {
            "channel": MARKUP,
            "title": f"{MARKUP} {n}",
            "views": 9 + n * 37 % 101,
            "date": f"{2020 + n // 12}-{1 + n % 12:02}-20",
        }
        for n in range(24)
    ]
    Path("videos.json").write_text(json.dumps(videos))
    cli("setup", "--name", "videos", "--channels", "videos.json", "--model", "none")
    guess = cli("run", "--suite", "videos", "--target", "chance", "--judge", "rules", "--json")
    workspace(db).prompts.promote([workspace(db).prompts.save("help", MARKUP)])
    chat = cli("side-by-side", "--message", MARKUP, "--models", "a/one,b/two", "--json").json["id"]
    return [
        "/",
        f"/quick_test?run={guess.json['run_id']}",
        f"/new_experiment?suite={own}",
        f"/experiment?id={runs.find(db, right).experiment_id}",
        "/suites",
        f"/suites?suite={own}",
        f"/runs?run={right}",
        f"/runs?suite={own}",
        f"/compare?baseline={left}&candidate={right}&candidate={right}",
        f"/compare?baseline={left}&candidate={right}&view=cost",
        f"/compare?baseline={left}&candidate={right}&view=answers",
        f"/compare?baseline={left}&candidate={right}&view=answers&case={case.id}",
        "/side_by_side",
        f"/side_by_side?id={chat}",
        f"/review?side_by_side={chat}",
        f"/review?left={left}&right={right}",
        f"/review?run={right}",
        f"/review?run={right}&view=scores",
        "/prompts?name=help",
    ]


def test_hostile_text_shows_as_typed_on_every_page_and_fetches_nothing(hostile, visit):
    for path in hostile:
        page = visit(path)
        main = page.get_by_test_id("stMain")
        expect(main).to_contain_text(MARKUP)
        expect(main.locator("img, b, .katex, [data-testid=stException]")).to_have_count(0)

    fill(visit("/quick_test"), "YouTube channel", MARKUP)
    page.get_by_role("button", name="Run quick test").click()
    expect(text(page, "<b>d</b>").first).to_be_visible()
    settle(page)
