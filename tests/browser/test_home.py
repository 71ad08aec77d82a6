import re

from playwright.sync_api import expect


def test_both_samples_run_with_no_key(visit):
    page = visit("/")
    samples = page.get_by_role("button", name="Run a sample")
    samples.first.click()
    expect(page.get_by_role("heading", name="DEPLOY")).to_be_visible()
    visit("/")
    samples.last.click()
    expect(page.get_by_text(re.compile(r"^On Sample workshop .* beats chance"))).to_be_visible()
