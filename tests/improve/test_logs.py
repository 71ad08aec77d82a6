import csv
import io
import json
from pathlib import Path

import pytest

from sip_bench.core.errors import InputError
from sip_bench.improve.logs.cases import read_logs
from sip_bench.privacy.masking import masked
from sip_bench.tables.files import File


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def reply(text):
    return {"choices": [{"message": assistant(text)}]}


def exchange(messages, answer):
    return {"request": {"model": "m", "messages": messages}, "response": reply(answer)}


def read(*lines, name="log.jsonl", sample=None, **columns):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return read_logs(File(name, text.encode()), columns, sample)


def said(read):
    return [(case.input["input"], case.truth["withheld"]["production"]) for case in read.cases]


ASKED = [user("Where?")]


@pytest.mark.parametrize(
    "lines",
    [
        [exchange(ASKED, "Here.")],
        [{"messages": ASKED}, reply("Here.")],
        [{"messages": ASKED, "response": "Here."}],
        [{"messages": [{"role": "User", "content": "Where?"}], "response": "Here."}],
        [{"messages": [*ASKED, assistant("Here.")]}],
        [
            {"custom_id": "a", "body": {"messages": ASKED}},
            {"custom_id": "b", "body": {"messages": [user("Never answered")]}},
            {"custom_id": "a", "response": {"body": reply("Here.")}},
        ],
        [
            {
                "request": {"input": "Where?"},
                "response": {"output": [{"type": "reasoning"}, assistant([{"text": "Here."}])]},
            }
        ],
        [{"id": "t", "input": "Where?", "output": "Here."}],
        [{"input": json.dumps(ASKED), "output": json.dumps(assistant("Here."))}],
        [{"data": [{"input": {"question": "Where?"}, "output": {"answer": "Here."}}]}],
        [{"trace": {"input": {"messages": ASKED}, "output": "Here."}, "observations": []}],
    ],
)
def test_the_usual_shapes_give_the_question_and_what_production_said(lines):
    found = read(*lines)
    assert said(found) == [("Where?", "Here.")]
    assert "expected" not in found.cases[0].truth
    assert "Here." not in json.dumps(found.cases[0].input)


def test_langfuses_csv_holds_its_objects_as_json():
    sheet = io.StringIO()
    rows = [["s1", json.dumps([user(q)]), json.dumps(assistant("Yes"))] for q in ("One?", "Two?")]
    csv.writer(sheet).writerows([["sessionId", "input", "output"], *rows])
    found = read(sheet.getvalue(), name="traces.csv")
    assert said(found) == [("One?", "Yes"), ("Two?", "Yes")]
    assert found.cases[0].cluster == found.cases[1].cluster is not None


@pytest.mark.parametrize("separator", ",;\t")
def test_a_sheets_header_is_found_below_a_title_however_it_is_spelt(separator):
    rows = [["Chats"], ["ASKED", "Output", "Session ID"], ['"Well, a, b, c?"', "Yes", "s1"]]
    found = read(*map(separator.join, rows), name="log.csv", input="asked")
    assert said(found) == [("Well, a, b, c?", "Yes")]
    assert found.cases[0].cluster


def test_an_answer_that_is_json_is_kept_whole():
    assert said(read(exchange(ASKED, '{"answer": 1, "role": "x"}'))) == [
        ("Where?", '{"answer": 1, "role": "x"}')
    ]


@pytest.mark.parametrize("rest", [{}, {"content": None}, {"function_call": {"name": "find"}}])
def test_a_reply_with_no_text_is_no_answer(rest):
    response = {"choices": [{"message": {"role": "assistant", **rest}}]}
    found = read({"messages": [user("Why?")], "response": response}, exchange(ASKED, "Here."))
    assert said(found) == [("Where?", "Here.")]
    assert found.preview.omissions == ["1 left out, no answer in words: line 1."]


def test_an_answer_is_not_guessed_for_requests_that_overlap():
    lines = [{"messages": [user("A?")]}, {"messages": [user("B?")]}, reply("a"), reply("b")]
    assert said(read(*lines, exchange(ASKED, "Here."))) == [("Where?", "Here.")]


def test_any_other_shape_is_read_by_its_paths():
    line = {"e": {"turns": [{"q": "Old"}, {"q": "New?"}], "bot": "Yes"}, "who": "a@b.example"}
    found = read(line, input="e.turns[-1].q", output="e.bot", conversation="who")
    assert said(found) == [("New?", "Yes")]
    assert "example" not in found.cases[0].model_dump_json()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "Its entries have q, a"),
        ({"input": "q[["}, "no path that can be followed"),
        ({"input": "q", "output": "b"}, 'No entry has anything at "b"'),
        ({"views": "q"}, 'no role "views"'),
        ({"input": "q", "output": "a", "expected": "a"}, "production's own"),
    ],
)
def test_paths_that_cannot_be_right_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read({"q": "Why?", "a": "So."}, **columns)


def test_broken_lines_are_named_and_counted():
    found = read('{"request": {"mess', exchange(ASKED, "Here."), "", "[3]", {"ping": 1}, "oops")
    assert len(found.cases) == 1
    assert found.preview.omissions == [
        "3 left out, broken, or no JSON object: lines 1, 4, 6.",
        "1 left out, no user's message: line 5.",
    ]


def test_repeats_are_dropped_and_a_conversation_is_one_cluster():
    prompt = {"role": "system", "content": "Be kind."}
    found = read(
        exchange([prompt, user("Hello")], "Hi"),
        exchange([prompt, user("Mail a@b.example")], "Done"),
        exchange([prompt, user("Hello"), assistant("Hi"), user("More")], "Sure"),
        exchange([prompt, user("mail  c@d.example.")], "Done too"),
    )
    first, alone, follow_up = found.cases
    assert first.cluster == follow_up.cluster != alone.cluster
    assert [m["role"] for m in follow_up.input["messages"]] == ["user", "assistant", "user"]
    assert found.preview.omissions == ["1 left out, a repeat of another request: line 4."]
    assert '"Be kind."' in found.preview.notes[0]


def test_a_sample_takes_in_the_rare_kinds_of_request():
    common = [exchange([user(f"Where is my order number {n}?")], "Soon") for n in range(200)]
    rare = ["Can I pay by invoice?", "Der Rabattcode funktioniert nicht", "Delete my account"]
    lines = [*common, *(exchange([user(text)], "No") for text in rare)]
    chosen = [case.text for case in read(*lines, sample=30).cases]
    assert len(chosen) == 30
    assert set(rare) <= set(chosen)
    assert chosen == [case.text for case in read(*lines, sample=30).cases]


@pytest.mark.parametrize(
    "private",
    [
        *("jo.b+x@mail.example.org", "jörg@bücher.example", "+44 20 7946 0958", "+14155550132"),
        *("(415) 555-0132", "415.555.0132", "1-800-555-0199", "020 7946 0958", "06 12 34 56 78"),
    ],
)
def test_addresses_and_phone_numbers_are_masked(private):
    assert masked(f"It is {private}.") in ("It is [email].", "It is [phone].")


def test_bare_digits_are_masked_only_where_they_are_called_a_phone_number():
    assert masked("Call me at 4155550132 about 4155550133") == "Call me at [phone] about 4155550133"
    kept = (
        "On 2026-03-04 10:30 or 01.02.2026 14:00, order 12345678901 cost 1 234 567.89; 12+3456789"
    )
    assert masked(kept) == kept


def test_what_production_said_is_judged_and_never_sent_to_a_target(db, models, cli):
    lines = (exchange([user(f"Question {n}?")], f"Old answer {n}") for n in range(2))
    Path("log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    cli("setup", "--name", "live", "--logs", "log.jsonl")
    run = ("run", "--suite", "live", "--judge", "x/judge", "--json")
    logged = cli(*run, "--target", "column:production").json
    assert [trial["output"] for trial in logged["trials"]] == ["Old answer 0", "Old answer 1"]
    assert [body["model"] for body in models.chats] == ["x/judge"] * 2
    cli(*run, "--model", "x/new")
    assert len(models.chats) == 6
    assert "Old answer" not in str(models.chats[2:])
