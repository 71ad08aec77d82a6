import csv
import io
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from sip_bench.core.document import (
    Badge,
    Bullets,
    Details,
    Diff,
    Document,
    Heading,
    Lead,
    Paragraph,
    Quote,
    Table,
)
from sip_bench.core.money import dollars
from sip_bench.reports.formats import FORMATS
from sip_bench.reports.ranking import Ranking
from sip_bench.reports.writers import write
from tests.hostile import CONTROLS, FORMULA, MARKUP
from tests.reports import shop
from tests.sums import priced, write_sums

PRIVATE = ["ada@example.org", "4111 1111 1111 1111"]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_every_block_keeps_its_text_as_text_in_html():
    table = Table(MARKUP, [MARKUP], [[MARKUP], [Badge(MARKUP)]])
    blocks = [Heading(MARKUP), Lead(MARKUP), Paragraph(MARKUP), Bullets([MARKUP], MARKUP)]
    blocks += [Quote(MARKUP, MARKUP), Diff(MARKUP, "", MARKUP), Details(MARKUP, [table])]
    html = write(Document(MARKUP, [*blocks, Paragraph(CONTROLS)], Badge(MARKUP)), "html")
    parsed = Parsed(html)
    assert "b" not in parsed.tags
    assert parsed.texts.count(MARKUP) == 16
    assert not set(html) & set("\x1b\x07\x00\ud83d")


def test_one_document_in_the_terminal_in_markdown_and_in_a_spreadsheet():
    table = Table("", ["Name", "Score"], [[FORMULA, 0.5], [Badge("b", "good"), None]])
    blocks = [Lead("It is better."), Paragraph(""), Table("Empty", ["a"], []), table]
    document = Document("Short", blocks, Badge("DEPLOY"))
    assert write(document) == "DEPLOY: Short\nIt is better.\n\nName  Score\n=1+1  0.5\nb     –"
    assert write(document, "md") == (
        "# DEPLOY: Short\n\n**It is better.**\n\n"
        "| Name | Score |\n|---|---|\n| =1+1 | 0.5 |\n| b | – |\n"
    )
    assert write(Document("", [table]), "csv") == '"Name","Score"\n"\'=1+1",0.5\n"b",""\n'


def test_the_first_page_needs_no_statistics():
    first, _ = FORMATS["md"].write(shop.comparison()).split("## All the figures")
    assert first.startswith("# DEPLOY: Policy first\n")
    assert "It scored higher in 34 and lower in 6." in first
    assert "| Cost of 1,000 answers | \\$2.00 | \\$1.60 |" in first
    assert "+You answer a shop's customers. Give the policy first" in first
    assert not any(term in first for term in ("Cohen", "Paired p", "deviation"))


@pytest.mark.parametrize("name", ["md", "html", "junit", "json", "csv"])
def test_only_the_reports_for_programs_hold_personal_data(name):
    written = FORMATS[name].write(shop.comparison(12, answer=" or ".join(PRIVATE)))
    plain = name in ("json", "csv")
    assert [value in written for value in PRIVATE] == [plain, plain]
    assert ("[email] or [card number]" in written) is not plain


def test_a_thousand_cases_of_long_answers_fit_in_10_mb():
    html = FORMATS["html"].write(shop.comparison(1000, answer="<é> " * 700))
    assert len(html.encode()) < 10_000_000
    assert html.count("<tr data-marks") == 1000
    assert html.count("[cut to keep this file small]") == 2000


def test_a_grid_that_cannot_fit_keeps_its_first_cases_and_says_so(monkeypatch):
    monkeypatch.setattr("sip_bench.reports.writers.html._GRID_BYTES", 20_000)
    html = FORMATS["html"].write(shop.comparison())
    kept = html.count("<tr data-marks")
    assert 6 <= kept < 90
    assert f"the first {kept} of 90 cases" in html
    assert html.count("worse by 1") == 6


def test_the_pick_of_a_model_has_every_models_answers():
    reports = [shop.report(shop.results(name, 0.8, 12)) for name in ("large", "small")]
    document = Ranking(reports).document()
    rows = list(csv.DictReader(io.StringIO(write(document, "csv"))))
    assert [row["run"] for row in rows] == ["large"] * 12 + ["small"] * 12
    assert write(document, "md").count("**small: score") == 12


def test_several_candidates_are_one_report_with_a_verdict_and_a_column_for_each(cli):
    for name, score in (("old", 5), ("better", 8), ("worse", 2)):
        rows = "".join(f"c{n},{score + n % 2 * len(name) / 10}\n" for n in range(30))
        Path(f"{name}.csv").write_text(f"id,score\n{rows}")
    files = ["old.csv", "better.csv", "worse.csv"]
    markdown = cli("compare", *files, "--format", "summary").out
    assert re.findall(r"^\| (\w+)\.csv \| (\w+) \|", markdown, re.M) == [
        ("old", "baseline"),
        ("better", "DEPLOY"),
        ("worse", "REJECT"),
    ]
    assert markdown.count("stricter test") == 1
    texts = Parsed(cli("compare", *files, "--format", "html").out).texts
    assert texts.count("Baseline: old.csv") == 31
    assert cli("compare", *files, "--format", "junit").status == 2


def test_an_experiments_report_has_its_winner_its_confirmation_and_its_bill(db, models, cli):
    models.answer = priced
    write_sums(40, "cases.csv")
    for skill in (3, 10, 1):
        Path(f"{skill}.txt").write_text(f"gets-{skill} {{{{input}}}}")
    Path("sip-benchmark.toml").write_text(
        '[experiments.sums]\ncases = "cases.csv"\njudge = "number"\nholdout = 0.5\n'
        'baseline = { model = "x/small", prompt = "3.txt" }\n'
        'candidates = [{ prompt = ["10.txt", "1.txt"] }]\n'
    )
    done = cli("eval", "--json").json
    [saved] = Path("reports").glob("experiment-*.html")
    texts = Parsed(saved.read_text("utf-8")).texts
    assert done["reason"] in texts
    assert f"The cost of the whole experiment: {dollars(done['cost_usd'])}." in texts
    assert any(re.match(r"Run afresh on \d+ held-out cases, .*10.txt got DEPLOY", t) for t in texts)
    comment = cli("report", "--experiment", "latest", "--format", "comment").out
    assert comment.splitlines()[1] == "### DEPLOY: sums: 2 candidates"
    assert all(f"| {each['label']} | {each['verdict']}" in comment for each in done["candidates"])
    assert cli("report", "--experiment", done["experiment_id"], "--json").json == done
