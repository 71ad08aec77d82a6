import csv
import io

import pytest

from sip_bench.api import grid
from sip_bench.reports.grid import Order, Show, as_csv
from sip_bench.ui.markup import marked
from tests.fakes.coach import finished_run, new_suite
from tests.hostile import FORMULA
from tests.workspaces import workspace


@pytest.fixture
def three(db):
    """The baseline and two candidates. The last one fails on the last case."""
    suite = new_suite(db, ["Tea?", "Coffee?", "Milk?", "Juice?"])
    return [
        finished_run(db, suite, "base", ["a", "b", "c", "d"], [5, 5, 5, 5]),
        finished_run(db, suite, "one", [FORMULA, "Black TEA", "c", "d"], [5.2, 9, 4, 5]),
        finished_run(db, suite, "two", ["a", "b", "c", None], [5, 3, 5, 5]),
    ]


def numbers(cases):
    return [int(case.removeprefix("case-")) for case in cases]


def test_cases_are_filtered_and_sorted_by_how_the_runs_differ(db, three):
    found = grid.of(workspace(db), three)
    assert {show: numbers(found.cases(show)) for show in Show} == {
        "all": [0, 1, 2, 3],
        "disagree": [1, 2, 3],
        "worse": [1, 2, 3],
        "better": [0, 1],
        "failed": [3],
    }
    assert {order: numbers(found.cases(order=order)) for order in Order} == {
        "loss": [3, 1, 2, 0],
        "gain": [1, 0, 2, 3],
        "spread": [1, 3, 2, 0],
        "lowest": [3, 1, 2, 0],
        "suite": [0, 1, 2, 3],
    }
    assert grid.holding(workspace(db), three, "tea") == {"case-0", "case-1"}
    assert grid.holding(workspace(db), three, "%") == set()


def test_the_sheet_has_every_runs_answer_and_no_formula(db, three):
    sheet = as_csv(workspace(db), three, ["base", "one", "two"], ["case-3", "case-0"])
    failed, first = csv.DictReader(io.StringIO(sheet))
    assert [first[f"{run}: answer"] for run in ("base", "one", "two")] == ["a", f"'{FORMULA}", "a"]
    assert (failed["input"], failed["two: answer"], float(failed["two: score"])) == (
        "Juice?",
        "",
        1,
    )


def test_a_diff_marks_whole_words_and_keeps_markup_as_text():
    assert marked("Send it <b>today", "Send it <b>tomorrow") == (
        "<span>Send it &lt;b&gt;<del>today</del><ins>tomorrow</ins></span>"
    )
