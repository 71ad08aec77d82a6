"""Endpoints that answer in server-sent events, JSON lines or plain text."""

import json

import pytest

from sip_bench.core.errors import BadReply
from sip_bench.processes.child import Invocation
from sip_bench.targets.streamed import read_streamed
from tests.fakes.agents import AgentServer, answers, ledger_of
from tests.fakes.models import stream
from tests.fakes.server import Response

SSE, LINES = "text/event-stream", "application/x-ndjson"


def events(*pieces):
    return "".join(f"data: {json.dumps(piece)}\r\n\r\n" for piece in pieces)


def lines(*pieces):
    return "\n".join(map(json.dumps, pieces))


def read(text, media_type, **paths):
    return read_streamed(Invocation(text=text, media_type=media_type, latency_ms=9), paths)


@pytest.mark.parametrize(
    ("text", "media_type"),
    [
        ("".join(stream(["It is", " 42"])), SSE),
        (": hello\n\ndata: It is\n\ndata:  \n\ndata: 42\n\nevent: done\ndata: ok", SSE),
        (events("It is", " 42"), "application/json"),
        (
            events(
                {"type": "reasoning-delta", "delta": "Hm"},
                {"type": "text-delta", "delta": "It is 42"},
            ),
            SSE,
        ),
        (events({"type": "content_block_delta", "delta": {"text": "It is 42"}}), SSE),
        (events({"text": "It"}, {"text": "It is"}, {"text": "It is 42"}), SSE),
        (events({"token": "It is"}, {"token": " 42"}, {"answer": "It is 42"}), SSE),
        (
            events(
                {"delta": "It is 42"}, {"type": "response.output_text.done", "text": "It is 42"}
            ),
            SSE,
        ),
        (events({"token": "Draft"}, {"output": "It is 42"}), SSE),
        (lines({"message": {"content": "It is"}}, {"message": {"content": " 42"}}), LINES),
        (lines({"response": "It is"}, {"response": " 42", "done": True}), "application/json"),
        ("It is 42", "text/plain"),
    ],
)
def test_the_text_is_found(text, media_type):
    assert read(text, media_type)["output"] == "It is 42"


def test_paths_apply_to_each_piece_and_one_json_value_is_no_stream():
    text = events(
        {"d": {"t": "ha"}, "docs": ["A"]}, *[{"d": {"t": "ha"}}] * 2, {"docs": ["B"], "usd": 2}
    )
    found = read(text, SSE, answer="d.t", context="docs", cost="usd")
    assert found == {"output": "hahaha", "context": ["A", "B"], "cost_usd": 2}
    assert read('{"output": 1}', "text/plain") is None
    assert read("<html>Sign in</html>", "text/html") is None
    assert read('{"output": ', "application/json") is None


@pytest.mark.parametrize(
    ("text", "media_type", "said"),
    [
        (events({"token": "It"}, {"error": "Overloaded"}), SSE, "reported an error: Overloaded"),
        ("data: It\n\nevent: error\ndata: Down\n\n", SSE, "reported an error: Down"),
        (events({"d": {"t": "It"}}), SSE, "path to the text"),
        ('{"token": "It"}\n{"tok', LINES, "is not JSON"),
    ],
)
def test_a_broken_stream_fails_with_its_cause(text, media_type, said):
    with pytest.raises(BadReply, match=said):
        read(text, media_type)


def test_the_first_token_is_timed_when_its_piece_is_whole(db):
    text = ": ping\n\n" + events({"token": "a"}, {"token": "b"})
    exchange = Invocation(
        text=text, media_type=SSE, arrivals=[(8, 1), (20, 2), (32, 3), (99, 4)], latency_ms=9
    )
    assert read_streamed(exchange, {})["first_token_ms"] == 3

    with AgentServer(lambda request: Response(stream(["Par", "is"]))) as agent:
        assert answers(db, agent.url, {"input": "Capital?"}) == ["Paris"]
    [call] = ledger_of(db)
    assert (call.completion_tokens, "first_token_ms" in call.extra) == (20, True)
