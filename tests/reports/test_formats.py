import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sip_bench.api.workspace import DOMAINS
from sip_bench.core.money import dollars, unit_cost
from sip_bench.core.records.judges import RulesJudge
from sip_bench.core.records.runs import judged_by
from sip_bench.core.text import one_line, printable
from sip_bench.reports.formats import FORMATS
from sip_bench.reports.report import Report
from sip_bench.reports.writers.markdown import fenced, inline
from sip_bench.runs.result_files import read_results
from sip_bench.tables.files import File
from tests.fakes.models import shape_of, text_of
from tests.hostile import CONTROLS, FORMULA, MARKUP

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
ANSWERS = {"one": FORMULA, "two": f"```\n{MARKUP}", "three": CONTROLS}


@pytest.fixture
def printed(db, models, cli):
    """A run half a point under its baseline, whose names, cases and answers are hostile."""
    rows = [
        {"id": f"{FORMULA}{n}", "input": f"{n} {MARKUP}", "category": MARKUP + n} for n in ANSWERS
    ]
    Path("cases.json").write_text(json.dumps(rows))
    suite = cli("setup", "--name", MARKUP, "--cases", "cases.json", "--json").json["benchmark_id"]

    def answer(body, score):
        if shape_of(body):
            return {"reason": MARKUP, "score": score}
        return ANSWERS[text_of(body).split()[0]]

    for score in (8, 7.5):
        models.answer = lambda body, score=score: answer(body, score)
        done = cli("run", "--suite", suite, "--label", MARKUP, "--rubric", MARKUP, "--json")
    return lambda name: cli("report", "--run-id", done.json["run_id"], "--format", name).out


def leaves(markdown):
    return [leaf for token in MARKDOWN.parse(markdown) for leaf in token.children or [token]]


def test_hostile_text_stays_text_in_every_format_and_in_the_terminal(printed, cli):
    found = leaves(printed("md"))
    assert not {leaf.type for leaf in found} & {"image", "link_open", "html_inline", "html_block"}
    assert f"INCONCLUSIVE: {MARKUP}" in [leaf.content for leaf in found]
    assert f"{ANSWERS['two']}\n" in [leaf.content for leaf in found if leaf.type == "fence"]

    header, *rows = csv.reader(io.StringIO(printed("csv")), quoting=csv.QUOTE_NONNUMERIC)
    first = dict(zip(header, rows[0], strict=True))
    assert (first["output"], first["case_id"]) == (f"'{FORMULA}", f"'{FORMULA}one")
    assert (first["difference"], first["score"]) == (-0.5, 7.5)

    suite = ElementTree.fromstring(printed("junit")).find("testsuite")
    assert (suite.get("name"), suite.get("tests"), suite.get("failures")) == (MARKUP, "4", "3")
    assert MARKUP in suite.find("testcase/failure").text

    everything = "".join([*map(printed, FORMATS), cli("list").out])
    assert MARKUP in cli("list").out
    assert not set(everything) & set("\x1b\x07\x00")


def test_a_report_reads_back_whole_and_leads_with_the_recommendation(printed):
    written = json.loads(printed("json"))
    again = json.loads(
        FORMATS["json"].write(
            Report(DOMAINS["cases"], read_results(File("r", printed("json").encode()), DOMAINS))
        )
    )
    for part in ("run", "suite", "cases", "trials", "spend", "counts", "mean", "cost_usd"):
        assert again[part] == written[part]
    text = printed("md")
    assert text.index("could be chance") < text.index("Cohen") < text.index("## Cases")
    assert text.startswith(printed("summary"))


def test_in_csv_a_score_of_zero_differs_from_none(cli):
    Path("a.csv").write_text("id,score\na,0.5\nb,1\n")
    Path("b.csv").write_text("id,score\na,0\nb,\n")
    sheet = cli("compare", "a.csv", "b.csv", "--scale", "0:1", "--format", "csv").out
    assert [row["score"] for row in csv.DictReader(io.StringIO(sheet))] == ["0.0", ""]


@given(st.text(alphabet="ab1 \n\\`*_[]()<>|$~&#!:/.-+=@;", min_size=1).filter(str.strip))
def test_any_text_shows_as_itself_in_markdown(text):
    shown = [leaf for leaf in leaves(inline(text)) if not leaf.type.startswith("paragraph")]
    assert [(leaf.type, leaf.content) for leaf in shown] == [("text", one_line(text))]
    assert [leaf.content for leaf in leaves(fenced(text))] == [printable(text) + "\n"]


@pytest.mark.parametrize(
    ("cost", "shown"),
    [
        (None, "unknown"),
        (0, "$0.00"),
        (1e-6, "$0.000001"),
        (-1e-17, "$0.00"),
        (-0.25, "-$0.25"),
        (1234, "$1,234"),
    ],
)
def test_only_a_cost_of_nothing_reads_as_nothing(cost, shown):
    assert dollars(cost) == shown


def test_a_trials_cost_keeps_two_digits_however_small_it_is():
    shown = list(map(unit_cost, (0.0000234, -0.0000004, 0.0123, 0, None)))
    assert shown == ["$0.000023", "-$0.0000004", "$0.012", "$0.00", "unknown"]


def test_a_label_names_its_judge_once_however_often_the_run_is_judged_again():
    first, second = (RulesJudge(name=name) for name in ("rules, strict", "rules"))
    label = judged_by("Short", first)
    assert judged_by(label, first) == label == "Short, judged by rules, strict"
    assert judged_by(label, second) == "Short, judged by rules"
