"""Public case files and a team's own agent, each taken through a new experiment."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from sip_bench import api
from sip_bench.tables.files import File
from sip_bench.youtube.sources.sample import sample_channel
from tests.browser.dashboard import candidate, choose, download, fill, settle, unfold
from tests.fakes.agents import write
from tests.fakes.channels import build, run
from tests.fakes.models import shape_of, text_of
from tests.workspaces import import_suite

RUBRIC = "Follows both turns."
FILES = ("gsm8k_200", "mt_bench", "openai_evals_50")
AGENT = """
    const { history } = JSON.parse(require("fs").readFileSync(0, "utf8"));
    console.log(JSON.stringify({ predicted_percentile: history.length % 100 }));
"""


@pytest.fixture
def ideas(db, models):
    """A channel suite whose baseline is the built-in agent, run before the browser has a loop."""
    suite, _ = build(db, sample_channel())
    run(db, suite, judge="rules")
    return suite


def start(page):
    """The report of the run that the form describes."""
    page.get_by_role("button", name=re.compile("Run the (experiment|baseline)")).click()
    expect(page.get_by_role("button", name="JSON")).to_be_visible()
    settle(page)
    return json.loads(download(page, "JSON"))


@pytest.mark.skipif(not shutil.which("node"), reason="the agent needs Node.js")
def test_public_files_and_a_node_agent_run_from_the_page(db, models, ideas, visit, outside_data):
    files = {name: outside_data / f"cases/{name}.jsonl" for name in FILES}
    rows = {
        name: [*map(json.loads, file.read_text("utf-8").splitlines())]
        for name, file in files.items()
    }
    write("agent.js", AGENT)
    write("sip-benchmark.toml", '[targets.our-agent]\ncommand = "node agent.js"')

    def reply_with(text):
        models.received.clear()
        models.answer = lambda body: {"reason": "Seen.", "score": 8} if shape_of(body) else text

    def open_form(name):
        suite = import_suite(db, api.suites.read_file(File.read(files[name]), {}), name)
        visit(f"/new_experiment?suite={suite.id}")

    page = visit("/suites?from=file")
    page.locator("input[type=file]").set_input_files(files["gsm8k_200"])
    expect(page.get_by_text("200 cases. Columns: input = question")).to_be_visible()
    page.get_by_role("button", name="Create suite").click()
    page.get_by_role("button", name="Run this suite").click()
    reply_with("It comes to $18.")
    expect(page.get_by_role("combobox", name="Judge")).to_have_value("number")
    report = start(page)
    eighteens = sum(row["answer"].endswith("#### 18") for row in rows["gsm8k_200"])
    assert (report["counts"]["scored"], len(models.chats)) == (200, 200)
    assert report["mean"] == eighteens / 200 > 0

    open_form("mt_bench")
    reply_with("A reply.")
    fill(page, "Rubric", RUBRIC)
    report = start(page)
    categories = {row["category"] for row in rows["mt_bench"]}
    assert {name: part["mean"] for name, part in report["by_category"].items()} == dict.fromkeys(
        categories, 8
    )
    assert {len(trial["output"]) for trial in report["trials"]} == {2}
    assert sum(RUBRIC in text_of(chat) for chat in models.chats) == len(rows["mt_bench"])
    unfold(page, "all the figures")
    expect(page.get_by_role("heading", name="By category")).to_be_visible()

    open_form("openai_evals_50")
    reply_with("bar")
    choose(page, "Judge", "exact")
    bars = sum(row["ideal"] == "bar" for row in rows["openai_evals_50"])
    assert start(page)["mean"] == bars / 50 > 0

    visit(f"/new_experiment?suite={ideas.id}")
    candidate(page).get_by_role("combobox", name="Target").click()
    page.get_by_role("option", name="our-agent").click()
    expect(page.get_by_text("Target: our-agent")).to_be_visible()
    [report] = start(page)["candidates"]
    assert report["counts"]["scored"] == report["comparison"]["paired"] == 10
    expect(page.get_by_text("our-agent, on ")).to_be_visible()
