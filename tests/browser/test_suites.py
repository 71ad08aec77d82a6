import json
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect

from sip_bench.api.workspace import DOMAINS
from sip_bench.core.records import now
from sip_bench.store import suites
from sip_bench.suites.export import read_export
from sip_bench.tables.files import File
from tests.browser.dashboard import (
    choose,
    download,
    fill,
    follow,
    pick,
    press,
    reload,
    settle,
    unfold,
)
from tests.workspaces import import_suite

HOSTILE = "![x](http://127.0.0.1:9/x.png) <b>bold</b> `a|b` $5 and $6"


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)


def test_a_case_file_is_remapped_stored_exported_edited_and_deleted(db, visit):
    page = visit("/suites")
    pick(page, "A file of cases")
    page.get_by_text("Cases: CSV").wait_for()
    upload(page, "mine.csv", f"Ask;Right\n{HOSTILE};007")
    expect(page.get_by_text("No column is the input")).to_be_visible()
    settle(page)
    unfold(page, "Choose the columns")
    choose(page, "Expected", "Right")
    expect(page.get_by_text("input = Ask, expected = Right")).to_be_visible()
    fill(page, "Name", HOSTILE)
    visit("/settings")
    visit("/suites", fresh=True)
    press(page, "Create suite")
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()

    [suite] = suites.newest_first(db)
    assert page.url.endswith(f"?suite={suite.id}")
    assert json.loads(download(page, "Export"))["cases"][0]["truth"] == {"expected": ["007"]}

    page.get_by_text("Edit", exact=True).click()
    page.get_by_text("Replace the cases with a file's").click()
    page.get_by_text("Cases: CSV").wait_for()
    upload(page, "more.csv", "input\nOne\nTwo")
    press(page, "Save as a new version")
    expect(page.get_by_text("2 cases in version 2")).to_be_visible()
    settle(page)
    choose(page, "Version", "Version 1")
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()

    press(page, "Delete")
    expect(page.get_by_text(f'"{HOSTILE}", with its')).to_be_visible()
    press(page, "Delete for good")
    expect(page.get_by_text("There are no suites yet")).to_be_visible()
    assert suites.newest_first(db) == []
    expect(page.get_by_text("mine.csv")).to_have_count(0)
    pick(page, "Typed cases")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("")


def test_channels_are_never_paths_and_old_youtube_data_is_flagged(db, visit):
    export = read_export(
        File.read(Path(__file__).parent.parent / "fixtures/channel-v1.suite.json"), DOMAINS
    )
    aged = export.model_copy(update={"fetched_at": now() - timedelta(days=31)})
    page = visit(f"/suites?suite={import_suite(db, aged, 'Old').id}")
    expect(page.get_by_text("from YouTube's API 31 days ago")).to_be_visible()
    expect(page.get_by_role("button", name="Rebuild")).to_be_visible()

    follow(page, "All suites")
    expect(page.get_by_text("its data is old")).to_be_visible()
    Path("private.csv").write_text("title,views\nSecret,1")
    press(page, "New suite")
    pick(page, "Channels")
    fill(page, "YouTube channels", str(Path("private.csv").resolve()))
    press(page, "Create suite")
    expect(
        page.get_by_text("Paste the channel's @handle").or_(
            page.get_by_text("Open it in a browser")
        )
    ).to_be_visible()

    page.get_by_text("Use the sample channel").click()
    fill(page, "YouTube channels", "")
    press(page, "Create suite")
    expect(page.get_by_text("30 cases. Created on")).to_be_visible()
    page.get_by_role("table", name="Cases").get_by_role("link").first.click()
    expect(page.get_by_text("What a target is told")).to_be_visible()

    visit(f"/suites?from=channels&name={quote(suites.newest_first(db)[0].name)}&more=9")
    expect(page.get_by_role("spinbutton", name="Cases per tier")).to_have_value("20")


def test_typed_cases_outlast_a_reload_and_become_a_suite(db, visit):
    page = visit("/suites?from=typed")
    table = page.get_by_test_id("stDataFrame")
    table.locator("canvas").first.wait_for()
    table.click(position={"x": 150, "y": 52})
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill("Is postage free?")
    page.keyboard.press("Enter")
    expect(table.locator("td", has_text="Is postage free?")).to_be_attached()
    fill(page, "Name", "Typed")
    reload(page)
    press(page, "Create suite")
    expect(page.get_by_role("link", name="Is postage free?")).to_be_visible()
    assert suites.find(db, "Typed").case_count == 1


def test_an_upload_keeps_its_truth_back_and_can_go_without_what_is_unsupported(db, visit):
    page = visit("/suites")
    pick(page, "A file of cases")
    page.get_by_text("Cases: CSV").wait_for()
    upload(page, "a.csv", "Question,Rationale,Gold,__expected\nWhy?,So,Ore,javascript: true")
    expect(page.get_by_text('lacks: "javascript"')).to_be_visible()
    page.get_by_text("Skip what is unsupported", exact=True).click()
    expect(page.get_by_text("not shown to any target: Rationale.")).to_be_visible()
    settle(page)
    choose(page, "Further columns that a target is given", "Rationale")
    expect(page.get_by_text("A target is given: Question, Rationale.")).to_be_visible()
