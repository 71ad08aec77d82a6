import json

import pytest

from sip_bench.core.errors import InputError
from sip_bench.core.records import Check
from sip_bench.suites.case_files import read_cases
from sip_bench.tables.files import File
from tests.fakes.agents import check


def read(text, name="cases.csv", **columns):
    return read_cases(File(name, text.encode("utf-8-sig")), columns)


def only(record):
    [case] = read(json.dumps(record), "cases.jsonl").cases
    return case


def test_other_columns_are_variables_and_no_truth_reaches_the_input():
    found = read("Question,tone,answer,solution,rubric,check\nWhy?,dry,007,secret,Be kind,number")
    [case] = found.cases
    assert case.input == {"input": "Why?", "variables": {"Question": "Why?", "tone": "dry"}}
    assert case.truth == {
        "expected": ["007"],
        "checks": [{"name": "number"}],
        "rubric": "Be kind",
        "withheld": {"solution": "secret"},
    }
    notes = " ".join(found.preview.notes)
    assert "{{tone}}" in notes
    assert "not shown to any target: solution" in notes
    assert f"Both checks and a rubric are given for 1 case: {case.id}." in notes
    assert "grades the answers that pass their checks" in notes


def test_an_id_follows_the_input_alone():
    [first] = read("question,tone,answer\nWhy?,dry,a").cases
    [same] = read("TONE;Category;Prompt;Ideal\ndry;new;Why?;b").cases
    [other] = read("question,tone,answer\nWhy?,warm,a").cases
    assert first.id == same.id != other.id


def test_repeats_and_blank_inputs_are_left_out_and_said_to_be():
    found = read("input,expected\na,1\na,1\n,2\na,3")
    assert [case.id[12:] for case in found.cases] == ["", "-2"]
    assert found.preview.left_out == {"a repeat of another row": [3], "no input": [4]}


def test_a_chosen_column_takes_the_role_and_leaves_the_variables():
    [case] = read("review,category\nGreat,happy", expected="category").cases
    assert case.input == {"input": "Great", "variables": {"review": "Great"}}
    assert (case.truth, case.category) == ({"expected": ["happy"]}, None)


def test_a_chats_closing_answer_is_truth_and_is_not_sent():
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Secret"}]
    case = only({"messages": chat})
    assert (case.input["messages"], case.truth) == (chat[:1], {"expected": ["Secret"]})
    assert "Secret" not in json.dumps(case.input)


def test_references_for_each_turn_are_not_alternatives():
    case = only({"turns": ["a", "b"], "reference": ["1", "2"]})
    assert case.truth == {"expected": ["2"], "rubric": "A right answer to turn 1: 1"}
    assert only({"input": "a", "ideal": ["1", "2"]}).truth == {"expected": ["1", "2"]}


def test_zero_and_false_are_answers():
    assert only({"input": "a", "answer": 0}).truth == {"expected": ["0"]}
    assert only({"input": "a", "answer": False}).truth == {"expected": ["false"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '["a", "b"]'),
        ("a.yaml", "one: {input: a}\ntwo: {input: b}"),
        ("a.csv", 'turns\n"[""a"", ""c""]"\nb'),
    ],
)
def test_short_ways_to_list_inputs(name, text):
    assert [case.input["input"] for case in read(text, name).cases] == ["a", "b"]


@pytest.mark.parametrize(
    ("assertion", "passing", "failing"),
    [
        ("Note: Paris", "Note: Paris", "Paris"),
        ("equals: {{city}}", "Paris", "{{city}}"),
        ("contains: Par", "In Paris", "in paris"),
        ("icontains: PAR", "in paris", "Rome"),
        ("not-contains: sorry", "Paris", "sorry"),
        ("contains-any: a.b, c", "c", "axb"),
        ("icontains-all: a, b", "B A", "a"),
        ("not-contains-any: a, b", "c", "b"),
        ("not-contains-all: a, b", "a", "b\na"),
        ("starts-with: (a", "(ab", "b(a"),
        (r"regex: ^\d+$", "12", "a12"),
        ("is-json", "[1]", "[1"),
    ],
)
def test_promptfoo_assertions_pass_and_fail_as_they_do_there(assertion, passing, failing):
    [case] = read(f'city,__expected1,__expected2\nParis,"{assertion}",').cases
    own = [Check(**check) for check in case.truth["checks"]]
    scores = [check(own, a).value for a in (passing, failing)]
    assert scores == [1, 0]


def test_promptfoo_yaml_gives_what_its_csv_does():
    configuration = """
        providers: [{id: "openai:a", label: fast}]
        defaultTest: {assert: [{type: llm-rubric, value: Is polite}]}
        tests:
          - {description: One, vars: {city: Paris, tone: dry}, metadata: {category: geo}}
    """
    sheet = (
        "city,tone,__description,__metadata:category,__expected\nParis,dry,One,geo,grade: Is polite"
    )
    [case] = read(configuration, "promptfooconfig.yaml").cases
    assert [case] == read(sheet).cases
    assert case.input == {"variables": {"city": "Paris", "tone": "dry"}}
    assert (case.truth, case.category) == ({"rubric": "Is polite"}, "geo")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,input\na,x\nb,y\na,z", 'Line 4 of a.csv repeats the id "a" of line 2'),
        ("a.csv", "What is 2+2?,4\nAnd 3+3?,6", "seems to have no header"),
        ("a.csv", "id,answer\n1,a", "--column input=HEADER"),
        ("a.csv", "input,check\na,python:os:system", 'Line 2 .* the check "python:os:system"'),
        ("a.csv", "q,__expected\na,similar(0.8): b", r'lacks: "similar" \(line 2'),
        ("a.csv", "q,__expected\na,javascript: 1", 'lacks: "javascript"'),
        ("a.csv", "q,__expected\na,not-llm-rubric: b", 'lacks: "not-llm-rubric"'),
        ("a.csv", "q,__expected\na,contains:", "with no value"),
        ("a.csv", "q,__expected,__threshold\na,b,0.5", 'lacks: "threshold"'),
        ("a.csv", "q,__expected\nfile://notes.txt,b", 'lacks: "file://'),
        ("a.yaml", "- {vars: {q: [a, b]}}", "list of values for a variable"),
        ("a.yaml", "providers: [{id: a, config: {}}]\n", "lists no tests"),
        ("a.yaml", "tests: file://t.csv", "an upload cannot reach"),
        ("a.csv", "id,input\n\u00e9,x\ne\u0301,y", "Line 3 of a.csv repeats the id"),
        (
            "a.jsonl",
            '{"input": [{"role": "user", "content": null}]}',
            "Line 1 .* Each needs a role",
        ),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_real_benchmarks_are_read_whole(outside_data):
    maths, talks, chats = (
        read_cases(File.read(outside_data / "cases" / f"{name}.jsonl")).cases
        for name in ("gsm8k_200", "mt_bench", "openai_evals_50")
    )
    assert [len(cases) for cases in (maths, talks, chats)] == [200, 80, 50]
    assert maths[0].truth["expected"][0].endswith("market.\n#### 18")
    assert (talks[0].id, talks[0].category, len(talks[0].input["turns"])) == ("81", "writing", 2)
    assert [message["role"] for message in chats[0].input["messages"]] == ["system", "user"]
    assert chats[0].truth == {"expected": ["bar"]}


def test_every_reply_that_ends_a_chat_is_expected_and_none_is_sent():
    said = [("user", "Hi"), ("assistant", "One"), ("assistant", "Two")]
    chat = {"messages": [{"role": role, "content": text} for role, text in said]}
    [case] = read_cases(File("cases.jsonl", json.dumps(chat).encode())).cases
    assert (len(case.input["messages"]), case.truth["expected"]) == (1, ["One\nTwo"])
