"""A model is sent all of a question, and nothing of its answer."""

import json

import pytest

from sip_bench.core.errors import InputError
from sip_bench.core.records import Prompt, Variant
from sip_bench.suites.case_files import CaseOptions, read_cases
from sip_bench.tables.files import File
from sip_bench.targets.prompt import opening

HI = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


def read(*rows, **options):
    text = "\n".join(map(json.dumps, rows))
    return read_cases(File("cases.jsonl", text.encode()), {}, CaseOptions(**options))


def sent(row, prompt=None):
    prompts = {"prompt": Prompt(name="prompt", text=prompt)} if prompt else {}
    messages = opening(read(row).cases[0].input, Variant(target="prompt", prompts=prompts))
    return [message.text for message in messages]


@pytest.mark.parametrize(
    ("prompt", "messages"),
    [
        (None, ["Sort these.\n\n9, 2, 5"]),
        ("Task: {{input}}", ["Task: Sort these.\n\n9, 2, 5"]),
        ("{{instruction}} | {{input}}", ["Sort these. | 9, 2, 5"]),
    ],
)
def test_an_instruction_is_sent_with_its_input(prompt, messages):
    row = {"instruction": "Sort these.", "input": "9, 2, 5", "output": "2, 5, 9"}
    assert sent(row, prompt) == messages
    assert sent(row | {"input": ""}) == ["Sort these."]


@pytest.mark.parametrize("name", ["context", "Passage", "source_text", "retrieved_contexts"])
def test_a_passage_is_sent_unless_the_prompt_places_the_columns(name):
    row = {"question": "Who?", name: ["Ann ran.", "Bo sat."], "answer": "Ann"}
    assert sent(row) == ["Ann ran.\n\nBo sat.\n\nWho?"]
    assert sent(row, "Be brief.") == ["Be brief.", "Ann ran.\n\nBo sat.\n\nWho?"]
    assert sent(row, "From memory: {{question}}") == ["From memory: Who?"]


@pytest.mark.parametrize(
    "row",
    [
        {"question": "Why?", "history": HI},
        {"instruction": "Why?", "input": "", "history": [["Hi", "Hello"]]},
        {"history": json.dumps([*HI, {"role": "user", "content": "Why?"}])},
        {"history": [["Hi", "Hello"], ["Why?", "So."]]},
        {"input": [*HI, {"role": "user", "parts": [{"text": "Why?"}]}]},
        {"input": {"messages": [*HI, {"type": "human", "content": "Why?"}]}},
    ],
)
def test_a_chat_is_read_wherever_it_stands(row):
    assert sent(row) == ["Hi", "Hello", "Why?"]


@pytest.mark.parametrize(
    "column", ["possible_answer", "Equation", "resps", "filtered_resps", "model_output", "notes"]
)
def test_a_column_that_gives_the_answer_away_is_withheld(column):
    rows = [
        {"question": f"Q{n}?", "answer": f"city {n}", column: f"So city {n}."} for n in range(3)
    ]
    assert read(*rows).preview.withheld == [column]
    assert "city" not in json.dumps(read(*rows).cases[0].input)
    assert read(*rows, show=[column]).preview.withheld == []


def test_columns_that_are_the_question_or_the_same_in_every_row_are_given():
    mails = [{"mail": f"From Ann {n}", "lang": "en", "expected": f"Ann {n}"} for n in range(3)]
    labelled = [{"input": f"M{n}", "kinds": "spam, ham", "expected": "spam"} for n in range(3)]
    assert read(*mails).preview.withheld == read(*labelled).preview.withheld == []


def test_marked_answers_inside_a_passage_become_options_and_truth():
    def question(text, *labels):
        answers = [
            {"text": name, "label": n} for name, n in zip(("Ann", "Bo"), labels, strict=True)
        ]
        return {"question": text, "answers": answers}

    passage = {
        "text": "Ann ran.",
        "questions": [question("Who sat?", 0, 0), question("Who ran?", 1, 0)],
    }
    nobody, ran = read({"idx": 0, "passage": passage}).cases
    assert [ran.question.options[letter] for letter in ran.expectation.expected] == ["Ann"]
    assert nobody.expectation.expected == []
    assert "label" not in json.dumps([nobody.input, ran.input])
    assert "label" not in json.dumps(read({"input": "Who?", "passage": passage}).cases[0].input)


def test_an_input_column_that_is_empty_is_named():
    with pytest.raises(InputError, match='input column, "question", is empty in every row'):
        read_cases(File("a.csv", b"question,topic,answer\n,geo,Oslo\n,art,Munch\n"))


@pytest.mark.parametrize("text", ['"Hello","Hi" \n', '"Hello" ,"Hi"\t\r\n', '"Hello","Hi"  '])
def test_space_after_a_closing_quote_is_no_fault(text):
    found = read_cases(File("a.csv", f'input,expected\n"a "" , ""b" ,c\n{text}'.encode())).cases
    assert [(c.text, *c.expectation.expected) for c in found] == [
        ('a " , "b', "c"),
        ("Hello", "Hi"),
    ]


def test_an_input_without_its_instruction_is_no_case():
    found = read({"instruction": "Sort.", "input": "2, 1"}, {"instruction": None, "input": "4, 3"})
    assert found.preview.left_out == {"no input": [2]}
