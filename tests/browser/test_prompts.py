import pytest
from playwright.sync_api import expect

from sip_bench import api
from sip_bench.runs.options import RunOptions
from sip_bench.store import runs
from tests.browser.dashboard import fill, follow, press, settle
from tests.workspaces import run_to_end, workspace

FIRST = "Answer ![x](/image.png) for $5 and $6: {{input}}"
SECOND = "Answer briefly: {{input}}"


@pytest.fixture
def baseline(db, models):
    """Made before the browser starts, whose event loop would be in the run's way."""
    suite = api.suites.save_messages(workspace(db), "greetings", ["Hello", "Habari"])
    return run_to_end(db, suite, RunOptions(temperature=0.2))


def test_a_prompt_is_edited_saved_labelled_and_run_against_the_baseline(db, baseline, visit):
    page = visit("/prompts?name=prompt")
    expect(page.get_by_text("The baseline ran with this very text")).to_be_visible()
    fill(page, "Text", "[system]")
    expect(page.get_by_text("The prompt prompt is empty.").first).to_be_visible()
    press(page, "Undo edits")
    expect(page.get_by_role("textbox", name="Text")).to_have_value("{{input}}")

    fill(page, "Text", FIRST)
    expect(page.locator("ins")).to_have_text(FIRST.removesuffix("{{input}}"))
    press(page, "Save as a version")
    expect(page.get_by_text("Saved as local version 1.")).to_be_visible()
    expect(page.get_by_text("In use now: the built-in text")).to_be_visible()

    press(page, "Give it a label")
    fill(page, "Label", "production")
    press(page, "Label this text")
    expect(page.get_by_text("In use now: local version 1")).to_be_visible()
    expect(page.get_by_role("combobox", name="Start from")).to_have_value("Local version 1")
    expect(page.get_by_role("button", name="Label this text")).to_have_count(0)

    fill(page, "Text", SECOND)
    expect(page.locator("ins").first).to_have_text("briefly")
    follow(page, "Suites")
    page.get_by_role("heading", name="Suites").wait_for()
    follow(page, "Prompts")
    expect(page.get_by_role("textbox", name="Text")).to_have_value(SECOND)
    settle(page)
    press(page, "Try it against the baseline")
    press(page, "Run the experiment")
    page.wait_for_url("**/experiment?*")

    run = runs.newest_first(db)[0]
    used = run.variant.prompts["prompt"]
    assert (used.text, used.source, used.version) == (SECOND, "local", 2)
    assert (run.baseline_id, run.variant.temperature) == (baseline.id, 0.2)
