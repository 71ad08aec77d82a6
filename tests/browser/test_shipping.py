"""From the form to a decision, and what follows it."""

import csv
import io
import json
import os
import re
import signal
import threading
import zipfile

import pytest
from playwright.sync_api import expect

from sip_bench.core.money import dollars
from sip_bench.store import calls, runs, suites
from tests.browser.dashboard import (
    candidate,
    choose,
    download,
    fill,
    press,
    settle,
    text,
)
from tests.sums import THREE, add_sums, by_skill, priced, wait_until, write_sums
from tests.workspaces import workspace


@pytest.fixture
def skilled(models, monkeypatch):
    """The model is right on half of the sums, unless its prompt gives it another skill."""
    monkeypatch.setenv("LLM_MODEL", "x/gets-5")
    models.answer = by_skill


@pytest.fixture
def sums(db, skilled):
    return add_sums(db, 30)


def verdict(page, name):
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    settle(page)


def test_a_file_and_two_prompts_reach_a_verdict_in_five_clicks_and_the_winner_ships(
    db, skilled, visit
):
    page = visit("/")
    page.evaluate("window.clicks = 0; addEventListener('mousedown', () => clicks++, true)")
    page.get_by_role("button", name="New experiment").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload", exact=True).click()
    chooser.value.set_files(write_sums(30))
    expect(page.get_by_role("combobox", name="Judge")).to_have_value("number")
    boxes = page.get_by_role("textbox", name="Prompt")
    for box, prompt in ((boxes.first, "gets-5 {{input}}"), (boxes.last, "gets-9 {{input}}")):
        box.click()
        box.fill(prompt)
        box.blur()
        expect(boxes.last).to_have_value(prompt)
        settle(page)
    expect(page.locator("ins")).to_have_text("9")
    expect(page.get_by_text("must: no private data leaks")).to_be_visible()
    expect(page.get_by_text("2 variants on 30 cases, judged by number")).to_be_visible()
    page.get_by_role("button", name="Run the experiment").click()
    verdict(page, "DEPLOY")
    assert page.evaluate("clicks") == 5

    picture = page.get_by_role("table", name="The difference in each metric and category")
    expect(picture.get_by_role("row", name=re.compile("0.50 → 0.90.*better"))).to_be_visible()
    titles = page.locator(".js-plotly-plot .gtitle")
    expect(titles).to_contain_text(["Score against", "Score distribution", "Change in each case"])
    expect(page.get_by_role("table", name="Answers")).to_be_visible()
    assert json.loads(download(page, "JSON"))["verdict"] == "DEPLOY"
    better, suite = runs.newest_first(db)[0], suites.find(db, "sums")
    assert workspace(db).prompts.in_use("prompt").source == "built-in"
    press(page, "Promote")
    press(page, "Yes, promote it")
    expect(text(page, "is now the suite's baseline")).to_be_in_viewport()
    expect(page.locator("body")).not_to_contain_text(re.compile(f"{better.id}|--model"))
    assert suites.find(db, "sums").baseline_id == better.id

    press(page, "Try another change")
    expect(boxes.first).to_have_value("gets-9 {{input}}")
    expect(boxes.first).to_be_disabled()
    fill(candidate(page), "Prompt", "gets-2 {{input}}")
    choose(page, "A case to try them on", "What is 4 + 1?")
    press(page, "Try this case")
    expect(page.locator(".diff", has_text="Maybe")).to_be_visible()
    settle(page)
    press(page, "Run the experiment")
    verdict(page, "REJECT")
    expect(page.get_by_role("button", name="Promote")).to_have_count(0)
    press(page, "Read what got worse")
    expect(page.get_by_text("21 cases of 30.")).to_be_visible()
    sheet = list(csv.DictReader(io.StringIO(download(page, "Download these answers"))))
    assert (len(sheet), "Maybe -7" in sheet[0].values()) == (21, True)
    page.get_by_role("table", name="Answers").locator("tbody tr").first.click()
    expect(page.locator("del").first).to_contain_text("Surely")

    visit(f"/runs?suite={suite.id}")
    history = page.get_by_role("table", name="Runs")
    for row in (r"REJECT -0\.70", r"DEPLOY \+0\.40"):
        expect(history.get_by_role("row", name=re.compile(row))).to_be_visible()
    expect(page.locator(".js-plotly-plot .points .point")).to_have_count(3)


def test_an_experiment_is_capped_resumed_and_stopped_as_one_and_outlives_the_dashboard(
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
        return sum(part.calls for run in both for part in calls.spend(db, run_id=run.id))

    log = tmp_path / "dashboard.log"
    page = visit(f"/new_experiment?suite={sums.id}")
    fill(candidate(page), "Prompt", "gets-9 {{input}}")
    page.get_by_text("Repeats, a part of the suite").click()
    fill(page, "Most calls at once", "2", role="spinbutton")
    fill(page, "Cap on cost", "0.01", role="spinbutton")
    page.get_by_role("button", name="Run the experiment").dblclick()
    verdict(page, "INCOMPLETE")
    expect(page.get_by_text(re.compile(r"The run stopped .*cap of \$0.01"))).to_be_visible()
    both = runs.newest_first(db)
    assert len(both) == 2

    released = held_after(sent := len(models.received))
    fill(page, "Cap on cost", "1", role="spinbutton")
    resume(sent)
    expect(page.get_by_role("progressbar")).to_have_count(2)
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("The run was cancelled")).to_be_visible()
    wait_until(lambda: log.read_text().count("was cancelled") == 2)
    sent = len(models.received)
    released.set()
    wait_until(lambda: stored() == sent)
    expect(text(page, f"The whole bill: {dollars(sent / 1000)}")).to_be_visible()
    settle(page)

    released = held_after(sent)
    resume(sent)
    os.kill(page.dashboard.pid, signal.SIGINT)
    wait_until(lambda: {run.status for run in runs.newest_first(db)} == {"stopped"})
    released.set()
    assert page.dashboard.wait() == 0
    assert f"sip-benchmark resume --run-id {both[0].id}" in log.read_text()
    assert stored() == len(models.received)


@pytest.fixture
def judged_apart(sums, cli):
    """A baseline under a model's judging, and a better run under a check's."""
    for model, judge in (("x/gets-2", "x/judge"), ("x/gets-9", "number")):
        cli("run", "--suite", "sums", "--model", model, "--judge", judge)


def test_a_run_under_another_judge_is_no_dead_end(db, judged_apart, visit):
    ours, theirs = runs.newest_first(db)
    page = visit("/compare")
    choose(page, "Baseline", "x/gets-2")
    choose(page, "Candidates", "x/gets-9")
    page.keyboard.press("Escape")
    expect(page.get_by_text("different judges (x/judge and number)")).to_be_visible()
    assert f"baseline={theirs.id}&candidate={ours.id}" in page.url

    visit(f"/runs?run={ours.id}")
    press(page, "Judge both alike")
    press(page, "Start judging")
    verdict(page, "DEPLOY")


def test_models_and_prompts_make_a_pick_a_matrix_and_an_experiment_file(
    db, sums, models, visit, tmp_path
):
    def add_models(names):
        for name in names:
            candidate(page).get_by_role("combobox", name="Models").fill(name)
            page.get_by_role("option", name=name).click()
            settle(page)
        page.keyboard.press("Escape")
        page.get_by_text("2. Variants").click()

    models.answer = priced
    page = visit(f"/new_experiment?suite={sums.id}")
    page.get_by_role("combobox", name="Model", exact=True).fill(THREE[0])
    page.get_by_role("option", name=THREE[0]).click()
    expect(candidate(page)).to_contain_text(THREE[0])
    page.get_by_text("Repeats, a part of the suite").click()
    fill(page, "Margin", "20", role="spinbutton")
    add_models(THREE[1:])
    expect(page.get_by_text("3 variants on 30 cases")).to_be_visible()
    press(page, "Run the experiment")
    expect(page.get_by_text(f"Choose {THREE[1]}: ")).to_contain_text("saves $8.00 per 1,000 cases")
    expect(page.locator(".js-plotly-plot .legendtext").first).to_contain_text("Frontier")
    assert len(models.chats) == 90

    visit(f"/new_experiment?suite={sums.id}")
    for prompt in ("gets-6 {{input}}", "gets-8 {{input}}"):
        if "8" in prompt:
            press(page, "Add a candidate")
        fill(candidate(page), "Prompt", prompt)
        add_models(THREE[1:2])
    with page.expect_download() as started:
        page.get_by_role("button", name="Download as an experiment file").click()
    zipfile.ZipFile(started.value.path()).extractall(".")
    visit("/new_experiment?written=sums")
    expect(page.get_by_text("5 variants on 30 cases")).to_be_visible()
    press(page, "Run the experiment")
    factors = page.get_by_role("table", name="What each factor did").locator("tbody tr")
    expect(factors).to_have_text(
        [re.compile(r"Model .*\+0\.00", re.S), re.compile(r"Prompt .*\+0\.20", re.S)]
    )
