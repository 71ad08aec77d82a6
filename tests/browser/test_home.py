import re

from playwright.sync_api import expect

from tests.browser.dashboard import follow, pick, press


def test_both_samples_run_with_no_key_and_every_job_can_be_found_again(visit):
    page = visit("/")
    press(page, "Run a sample")
    expect(page.get_by_role("heading", name="DEPLOY")).to_be_visible()
    follow(page, "Home")
    expect(page.get_by_role("heading", name="Latest decisions")).to_be_visible()
    press(page, "Run a sample")
    press(page, "Test a channel")
    answer = page.get_by_text(re.compile(r"^On Sample workshop .* beats chance"))
    expect(answer).to_be_visible()

    follow(page, "Home")
    rows = page.get_by_role("table", name="Jobs").locator("tbody tr")
    expect(rows.last).to_have_text(re.compile("new prompt.*finished.*a shop's support", re.S))
    pick(page, "Failed")
    expect(page.get_by_text("There are none of these")).to_be_visible()
    pick(page, "Finished")
    rows.first.click()
    expect(answer).to_be_visible()
