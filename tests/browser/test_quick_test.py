import csv
import io
import json
import re

from playwright.sync_api import expect

from sip_bench.store import runs, suites
from tests.browser.dashboard import download, fill, settle
from tests.fakes.youtube import YouTubeServer
from tests.sums import wait_until

CHARTS = ["Score distribution", "Score by dimension", "Predicted against real"]


def charts(page):
    return page.locator(".js-plotly-plot .gtitle")


def test_with_no_key_one_click_gives_a_report(visit):
    page = visit()
    page.get_by_role("button", name="Try the invented sample channel").click()
    expect(page.get_by_role("heading", name="DEPLOY")).to_be_visible()
    expect(charts(page)).to_have_text(CHARTS)
    expect(page.get_by_text("Every title, figure and comment is invented")).to_be_visible()

    report = json.loads(download(page, "JSON"))
    assert (report["label"], report["comparison"]["baseline"]["label"]) == (
        "title-baseline",
        "chance",
    )
    assert download(page, "Markdown").startswith("# DEPLOY: title-baseline")
    assert len(list(csv.DictReader(io.StringIO(download(page, "CSV"))))) == 100


def test_a_real_channels_file_gives_a_report_with_no_key(visit, outside_data):
    page = visit()
    page.locator("input[type=file]").set_input_files(outside_data / "channels/cooking.csv")
    expect(page.get_by_text("cooking.csv: ")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Run quick test").click()
    expect(charts(page)).to_have_text(CHARTS)
    report = json.loads(download(page, "JSON"))
    assert report["counts"]["scored"] == 100
    assert report["auc"] > 0.70


def test_a_pasted_channel_reaches_its_report_though_the_tab_closes(db, visit, models, monkeypatch):
    with YouTubeServer() as youtube:
        for name, value in youtube.settings.items():
            monkeypatch.setenv(name, value)
        page = visit()
        for pasted, cause in [("https://example.com/@x", "YouTube"), ("@nobody", "@nobody")]:
            fill(page, "YouTube channel", pasted)
            page.get_by_role("button", name="Run quick test").click()
            expect(page.get_by_test_id("stText").first).to_contain_text(cause)
            settle(page)
        assert suites.newest_first(db) == []

        fill(page, "YouTube channel", "https://www.youtube.com/@workshop/videos?si=abc")
        expect(page.get_by_text(re.compile(r"about \$.*30 cases can detect"))).to_be_visible()
        page.get_by_role("button", name="Run quick test").click()
        page.wait_for_url(re.compile("task="))
        watched = page.url.removeprefix(page.served_at)
        page.goto("about:blank")
        wait_until(lambda: [run for run in runs.newest_first(db) if run.status == "complete"])

    visit(watched)
    expect(page.get_by_role("heading", name="BASELINE")).to_be_visible()
    expect(page.get_by_text("30 of 30", exact=True)).to_be_visible()
    expect(page.get_by_text(re.compile("directional accuracy, .*: Remark"))).to_be_visible()
    page.get_by_text("Show its 6 calls").click()
    expect(page.get_by_text(re.compile("final-report · gpt-6.1-terra"))).to_be_visible()
