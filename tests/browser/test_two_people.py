"""Two people who save at once. Each has a browser of their own, and neither loses a word."""

import pytest
from playwright.sync_api import expect

from sip_bench.api.workspace import load_settings
from sip_bench.store import prompts, suites
from tests.browser.dashboard import fill, loaded, open_view, press, settle, text
from tests.sums import add_sums
from tests.workspaces import workspace


@pytest.fixture
def both(visit):
    """Opens a path for two people. A tab keeps the identity that it was loaded with."""
    first = visit("/settings")
    first.context.clear_cookies()
    second = first.context.new_page()
    second.goto(first.url)
    loaded(second)

    def go(path):
        for page in (first, second):
            open_view(page, first.served_at + path)
        return first, second

    return go


def type_answer(page, row, answer):
    page.bring_to_front()
    table = page.get_by_test_id("stDataFrame")
    table.locator("canvas").first.wait_for()
    table.click(position={"x": 360, "y": 52 + 35 * row})
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill(answer)
    page.keyboard.press("Enter")
    expect(table.locator("td", has_text=answer)).to_be_attached()
    settle(page)


def test_two_people_save_one_suite_one_prompt_and_one_setting(db, both):
    suite = add_sums(db, 3)
    ann, bob = both(f"/suites?suite={suite.id}&edit=yes")
    type_answer(bob, 1, "Bob's")
    press(bob, "Save as a new version")
    expect(bob.get_by_text("3 cases in version 2")).to_be_visible()
    type_answer(ann, 0, "Ann's")
    expect(text(ann, "Someone has saved version 2 while you edit version 1")).to_be_visible()
    press(ann, "Save as a new version")
    expect(ann.get_by_text("merged with someone else's version 2")).to_be_visible()
    cases = suites.cases(db, suites.find(db, suite.id))
    assert [case.truth["expected"] for case in cases] == [["Ann's"], ["Bob's"], ["3"]]

    both("/prompts?name=prompt")
    for page, words in ((ann, "Ann's {{input}}"), (bob, "Bob's {{input}}")):
        fill(page, "Text", words)
        press(page, "Give it a label")
        fill(page, "Label", "production")
    press(bob, "Label this text")
    expect(text(bob, "In use now: local version 1")).to_be_visible()
    press(ann, "Label this text")
    expect(text(ann, "Someone else got there first")).to_contain_text("local version 1")
    expect(ann.get_by_role("textbox", name="Text")).to_have_value("Ann's {{input}}")
    press(ann, "Save as a version")
    expect(text(ann, "Saved as local version 2")).to_be_visible()
    assert prompts.newest_first(db, "prompt")[0]["text"] == "Ann's {{input}}"
    assert workspace(db).prompts.in_use("prompt").text == "Bob's {{input}}"

    both("/settings")
    fill(ann, "Judge", "x/anns")
    fill(bob, "Default model", "x/bobs")
    press(bob, "Save models")
    expect(text(bob, "Saved.")).to_be_visible()
    press(ann, "Save models")
    expect(text(ann, "Someone else got there first")).to_contain_text("Default model: x/bobs")
    press(ann, "Save models")
    expect(ann.get_by_role("textbox", name="Default model")).to_have_value("x/bobs")
    fill(bob, "Default model", "")
    press(bob, "Save models")
    expect(bob.get_by_role("textbox", name="Judge")).to_have_value("x/anns")
    expect(bob.get_by_role("textbox", name="Default model")).to_have_value("")
    assert [load_settings().get(name) for name in ("LLM_MODEL", "JUDGE_MODEL")] == [None, "x/anns"]
