import csv
import io
import json
import os
import re
import signal
import threading

import pytest
from playwright.sync_api import expect

from sip_bench.core.money import dollars
from sip_bench.store import calls, runs, suites
from tests.browser.dashboard import choose, download, fill, follow, pick, press, settle, text
from tests.sums import THREE, add_sums, by_skill, priced, wait_until
from tests.workspaces import workspace


@pytest.fixture
def sums(db, models, monkeypatch):
    """The model is right on half of them, unless its prompt gives it another skill."""
    monkeypatch.setenv("LLM_MODEL", "x/gets-5")
    models.answer = by_skill
    return add_sums(db, 30)


def verdict(page, name):
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    settle(page)


def try_prompt(page, prompt):
    fill(page, "Text", prompt)
    press(page, "Run against the baseline")
    follow(page, "Compare case by case")
    expect(page.get_by_role("heading", name="What changed")).to_be_visible()


def test_a_better_prompt_is_deployed_and_promoted_and_a_worse_one_rejected(db, sums, visit):
    page = visit("/runs")
    expect(page.get_by_text("60 calls")).to_be_visible()
    page.get_by_role("button", name="Start", exact=True).click()
    verdict(page, "BASELINE")

    try_prompt(visit("/prompts"), "gets-9 {{input}}")
    verdict(page, "DEPLOY")
    expect(page.locator("ins")).to_have_text("gets-9")
    picture = page.get_by_role("table", name="The difference in each metric and category")
    rows = [
        r"^Score goal: 6.00 → 8.40.*\+2.40.*better",
        "^Failures",
        "^Cost",
        "^Wait",
        "^even",
        "^odd",
    ]
    expect(picture.locator("tbody tr")).to_have_text([*map(re.compile, rows)])
    titles = ["Score distribution", "Change in each case"]
    expect(page.locator(".js-plotly-plot .gtitle")).to_have_text(titles)
    assert workspace(db).prompts.in_use("prompt").source == "built-in"
    better = json.loads(download(page, "JSON"))["run_id"]
    press(page, "Promote")
    press(page, "Yes, promote it")
    expect(text(page, "is now the suite's baseline")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Yes, promote it")).to_have_count(0)
    expect(page.locator("body")).not_to_contain_text(re.compile(f"{better}|--model"))
    assert workspace(db).prompts.in_use("prompt").text == "gets-9 {{input}}"
    assert suites.find(db, "sums").baseline_id == better

    visit("/prompts?name=prompt")
    expect(page.get_by_role("combobox", name="Start from")).to_have_value("Local version 1")
    expect(page.get_by_role("textbox", name="Text")).to_have_value("gets-9 {{input}}")
    try_prompt(page, "gets-2 {{input}}")
    verdict(page, "REJECT")
    expect(page.get_by_role("button", name="Promote")).to_have_count(0)
    press(page, "Read what got worse")
    expect(page.get_by_text("21 cases of 30.")).to_be_visible()
    first_row = page.get_by_role("table", name="Answers").locator("tbody tr").first
    expect(first_row.locator(".score")).to_have_text(["✓ 9", "✕ 3▼ 6"])
    sheet = list(csv.DictReader(io.StringIO(download(page, "Download these answers"))))
    assert (len(sheet), "Maybe -7" in sheet[0].values()) == (21, True)
    first_row.click()
    expect(page.locator("del").first).to_contain_text("Surely")
    expect(page.locator("ins").first).to_contain_text("Maybe")

    worse, _, first = runs.newest_first(db)
    visit(f"/compare?baseline={first.id}&candidate={better}&candidate={worse.id}")
    expect(page.get_by_text("With 2 candidates, each must pass a stricter test")).to_be_visible()
    choose(page, "Look into", worse.label)
    verdict(page, "REJECT")

    follow(page, "Runs")
    listed = [r"REJECT-4\.20.*\$0\.06", r"DEPLOY\+2\.40.*\$0\.06.*Prompt", r"6\.00\$0\.06"]
    history = page.get_by_role("table", name="Runs").locator("tbody tr")
    expect(history).to_have_text([*map(re.compile, listed)])


def test_a_run_is_capped_resumed_and_cancelled_on_the_page_and_outlives_its_closing(
    db, sums, models, visit, tmp_path
):
    def held_after(count):
        released = threading.Event()
        models.answer = lambda body: (
            (len(models.received) <= count or released.wait()) and by_skill(body)
        )
        return released

    def resume(calls_before):
        page.get_by_role("button", name="Resume").click()
        wait_until(lambda: len(models.received) > calls_before)

    def stored():
        return sum(part.calls for part in calls.spend(db, run_id=run.id))

    log = tmp_path / "dashboard.log"
    page = visit("/runs")
    fill(page, "Cap on cost", "0.01", role="spinbutton")
    fill(page, "Most calls at once", "2", role="spinbutton")
    page.get_by_role("button", name="Start", exact=True).dblclick()
    verdict(page, "INCOMPLETE")
    expect(page.get_by_text(re.compile(r"past the cap of \$0.01"))).to_be_visible()
    [run] = runs.newest_first(db)

    released = held_after(sent := len(models.received))
    fill(page, "Cap on cost", "1", role="spinbutton")
    resume(sent)
    expect(page.get_by_role("link", name="1 run under way")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The run was cancelled")).to_be_visible()
    wait_until(lambda: "was cancelled" in log.read_text())
    sent = len(models.received)
    released.set()
    wait_until(lambda: stored() == sent)
    cost = page.get_by_test_id("stMetric").filter(has_text="Cost")
    expect(cost).to_contain_text(dollars(sent / 1000))
    settle(page)

    released = held_after(sent)
    resume(sent)
    os.kill(page.dashboard.pid, signal.SIGINT)
    wait_until(lambda: runs.find(db, run.id).status == "stopped")
    released.set()
    page.dashboard.join()
    assert page.dashboard.exitcode == 0
    assert f"sip-benchmark resume --run-id {run.id}" in log.read_text()
    assert stored() == len(models.received)


@pytest.fixture
def judged_apart(sums, cli):
    """A baseline under a model's judging, and a better run under a check's."""
    for model, judge in (("x/gets-2", "x/judge"), ("x/gets-9", "number")):
        cli("run", "--suite", "sums", "--model", model, "--judge", judge)


def test_runs_are_judged_again_started_together_and_chosen_on_the_page(db, judged_apart, visit):
    page = visit("/compare")
    choose(page, "Baseline", "x/gets-2")
    choose(page, "Candidates", "x/gets-9")
    page.keyboard.press("Escape")
    expect(page.get_by_text("different judges (x/judge and number)")).to_be_visible()
    page.get_by_role("button", name="Judge again").click()
    verdict(page, "DEPLOY")
    page.get_by_role("button", name="Make this the baseline").click()
    expect(page.get_by_text("This is the suite's baseline")).to_be_visible()

    follow(page, "This suite's runs")
    pick(page, re.compile("Start a run"))
    fill(page, "Variants to run at once", "2", role="spinbutton")
    second = page.get_by_role("textbox", name="Model", exact=True).nth(1)
    second.fill("x/gets-1")
    second.blur()
    expect(page.get_by_text("x/gets-1, judged by x/judge")).to_be_visible()
    page.get_by_role("button", name="Start", exact=True).click()
    wait_until(lambda: [run.status for run in runs.newest_first(db)] == ["complete"] * 5)
    expect(page.locator(".js-plotly-plot .points .point")).to_have_count(4)

    page.get_by_role("link", name="Compare the latest").click()
    verdict(page, "REJECT")
    choose(page, "Baseline", "x/gets-2")
    verdict(page, "INCONCLUSIVE")
    assert f"baseline={runs.newest_first(db)[-1].id}" in page.url
    pick(page, "Answers")
    pick(page, "Better")
    expect(page.get_by_text("No case fits these filters")).to_be_visible()


def test_ticked_models_run_at_one_press_and_the_cheapest_good_one_is_named(db, sums, models, visit):
    models.answer = priced
    page = visit("/runs?start=models")
    choose(page, "Judge", "number")
    fill(page, "Margin", "20", role="spinbutton")
    for model in THREE:
        page.get_by_role("combobox", name="Models").fill(model)
        page.get_by_role("option", name=model).click()
        settle(page)
    page.keyboard.press("Escape")
    expect(page.get_by_text(f"{THREE[2]}, judged by number. 30 calls")).to_be_visible()
    press(page, "Run them all")

    expect(page.get_by_text(f"Choose {THREE[1]}: ")).to_contain_text("saves $8.00 per 1,000 cases")
    rows = page.get_by_role("table", name="Models").locator("tbody tr")
    expect(rows.last).to_have_text(re.compile(r"worse than the best0.400.25 to 0.58.*\$0.10"))
    expect(page.locator(".js-plotly-plot .legendtext")).to_contain_text("Frontier")
    assert len(models.chats) == 90
