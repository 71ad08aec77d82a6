"""Tools, transcripts and images, on the pages that take and show them."""

import json
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.dashboard import fill, press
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

    visit(f"/runs?suite={baseline['suite_id']}&start=variant")
    expect(page.get_by_text("1 to 8 calls")).to_be_visible()
    expect(page.get_by_text("The model is sent the same requests")).to_be_visible()

    visit("/side_by_side")
    fill(page, "Message", "Refund me")
    fill(page, "Models", "gpu:a\ngpu:b")
    page.get_by_text("Offer tools").click()
    fill(page, "Tools that the models may call", json.dumps(TOOLS))
    press(page, "Send")
    expect(calls).to_have_count(2)
