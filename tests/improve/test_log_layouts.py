"""Small invented logs, in the layouts that agent frameworks and tracing services write."""

import json
from pathlib import Path

import pytest

from sip_bench.core.errors import InputError
from sip_bench.improve.logs.cases import read_logs
from sip_bench.tables.files import File

Q, A = "Is it open?", "Until six."
USER, REPLY = {"role": "user", "content": Q}, {"role": "assistant", "content": A}
CALL = {"type": "tool_use", "id": "c", "name": "hours", "input": {}}


def parts(role, *each):
    return {"role": role, "parts": list(each)}


def serialised(kind, text, **more):
    return {"lc": 1, "type": "constructor", "id": ["x", kind], "kwargs": {"content": text, **more}}


def read(*entries, **columns):
    return read_logs(File("log.jsonl", "\n".join(map(json.dumps, entries)).encode()), columns)


def said(found):
    return [(case.text, case.expectation.withheld.get("production")) for case in found.cases]


def each_encoding(value):
    return [value, json.dumps(value), json.dumps(json.dumps(value))]


@pytest.mark.parametrize(
    "asked",
    [
        Q,
        {"args": [Q], "kwargs": {}},
        {"args": [Q], "kwargs": {"user_id": 4}},
        {"args": [], "kwargs": {"question": Q}},
        {"args": [{"messages": [["user", Q]]}]},
        {"prompt": Q, "system": "Be brief."},
        {"run_messages": "RunMessages(messages=[])", "session_id": "s", "message": Q},
        {"user_id": "u", "new_message": parts("user", {"text": Q}), "run_config": {}},
        {"model": "m", "contents": Q},
        {"contents": [parts("user", {"text": Q})], "tools": []},
        [
            parts("system", {"type": "text", "content": "Hi"}),
            parts("user", {"type": "text", "content": Q}),
        ],
        {"messages": [{"type": "human", "content": Q, "name": None}]},
        {"messages": [[serialised("HumanMessage", Q)]]},
        [
            USER,
            {"type": "function_call", "name": "f"},
            {"type": "function_call_output", "output": "6"},
        ],
        [
            USER,
            {"role": "assistant", "content": [CALL]},
            {"role": "user", "content": [{"type": "tool_result", "content": "6"}]},
        ],
        [parts("user", {"text": Q}), parts("user", {"function_response": {"name": "f"}})],
    ],
)
def test_the_question_is_taken_out_of_its_wrapper(asked):
    for logged in each_encoding(asked):
        assert said(read({"input": logged, "output": A})) == [(Q, A)]


@pytest.mark.parametrize(
    "answer",
    [
        A,
        str({"role": "assistant", "text": A}),
        {"content": A, "content_type": "str", "messages": [USER], "tools": [{}]},
        {
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": A}],
        },
        {"content": parts("model", {"text": "Hm", "thought": True}, {"text": A}), "author": "shop"},
        {"candidates": [{"content": parts("model", {"text": A}), "finish_reason": 1}]},
        {
            "messages": [
                USER,
                {"type": "tool", "content": "6"},
                {"type": "ai", "content": A, "tool_calls": []},
            ]
        },
        {"messages": [serialised("HumanMessage", Q), serialised("AIMessage", A, type="ai")]},
        [
            parts("assistant", {"type": "tool_call"}),
            parts("assistant", {"type": "text", "content": A}),
        ],
        {
            "error": None,
            "text": {"format": {}},
            "output": [
                {
                    "type": "message",
                    "role": "assistant",
                    "content": [{"type": "output_text", "text": A}],
                }
            ],
        },
        {"index": 0, "message": REPLY},
        {"generations": [[{"text": A}]]},
    ],
)
def test_the_answer_is_taken_out_of_its_wrapper(answer):
    for logged in each_encoding(answer):
        assert said(read({"input": Q, "output": logged})) == [(Q, A)]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"input": {"order": 7}}, "an input in an unknown layout"),
        ({"input": {"args": ["user 7", "Why?"]}}, "an input in an unknown layout"),
        ({"input": "system: Be brief.\nuser: Why?"}, "an input in an unknown layout"),
        ({"input": "<shop.Request object at 0x7f>"}, "an input in an unknown layout"),
        ({"input": '{"messages": [{"role": "user", "con'}, "an input in an unknown layout"),
        (
            {"input": [{"role": "user", "content": "Why?"}, {"who": 1}]},
            "a message in an unknown layout",
        ),
        (
            {"output": {"response": {"comment": "No.", "response": []}, "id": 1}},
            "an output in an unknown layout",
        ),
        ({"output": "RunResult(final='No', steps=2)"}, "an output in an unknown layout"),
        ({"output": [{"toolCallId": "c", "toolName": "hours"}]}, "no answer in words"),
        (
            {"output": {"role": "assistant", "content": [{"type": "text", "text": "Wait."}, CALL]}},
            "no answer in words",
        ),
        ({"output": {"messages": [USER]}}, "no answer in words"),
    ],
)
def test_what_is_not_understood_is_left_out_and_named(entry, reason):
    found = read({"input": Q, "output": A}, {"input": "Why?", "output": "So."} | entry)
    assert said(found) == [(Q, A)]
    assert found.preview.left_out == {reason: [2]}


def test_an_object_is_taken_as_it_is_where_its_path_is_given():
    entry = {"input": {"order": 7}, "output": {"late": True}}
    assert said(read(entry, input="input", output="output")) == [('{"order": 7}', '{"late": true}')]


def step(trace, kind, parent, start, asked=None, answer=None):
    fields = {"traceId": trace, "type": kind, "parentObservationId": parent, "startTime": start}
    return fields | {"input": asked, "output": answer}


LOOP = [
    step("t", "GENERATION", "root", "3", [USER, {"role": "tool", "content": "6"}], [REPLY]),
    step("t", "TOOL", "root", "2", "Monday", "6"),
    step("t", "GENERATION", "root", "1", [USER], {"role": "assistant", "content": [CALL]}),
    step("t", "AGENT", None, "0"),
]


def test_observations_make_one_case_for_each_trace():
    rooted = [
        step("u", "GENERATION", "r", "1", "Rewrite: Why?", "why"),
        step("u", "SPAN", None, "0", "Why?", "So."),
    ]
    chained = [
        step("v", "GENERATION", "r", "1", "How?", "So."),
        step("v", "GENERATION", "r", "2", "Is it rude?", "No"),
    ]
    found = read(*LOOP, *rooted, *chained)
    assert said(found) == [(Q, A), ("Why?", "So.")]
    assert found.preview.left_out == {
        "a step inside a trace": [2, 3, 4, 5],
        "a step of a trace whose question is not known": [7, 8],
    }
    assert said(read({"trace": {"input": None, "output": None}, "observations": LOOP})) == [(Q, A)]
    with pytest.raises(InputError, match="holds no request"):
        read(LOOP[1])


def test_a_history_is_the_chat_or_its_beginning():
    assert said(read({"history": [USER, REPLY]})) == [(Q, A)]
    assert said(read({"input": Q, "history": [USER, REPLY]})) == [(Q, A)]
    for entry in (
        {"input": "And?", "history": [[Q, A]]},
        {"input": {"query": "And?", "chat_history": [USER, REPLY]}},
    ):
        assert [m.text for m in read(entry).cases[0].question.messages] == [Q, A, "And?"]


def test_the_shared_system_message_is_sent_until_another_prompt_takes_its_place(db, models, cli):
    system = {"role": "system", "content": "Be kind."}
    lines = ({"messages": [system, {"role": "user", "content": f"Why {n}?"}]} for n in range(2))
    Path("log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    Path("new.txt").write_text("Be brief.")
    cli("setup", "--name", "first", "--logs", "log.jsonl")
    cli("export", "--suite", "first", "--output", "live.json")
    cli("setup", "--name", "live", "--cases", "live.json")
    for flags, sent in (([], "Be kind."), (["--prompt", "new.txt"], "Be brief.")):
        cli("run", "--suite", "live", "--model", "m", "--judge", "json", *flags)
        assert [message["content"] for message in models.chats[-1]["messages"]][:-1] == [sent]
