import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sip_bench.core.errors import CallError, InputError
from sip_bench.core.records import ModelJudge
from sip_bench.judges import patterns
from sip_bench.judges.numbers import expected_number, final_number
from sip_bench.runs.metrics import offered_judges, parse_judge
from tests.fakes.agents import case, scores
from tests.workspaces import built_in, check_judge, workspace
from tests.workspaces import judge_named as named


def checked(name, output, *expected):
    [score] = scores(None, named(name), case(expected=list(expected)), output)
    assert score.dimensions[name].reason
    return score.value


@pytest.mark.parametrize(
    ("name", "expected", "right", "wrong"),
    [
        ("exact", "Paris", [" Paris\n"], ["paris", "Paris.", ["Paris"]]),
        ("exact", "café\nnoir", ["cafe\u0301\r\nnoir"], ["cafe\nnoir"]),
        ("exact", "1", [1, 1.0, "1"], [True, "1.0", "01"]),
        ("exact", '{"a":1,"b":[]}', [{"b": [], "a": 1}], [{"a": True, "b": []}, {"a": 1}]),
        ("substring", "a.c", ["xa.cx", {"k": "a.c"}], ["abc", "A.C"]),
        ("regex", r"^\d{3}$", ["123", 123], ["1234"]),
        ("json", "", ['{"a": 1}', " 3 ", {"a": 1}], ["{'a': 1}", "NaN", "```json\n{}\n```"]),
        ("json", "", [], ["[" * 100_000]),
        ("json", '{"a": [1]}', ['{ "a":[1.0] }'], ['{"a": [1, 2]}', '{"a": [true]}']),
        (
            "number",
            "5",
            ["5.", "5.00", "from 3 to 5", "- 5", 5.0, "答案是5", "**$5**"],
            ["25", "0.5", ".5"],
        ),
        ("number", "5", ["10/2", "wait...5"], ["-5", "5 or 6", "five", "1/5", "4,5"]),
        (
            "number",
            "5",
            ["On day 2, 5 are left"],
            ["3-5", "3 to 5", "(3, 5)", "1,2,5", "2026-01-05"],
        ),
        (
            "number",
            "5",
            ["5 times", "7 minus 2 is 5"],
            ["minus 5", "− 5", "5 squared", "2 times 5"],
        ),
        ("number", "5", ["at least 5"], ["the square root of 5", "more than 5", "5 and a half"]),
        ("number", "5", ["10/2 or 5", "2+3 -> 5", "<b>5</b>"], ["4 or 5", "It isn't 5", "x > 5"]),
        ("number", "5", ["She eats 4 and 5 are left"], ["4 and 5", "**4** & **5**.", "3, 4, 5"]),
        ("number", "50", ["0.5 or 50%", "20 and 30 make 50"], ["between 40 and 50", "Not 50"]),
        ("number", "-5", ["−5", "x = -5", "-$5", "$-5", "是-5"], ["5", "8-5", "F-5"]),
        ("number", "1042", ["(1,042).", r"\boxed{1{,}042}", "1\u202f042", "1.042,00"], ["1.042"]),
        ("number", "3 + 15 = 18\n#### 18", ["So 18 dollars."], ["15"]),
        ("number", "0.75", ["3/4", r"\frac{3}{4}", "0,750", "7.5e-1"], ["0.7501", "3/0"]),
        ("number", "2400000", ["2 400 000", "2'400'000", "2.4 million"], ["2 400 001", "2.4"]),
        ("number", "400", ["In 2024 400", "Step 1: 400"], ["2 400"]),
        ("number", "2.4 million", ["2,400,000", "2.4M"], ["2.4 billion", "2.4"]),
        ("number", "2.5", ["2 1/2", r"2\frac{1}{2}"], ["1/2", "21/2"]),
        (
            "number",
            "12",
            [r"\boxed{12} \text{ m}^2", "12 cm^2", "12 m²", r"\boxed{12}, as 3 checks show"],
            [r"\boxed{7}, not 12", r"\boxed{7} or \boxed{12}"],
        ),
        (
            "number",
            "18 dollars",
            ["9 * 2 = 18", "Total:\n* 18", "18/day", "18 - a fair price", "18in", r"18^\circ"],
            [r"9\sqrt{18}", "2^18", "√18", "18π", r"18\pi", "18x", "3 + 18", "x - 18", "3:18"],
        ),
        ("number", "18", ["Step 3 **18**", "So (in all) **18**"], [r"\frac{\pi}{18}", "18 + x"]),
        ("number", "9007199254740993", [], ["9007199254740992", "9" * 10_000, "1e999"]),
    ],
)
def test_a_check_passes_what_is_right_and_nothing_else(name, expected, right, wrong):
    assert [output for output in right if checked(name, output, expected) != 1] == []
    assert [output for output in wrong if checked(name, output, expected) != 0] == []


def test_any_one_expected_answer_will_do():
    assert [checked("exact", output, "a", "b") for output in "abc"] == [1, 1, 0]


@given(st.integers(-(10**12), 10**12), st.integers(0, 2), st.sampled_from(["", ".", ").", " kg"]))
def test_a_number_is_read_back_with_or_without_its_commas(digits, places, ending):
    number = Decimal(digits).scaleb(-places)
    for spelling in (f"{number:f}", f"{number:,f}"):
        assert final_number(f"From 7 and 1,200 we get {spelling}{ending}").value == number


@given(st.text("0123٣,./-e $\\{}"))
def test_no_text_breaks_the_number_reader(text):
    assert (final_number(text) is not None) == any(map(str.isdigit, text))


def test_every_worked_solution_gives_its_final_number(outside_data):
    for line in (outside_data / "cases/gsm8k_200.jsonl").read_text().splitlines():
        solution = json.loads(line)["answer"]
        assert expected_number(solution).value == int(solution.split("####")[1].replace(",", ""))


def test_a_conversation_is_checked_on_its_last_reply():
    judged = case({"input": "a", "turns": ["a", "b"]}, expected=["2"])
    assert [s.value for s in scores(None, named("exact"), judged, ["1", "2"], ["2", "1"])] == [1, 0]


def test_a_cases_own_checks_must_all_pass_and_give_the_ends_of_the_runs_scale():
    own = [
        {"name": "contains", "value": "PARIS", "ignore_case": True},
        {"name": "contains"},
        {"name": "regex", "value": "sorry", "negated": True},
    ]
    judged = case(expected=["France"], checks=own)
    good, bad = scores(
        None,
        ModelJudge(name="gpt-test", prompt=built_in("case-judge")),
        judged,
        "Paris, France",
        "Paris, sorry",
    )
    assert (good.value, bad.value) == (10, 1)
    marks = {name: part.score for name, part in bad.dimensions.items()}
    assert marks == {"contains": 10, "contains 2": 1, "not regex": 1}


def test_a_pattern_that_never_ends_leaves_the_trial_unscored(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.1)
    stuck, next_one = scores(
        None, named("regex"), case(expected=["^(a|aa)+$"]), "a" * 99 + "!", "a"
    )
    assert isinstance(stuck, CallError)
    assert "Simplify it" in str(stuck)
    assert next_one.value == 1


@pytest.mark.parametrize(
    ("name", "truth", "cause"),
    [
        ("exact", {}, "no expected answer"),
        ("contains", {"expected": [""]}, "no expected answer"),
        ("number", {"expected": ["2 and 3 #### five"]}, "holds no number"),
        *(
            ("number", {"expected": [expression]}, "The check math compares expressions")
            for expression in (r"4\sqrt{5}", "x^2", "2\\pi", "(1, 2)", "3+4i", "2024-01-05", "3:45")
        ),
        ("choice", {"expected": ["Paris"]}, "not a letter"),
        ("math", {"expected": ["It is unknown."]}, "holds no mathematics"),
        ("json", {"expected": ["{'a': 1}"]}, "not valid JSON"),
        ("regex", {"expected": ["(a"]}, "not a pattern"),
        ("regex", {"expected": ["(" * 5000]}, "not a pattern"),
        ("regex", {"expected": ["((a{1000}){1000}){1000}"]}, "repeats multiply"),
        ("json", {"checks": [{"name": "rouge"}]}, "no such check"),
        ("json", {"checks": [{"name": "json"}], "rubric": "Polite."}, "Choose a model"),
        ("json", {"checks": [{"name": "number"}]}, "no expected answer"),
    ],
)
def test_a_case_that_cannot_be_checked_is_named_before_any_call(name, truth, cause):
    cases = [case(expected=["A" if name == "choice" else "1"]), case(id="odd", **truth)]
    with pytest.raises(InputError, match=f'"odd".*{cause}'):
        check_judge(named(name), cases)


def test_judges_fit_their_kind_of_suite(db):
    ws = workspace(db)
    assert offered_judges(ws.domains["channel"], ws.settings) == ["rules"]
    assert parse_judge(ws, ws.domains["cases"], "ollama:some/model").model == "ollama:some/model"
    for name, kind in (("rules", "cases"), ("exact", "channel"), ("command:x", "cases")):
        with pytest.raises(InputError, match="Choose a model"):
            named(name, kind)
