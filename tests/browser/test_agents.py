"""Tools, transcripts and images, on the pages that take and show them."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.dashboard import candidate, fill, press
from tests.fakes.shop import ShopModel
from tests.gateway.agents import plain
from tests.tools import TOOLS, calling

ACCOUNT = '{"account": "A1"}'


@pytest.fixture
def baseline(db, models, cli, closed_url):
    def answer(body):
        done = body["messages"][-1]["role"] == "tool"
        return "Refunded" if done else calling("refund", ACCOUNT)

    models.answer = answer
    Path("tools.json").write_text(json.dumps(TOOLS))
    Path("sip-benchmark.toml").write_text(
        f'[providers.gpu]\nurl = "{models.url}/gpu/v1"\n[tools.refund]\nresult.refunded = true'
    )
    Image.new("RGB", (4, 4)).save("own.png")
    images = [{"type": "image", "url": url} for url in ("own.png", f"{closed_url}/far.png")]
    Path("cases.json").write_text(json.dumps([{"id": "c", "input": images, "check": "arguments"}]))
    Path("brief.txt").write_text("Be brief.")
    cli("setup", "--name", "bank", "--cases", "cases.json")
    flags = ["--model", "gpu:a", "--prompt", "brief.txt", "--tools", "tools.json", "--json"]
    return cli("run", "--suite", "bank", *flags).json["run"]


def test_calls_of_tools_are_shown_and_the_form_starts_from_the_baselines(baseline, visit):
    page = visit(f"/runs?run={baseline['id']}&view=answers&case=c")
    calls = page.get_by_test_id("stCode").filter(
        has_text=f'refund({ACCOUNT})\n→ {{"refunded": true}}'
    )
    expect(calls).to_have_count(1)
    expect(page.get_by_alt_text("An image in the message").first).to_be_visible()

    visit(f"/new_experiment?suite={baseline['suite_id']}")
    expect(page.get_by_text("1 to 8 calls")).to_be_visible()
    expect(page.get_by_text("The model is sent the same requests")).to_be_visible()

    visit("/side_by_side")
    fill(page, "Message", "Refund me")
    fill(page, "Models", "gpu:a\ngpu:b")
    page.get_by_text("Offer tools").click()
    fill(page, "Tools that the models may call", json.dumps(TOOLS))
    press(page, "Send")
    expect(calls).to_have_count(2)


def test_an_agent_is_changed_from_the_form_and_its_steps_are_compared(db, cli, visit, monkeypatch):
    with ShopModel() as provider:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "the-agents-own-key")
        provider.choose = lambda body: "refund" if "Please" in str(body) else "lookup"
        shutil.copy(plain.__file__, "plain.py")
        Path("sip-benchmark.toml").write_text('[targets.shop]\nfunction = "plain:answer"')
        Path("cases.csv").write_text("id,question,expected\nc,Where is order 1?,state-1")
        cli("setup", "--name", "orders", "--cases", "cases.csv")
        flags = ["--target", "shop", "--record", "--judge", "contains", "--json"]
        baseline = cli("run", "--suite", "orders", *flags).json["run"]

        page = visit(f"/new_experiment?suite={baseline['suite_id']}")
        candidate(page).get_by_role("textbox", name="System message").fill("Please the customer.")
        page.keyboard.press("Control+Enter")
        press(page, "Run the experiment")
        expect(page.get_by_text("change its code: replace the system").first).to_be_visible()

    newest = cli("list", "--json").json["benchmarks"][0]["runs"][0]["run_id"]
    visit(f"/compare?baseline={baseline['id']}&candidate={newest}&view=answers&case=c")
    expect(page.get_by_text("2 steps, 1 tool call")).to_have_count(2)
    expect(page.get_by_text("parts from the baseline here")).to_have_count(1)
    expect(page.get_by_test_id("stCode").filter(has_text='refund({"order": "1"})')).to_have_count(1)
