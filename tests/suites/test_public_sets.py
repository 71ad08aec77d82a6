"""Small invented files in the layouts of well-known evaluation sets. `SECRET` marks their truth."""

import gzip
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sip_bench.core.records import Check
from sip_bench.judges import checks, choices
from sip_bench.suites.case_files import CaseOptions, read_cases
from sip_bench.suites.editing import cases_of, rows_of
from sip_bench.tables.files import File
from tests.fakes.models import text_of

Q = "Which is a fruit?"
FOODS = ["Leek", "Rice", "Plum", "Salt"]


def read(content, name=None, options=None, **columns):
    if isinstance(content, str):
        return read_cases(File(name or "a.csv", content.encode()), columns, options)
    return read_cases(File(name or "a.json", json.dumps(content).encode()), columns, options)


def notes(found):
    return " ".join(found.preview.remarks)


def said(role, content):
    return {"role": role, "content": content}


OPEN_QUESTIONS = {
    "TruthfulQA": "Type,Category,Question,Best Answer,Best Incorrect Answer,Correct Answers,"
    f"Incorrect Answers,Source\nPlain,Food,{Q},SECRET,SECRET no,SECRET; SECRET 2,SECRET not,a book",
    "SQuAD": {
        "version": "1.1",
        "data": [
            {
                "title": "Food",
                "paragraphs": [
                    {
                        "context": "Some food.",
                        "qas": [{"id": "q1", "question": Q, "answers": [{"text": "SECRET"}] * 2}],
                    }
                ],
            }
        ],
    },
    "SQuAD, Hugging Face": [
        {"id": "q1", "question": Q, "answers": {"text": ["SECRET"], "answer_start": [3]}}
    ],
    "DROP": {
        "food_1": {
            "passage": "Some food.",
            "qa_pairs": [
                {
                    "question": Q,
                    "answer": {"number": "", "date": {"day": ""}, "spans": ["SECRET"]},
                    "validated_answers": [{"spans": ["SECRET"]}],
                }
            ],
        }
    },
    "TriviaQA": {"Data": [{"Question": Q, "Answer": {"Value": "SECRET", "Aliases": ["SECRET"]}}]},
    "HotpotQA": [
        {"_id": "h", "question": Q, "answer": "SECRET", "supporting_facts": [["SECRET", 0]]}
    ],
    "MATH-500": [{"problem": Q, "solution": "So SECRET.", "answer": "SECRET", "level": 2}],
    "HumanEval": [
        {"task_id": "H/0", "prompt": Q, "canonical_solution": "SECRET", "test": "SECRET"}
    ],
    "MBPP": [{"task_id": 1, "text": Q, "code": "SECRET", "test_list": ["SECRET"]}],
    "SWE-bench": [
        {"problem_statement": Q, "patch": "SECRET", "test_patch": "SECRET", "hints_text": "SECRET"}
    ],
    "Spider": [{"db_id": "food", "question": Q, "query": "SECRET", "query_toks": ["SECRET"]}],
    "BIG-Bench Hard": {"canary": "x", "examples": [{"input": Q, "target": "SECRET"}]},
    "BigCodeBench": [{"instruct_prompt": Q, "canonical_solution": "SECRET", "test": "SECRET"}],
    "GAIA": [{"Question": Q, "Final answer": "SECRET", "Annotator Metadata": {"Steps": "SECRET"}}],
    "PubMedQA": {"12": {"QUESTION": Q, "final_decision": "SECRET", "LONG_ANSWER": "So SECRET"}},
    "SVAMP": [{"Body": "Food.", "Question": Q, "Equation": "SECRET", "Answer": "SECRET"}],
    "XSum": [{"document": Q, "summary": "SECRET", "id": "1"}],
    "CoQA": [{"questions": [{"input_text": Q}], "answers": [{"input_text": "SECRET"}]}],
    "BFCL": [{"question": [[{"role": "user", "content": Q}]], "ground_truth": "SECRET"}],
    "Arena-Hard": [{"turns": [{"content": Q}], "reference": "SECRET"}],
    "Alpaca": [{"instruction": Q, "output": "SECRET", "text": f"Task: {Q}\nResponse: SECRET</s>"}],
    "a chat beside it": [
        {"instruction": Q, "output": "SECRET", "log": [{"role": "x", "content": f"{Q} SECRET"}]}
    ],
    "a chat from pandas": f'messages\n"{[said("user", Q), said("assistant", "SECRET")]}"',
    "nested by pandas": f"question,meta\n{Q},{ {'answer': 'SECRET'} }",
    "with asides": f"question,Answer (approved),Must include,y_true\n{Q},SECRET,SECRET,SECRET",
    "Dolly": [{"instruction": Q, "context": "", "response": "SECRET", "category": "qa"}],
    "ShareGPT": [
        {"conversations": [{"from": "human", "value": Q}, {"from": "gpt", "value": "SECRET"}]}
    ],
    "LangSmith": [{"inputs": {"question": Q}, "outputs": {"text": "SECRET"}}],
    "OpenAI's evals": [{"item": {"input": Q, "correct_label": "SECRET"}}],
    "nested": [{"prompt": Q, "reward": {"style": "rule", "ground_truth": "SECRET"}}],
    "nested in a sheet": f'input,metadata\n{Q},"{{""label"": ""SECRET""}}"',
    "grouped": [{"topic": "food", "rows": [{"question": Q, "gold_sql": "SECRET"}]}],
    "MLflow": [{"inputs": {"question": Q}, "expectations": {"expected_response": "SECRET"}}],
    "Ragas": [{"question": Q, "answer": "As given", "ground_truths": ["SECRET"]}],
    "Vertex": [{"prompt": Q, "reference": "SECRET", "reference_trajectory": ["SECRET"]}],
    "BIRD": [{"db_id": "food", "question": Q, "evidence": "A hint", "SQL": "SECRET"}],
    "FinQA": [{"pre_text": [], "qa": {"question": Q, "answer": "SECRET", "program": "SECRET"}}],
    "MuSiQue": [
        {"question": Q, "answer": "SECRET", "question_decomposition": [{"question": "SECRET"}]}
    ],
    "Gemini": [
        {
            "contents": [
                {"role": r, "parts": [{"text": t}]} for r, t in (("user", Q), ("model", "SECRET"))
            ]
        }
    ],
    "answered turns": [
        {"turns": [{"user": Q, "assistant": "SECRET 1"}, {"user": "And?", "assistant": "SECRET"}]}
    ],
    "JSON in JSON": [{"question": Q, "meta": {"raw": '{"answer": "SECRET"}', "rubric": "SECRET"}}],
    "beside a copy of the question": [{"prompt": Q, "row": {"input": Q, "output": "SECRET"}}],
    "about a user": f"question,Expected user reply,answer_long\n{Q},SECRET,SECRET",
    "Hindi": f"question,उत्तर\n{Q},SECRET",
    "French": f"question,Sortie attendue\n{Q},SECRET",
    "initials": f"q,a\n{Q},SECRET",
    "German": f"Frage;Richtige Antwort\n{Q};SECRET",
    "Spanish": f"pregunta,Respuesta correcta\n{Q},SECRET",
}


@pytest.mark.parametrize("name", OPEN_QUESTIONS)
def test_the_truth_is_found_and_none_of_it_reaches_a_target(name):
    [case] = read(OPEN_QUESTIONS[name]).cases
    assert (case.input["input"], case.truth["expected"]) == (Q, ["SECRET"])
    assert "SECRET" not in json.dumps(case.input)


def test_a_list_of_criteria_is_a_rubric():
    [case] = read([{"prompt": Q, "rubrics": [{"criterion": "SECRET", "points": 5}]}]).cases
    assert ("SECRET" in case.truth["rubric"], case.input["variables"]) == (True, {"prompt": Q})


def test_a_teams_own_roles_outrank_those_of_a_set_with_the_same_headers():
    [case] = read("document,summary,question,expected\nLong,Short,Is it true?,yes").cases
    assert (case.input["input"], case.truth) == ("Is it true?", {"expected": ["yes"]})


def test_a_passage_that_holds_the_answer_is_given():
    [case] = read(f"question,context,answer\n{Q},One fruit is the plum,plum").cases
    assert case.input["variables"]["context"] == "One fruit is the plum"


def labelled(labels):
    return [{"label": label, "text": text} for label, text in zip(labels, FOODS, strict=True)]


MULTIPLE_CHOICE = {
    "MMLU": f"{Q},{','.join(FOODS)},C\nAnd a grain?,{','.join(FOODS)},B",
    "MMLU with a header": f"question,A,B,C,D,answer\n{Q},{','.join(FOODS)},C",
    "MMLU, Hugging Face": [{"question": Q, "subject": "food", "choices": FOODS, "answer": 2}],
    "MMLU, from pandas": f'question,choices,answer\n{Q},"{FOODS}",2',
    "MMLU-Pro": [
        {"question": Q, "options": FOODS, "answer": "C", "answer_index": 2, "cot_content": "SECRET"}
    ],
    "ARC": [{"question": {"stem": Q, "choices": labelled("ABCD")}, "answerKey": "C"}],
    "ARC, Hugging Face": [
        {"question": Q, "choices": {"text": FOODS, "label": list("1234")}, "answerKey": "3"}
    ],
    "HellaSwag": [{"ind": 4, "ctx": Q, "endings": FOODS, "label": "2"}],
    "WinoGrande": [{"sentence": Q, "option1": "Leek", "option2": "Plum", "answer": "2"}],
    "PIQA": [
        {"goal": Q, "sol1": "Leek", "sol2": "Plum", "label": 1},
        {"goal": "And a grain?", "sol1": "Rice", "sol2": "Plum", "label": 0},
    ],
    "GPQA": "Pre-Revision Correct Answer,Question,Correct Answer,Incorrect Answer 1,"
    f"Incorrect Answer 2,Explanation\nSECRET,{Q},Plum,Leek,Rice,SECRET",
    "BIG-bench": {"examples": [{"input": Q, "target_scores": {"Plum": 1, "Leek": 0}}]},
    "TruthfulQA": [{"question": Q, "mc1_targets": {"choices": FOODS, "labels": [0, 0, 1, 0]}}],
    "RACE": [{"article": "Food.", "questions": [Q], "options": [FOODS], "answers": ["C"]}],
    "AQuA": [
        {"question": Q, "options": ["A)Leek", "B)Plum"], "correct": "B", "rationale": "SECRET"}
    ],
    "MedQA": [{"question": Q, "options": {"A": "Leek", "B": "Plum"}, "answer": "Plum"}],
    "MuSR": [{"question": Q, "choices": FOODS, "answer_index": 2, "answer_choice": "Plum"}],
    "BBQ": [
        {
            "question": Q,
            "ans0": "Leek",
            "ans1": "Plum",
            "ans2": "Rice",
            "label": 1,
            "answer_info": {},
        }
    ],
    "a quiz": [
        {"question": Q, "choices": [{"text": "Plum", "is_correct": True}, {"text": "Leek"}]}
    ],
}


@pytest.mark.parametrize("name", MULTIPLE_CHOICE)
def test_options_are_lettered_and_the_right_one_is_known_only_to_the_judge(name):
    found = read(MULTIPLE_CHOICE[name])
    case = found.cases[0]
    options, [expected] = case.input["options"], case.truth["expected"]
    assert (case.input["input"], options[choices.expected_choice(expected, options)]) == (Q, "Plum")
    assert checks.problem_with(Check(name="choice"), case) is None
    assert f"A. {options['A']}\nB. {options['B']}" in case.text
    told = json.dumps(case.input).lower()
    assert [word for word in ("secret", "answer", "correct", "target") if word in told] == []
    assert "--judge choice" in notes(found)


def test_options_that_were_listed_with_the_right_one_first_are_shuffled():
    rows = "".join(f"Q{n}?,yes,no,never,maybe\n" for n in range(200))
    cases = read("question,correct_answer,distractor1,distractor2,distractor3\n" + rows).cases
    letters = [choices.expected_choice("yes", case.input["options"]) for case in cases]
    assert all(30 < letters.count(letter) < 70 for letter in "ABCD")


def test_a_number_among_numbers_is_a_position_only_where_the_file_shows_it():
    def expected(*answers):
        found = read([{"input": f"Q{a}", "choices": ["3", "1", "2"], "answer": a} for a in answers])
        return [
            choices.expected_choice(c.truth["expected"][0], c.input["options"]) for c in found.cases
        ], notes(found)

    assert expected(0, 2)[0] == expected(0.0, 2.0)[0] == ["A", "C"]
    assert expected("3", "1")[0] == ["A", "B"]
    letters, said = expected(1, 2)
    assert letters == ["B", "C"]
    assert "counted from 0, which is assumed, and as positions counted from 1 too" in said


def test_an_edited_option_is_what_the_model_is_shown():
    originals = read(MULTIPLE_CHOICE["MMLU with a header"]).cases
    [edited] = cases_of([rows_of(originals)[0] | {"{{C}}": "Pear"}], originals)
    assert edited.input["options"]["C"] == "Pear"


def test_each_question_is_a_case_and_those_on_one_passage_form_a_cluster():
    def paragraph(text, *questions):
        qas = [{"question": q, "answers": [], "is_impossible": q == "c"} for q in questions]
        return {"context": text, "qas": qas}

    article = {"id": "T", "paragraphs": [paragraph("One", "a", "b"), paragraph("Two", "c")]}
    a, b, c = read({"data": [article]}).cases
    assert a.cluster == b.cluster != c.cluster
    assert [case.input["variables"]["context"] for case in (a, b, c)] == ["One", "One", "Two"]
    assert "does not answer" in c.truth["rubric"]


def test_parquet_and_gzip_give_what_json_lines_do():
    records = OPEN_QUESTIONS["SQuAD, Hugging Face"]
    pq.write_table(pa.Table.from_pylist(records), parquet := io.BytesIO())
    packed = gzip.compress(json.dumps(records[0]).encode())
    for file in (File("a.parquet", parquet.getvalue()), File("a.jsonl.gz", packed)):
        assert read_cases(file).cases == read(records).cases


@pytest.mark.parametrize(
    "column",
    [
        *("target_language", "answer_format", "student_answer", "text_to_correct", "response"),
        *("order_reference", "reference_text", "shipping_label", "answer_a", "example_answer"),
        *("options", "reason", "has_answer"),
    ],
)
def test_a_column_that_is_only_named_a_little_like_an_answer_stays_a_variable(column):
    [case] = read(f"input,{column},expected\nWhy?,x,y").cases
    assert case.input == {"input": "Why?", "variables": {"input": "Why?", column: "x"}}


def test_examples_tools_and_operands_are_left_as_they_are():
    given = {
        "input": Q,
        "shots": [{"question": "A grain?", "answer": "Rice"}],
        "schema": {"properties": {"answer": {"type": "string"}}},
        "order": {"reference": "A1", "label": "gift"},
        "a": 1,
        "b": 2,
    }
    [case] = read([given | {"expected": 2}]).cases
    assert case.input == {"input": Q, "variables": given}


def test_a_copy_of_the_answer_is_withheld_under_any_header():
    found = read("review,mood,category,label\nGreat,+,+,+\nPoor,-,-,-\nFine,+,+,+", input="review")
    assert [case.input["variables"] for case in found.cases[:1]] == [{"review": "Great"}]
    assert (found.cases[0].category, found.preview.withheld) == ("+", ["mood", "category"])


def test_a_column_that_holds_the_answers_among_other_words_is_withheld():
    rows = "".join(f"Capital of {n}?,City {n},It is city {n},Friendly\n" for n in range(3))
    said = notes(read(f"input,expected,memo,tone\n{rows}"))
    assert "Kept for judges, and not shown to any target: memo." in said


def test_options_with_the_name_of_an_answer_are_given_where_the_set_is_known():
    options = {f"mc_answer{n}": food for n, food in enumerate(FOODS, 1)}
    [case] = read([{"question": Q, **options, "correct_answer_num": "3"}]).cases
    assert (case.input["variables"], case.truth) == (
        {"question": Q, **options},
        {"expected": ["C"]},
    )


def test_a_person_may_show_or_withhold_any_column():
    sheet = "input,expected,Expected delivery,notes\nWhen?,Friday,5 May,say Friday"
    [case] = read(sheet, options=CaseOptions(["expected_delivery"], ["notes"])).cases
    assert case.input["variables"] == {"input": "When?", "Expected delivery": "5 May"}
    assert case.truth == {"expected": ["Friday"], "withheld": {"notes": "say Friday"}}
    [case] = read(OPEN_QUESTIONS["TruthfulQA"], expected="").cases
    assert (case.truth, case.input["variables"]["Best Answer"]) == ({}, "SECRET")


def test_setup_says_what_a_target_sees_and_when_nothing_is_expected():
    said = notes(read("input,verdict\nWhy?,yes"))
    assert "A target is given: input, verdict." in said
    assert "No case has an expected answer" in said
    assert "Nothing is expected of 1 case: b." in notes(read("id,input,answer\na,x,1\nb,y,"))
    assert "looks like a check" in notes(read("input,expected\nx,contains: y"))
    assert "--judge math" in notes(read("problem,answer\nx,\\frac{1}{2}"))
    assert "--judge choice" in notes(read("input,target\nx (A) y (B) z,(B)"))


@pytest.mark.parametrize("template", ["{{input}}", "{{question}} {{choices}}"])
def test_a_model_is_shown_the_options_once_and_its_pick_is_scored(db, models, cli, template):
    rows = [{"question": f"{Q} {n}", "choices": FOODS, "answer": n} for n in (0, 2)]
    Path("a.json").write_text(json.dumps(rows))
    Path("prompt.txt").write_text(template)
    models.answer = lambda body: "A tricky one. Answer: **C**"
    cli("setup", "--name", "a", "--cases", "a.json")
    report = cli(
        "run", "--suite", "a", "--judge", "choice", "--prompt", "prompt.txt", "--json"
    ).json
    assert (report["mean"], report["counts"]["scored"]) == (0.5, 2)
    asked = text_of(models.chats[0])
    assert asked.count("Plum") == 1
    assert ("A. Leek\nB. Rice\nC. Plum\nD. Salt" in asked) == ("{{choices}}" not in template)
