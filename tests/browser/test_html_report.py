from playwright.sync_api import expect

from sip_bench.reports.formats import FORMATS
from tests.reports import shop


def test_the_report_draws_filters_and_searches_with_no_network(page):
    errors = []
    page.on("pageerror", errors.append)
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(FORMATS["html"].write(shop.comparison(answer="</script><img src=x.png>")))
    expect(page.get_by_role("heading", level=1)).to_contain_text("DEPLOY Policy first")
    expect(page.locator("figure .barlayer:has(.point)")).to_have_count(2)

    rows = page.locator(".answers tbody tr:visible")
    expect(rows).to_have_count(25)
    expect(rows.first).to_contain_text("</script><img src=x.png>")
    page.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(90)
    page.get_by_label("Which cases").select_option("Worse")
    expect(rows).to_have_count(6)
    page.get_by_label("Category", exact=True).select_option("repairs")
    page.get_by_role("searchbox").fill("ORDER 26 ")
    expect(rows).to_have_count(1)
    page.get_by_role("searchbox").fill("no such words")
    expect(page.get_by_text("No case fits.")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert errors == []
