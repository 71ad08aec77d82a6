import csv
import io
import json
import re
import threading
from pathlib import Path

from playwright.sync_api import expect

from sip_bench.store import runs, suites
from tests.browser.dashboard import download, fill, settle
from tests.fakes.youtube import YouTubeServer
from tests.sums import wait_until


def charts(page):
    return page.locator(".js-plotly-plot .gtitle")


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_with_no_key_a_click_gives_an_answer_and_new_ideas_are_ranked(visit):
    page = visit("/quick_test")
    fill(page, "Cases per tier", "12", "spinbutton")
    press(page, "Try the invented sample channel")
    expect(page.get_by_text(re.compile(r"^On Sample workshop .* beats chance"))).to_be_visible()
    expect(charts(page)).to_have_text(["Calibration", "Predicted against real"])
    expect(page.get_by_role("heading", name="Worst misses")).to_be_visible()
    expect(page.get_by_text("DEPLOY")).to_have_count(0)
    expect(page.get_by_text("a failure that strikes")).to_have_count(0)
    expect(page.get_by_text("Every title, figure and comment is invented")).to_be_visible()
    report = json.loads(download(page, "JSON"))
    assert (report["verdict"], report["comparison"]["baseline"]["label"]) == ("DEPLOY", "chance")
    assert download(page, "Markdown").startswith("# On Sample workshop")

    page.get_by_text("Rate new ideas", exact=True).click()
    best = "Five mistakes that ruin a workbench lamp"
    fill(page, "Working titles", f"Stream replay: napkin rings\n{best}")
    page.get_by_role("button", name="Rate ideas").dblclick()
    page.wait_for_url(re.compile("rating="))
    page.reload()
    expect(page.get_by_text(f"1. {best}")).to_be_visible()
    expect(page.get_by_text("Track record: on 100 recent videos")).to_be_visible()
    assert next(csv.DictReader(io.StringIO(download(page, "CSV"))))["idea"] == best

    visit(f"/runs?run={report['run_id']}")
    expect(page.get_by_role("link", name="This suite's runs")).to_be_visible()
    expect(page.get_by_text(re.compile(r"^On Sample workshop"))).to_be_visible()
    expect(page.get_by_text(re.compile("DEPLOY|Promote"))).to_have_count(0)


def test_a_files_fault_is_named_and_one_with_no_dates_can_be_ranked_by_plain_views(visit):
    page = visit("/quick_test")
    Path("empty.csv").write_text("title,likes\nA,1")
    page.locator("input[type=file]").set_input_files("empty.csv")
    refusal = page.get_by_text(re.compile("empty.csv has no .*views"))
    expect(refusal).to_have_count(1)
    settle(page)
    press(page, "Run quick test")
    expect(page.get_by_text("A file above cannot be read")).to_be_visible()

    Path("plain.csv").write_text("title,views\n" + "".join(f"No. {n},{n + 1}\n" for n in range(24)))
    page.locator("input[type=file]").set_input_files("plain.csv")
    page.get_by_text("Rank by plain views", exact=True).click()
    settle(page)
    expect(page.get_by_text("--tiers")).to_have_count(0)
    press(page, "Run quick test")
    expect(page.get_by_text(re.compile(r"^On plain, the free title baseline"))).to_be_visible()


def test_a_pasted_channel_reaches_its_report_though_the_tab_closes(db, visit, models, monkeypatch):
    with YouTubeServer() as youtube:
        for name, value in youtube.settings.items():
            monkeypatch.setenv(name, value)
        page = visit("/quick_test")
        expect(page.get_by_text(re.compile(r"about \$.*30 cases can detect"))).to_be_visible()
        fill(page, "Cases per tier", "2", "spinbutton")
        page.get_by_text("Use the idea agent").click()
        fill(page, "YouTube channel", "@nobody")
        press(page, "Run quick test")
        expect(page.get_by_text("YouTube has no channel @nobody")).to_be_visible()
        expect(page.get_by_role("textbox", name="YouTube channel")).to_have_value("@nobody")
        expect(page.get_by_text("it costs nothing. So few cases")).to_be_visible()
        assert suites.newest_first(db) == []

        page.get_by_text("Use the idea agent").click()
        fill(page, "YouTube channel", "https://www.youtube.com/@workshop/videos?si=abc")
        failed, seen, respond = page.url, threading.Event(), youtube.respond
        youtube.respond = lambda request: seen.wait(90) and respond(request)
        press(page, "Run quick test")
        page.wait_for_url(lambda url: url != failed and re.search("task=|run=", url))
        watched = page.url.removeprefix(page.served_at)
        expect(
            visit("/suites", fresh=True).get_by_text(re.compile("1 job under way"))
        ).to_be_visible()
        page.goto("about:blank")
        seen.set()
        wait_until(lambda: [run for run in runs.newest_first(db) if run.status == "complete"])

    visit(watched)
    answer = re.compile(r"^On Workshop, the idea agent \(gpt-6.1-terra\) .* the title baseline")
    expect(page.get_by_text(answer)).to_be_visible()
    expect(page.get_by_text("4 of 4", exact=True)).to_be_visible()
    page.locator("table a").first.click()
    expect(page.get_by_text(re.compile("directional accuracy, .*: Remark"))).to_be_visible()
    page.get_by_text("Show its 6 calls").click()
    expect(page.get_by_text(re.compile("final-report · gpt-6.1-terra"))).to_be_visible()
