"""OpenAI's Chat Completions."""

from typing import Any

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Json, Message
from sip_bench.llm.bodies import member, objects
from sip_bench.targets.gateway.formats.base import (
    Place,
    WireFormat,
    instructing,
    spoken,
    text_of,
    tool_call,
    tool_result,
)


class ChatCompletions(WireFormat):
    title = "Chat Completions"
    path = "/chat/completions"
    fields = {
        name: (name,) for name in ("model", "temperature", "reasoning_effort", "seed", "max_tokens")
    }

    def system_places(self, body: Json) -> list[Place]:
        return instructing(body.get("messages"))

    def messages(self, body: Json) -> list[Message]:
        return [_message(each) for each in objects(body.get("messages"))]

    def reply(self, body: Json) -> Message:
        """With several choices, the text is the first's, and the calls are those of all."""
        said = [_message(member(choice, "message")) for choice in objects(body.get("choices"))]
        calls = [call for message in said for call in message.tool_calls or []]
        return spoken("assistant", said[0].text if said else "", calls)

    def assemble(self, events: list[Json]) -> Json:
        body: Json = {}
        deltas: dict[str, list[Json]] = {}
        for event in events:
            body |= {name: value for name, value in event.items() if value}
            for choice in objects(event.get("choices")):
                deltas.setdefault(str(choice.get("index", 0)), []).append(member(choice, "delta"))
        return body | {"choices": [{"message": _joined(pieces)} for pieces in deltas.values()]}


def _message(message: Json) -> Message:
    if message.get("role") in ("tool", "function"):
        return tool_result(message.get("tool_call_id"), message.get("content"))
    calls = []
    for call in _calls_in(message):
        called = member(call, "function", "custom")
        arguments = called.get("arguments", called.get("input"))
        calls.append(tool_call(call.get("id"), called.get("name"), arguments))
    text = text_of(message.get("content") or message.get("refusal"))
    return spoken(message.get("role", "assistant"), text, calls)


def _calls_in(message: Json) -> list[Json]:
    legacy = member(message, "function_call")
    return [{"function": legacy}] if legacy else objects(message.get("tool_calls"))


def _joined(deltas: list[Json]) -> Json:
    """Some servers number every call 0, so a piece with another id begins another call."""
    calls: list[Json] = []
    latest: dict[Any, Json] = {}
    for piece in (piece for delta in deltas for piece in _calls_in(delta)):
        index, called = str(piece.get("index")), member(piece, "function", "custom")
        if index not in latest or piece.get("id") not in (None, "", latest[index]["id"]):
            latest[index] = {"id": piece.get("id"), "function": {"name": "", "arguments": ""}}
            calls.append(latest[index])
        function = latest[index]["function"]
        function["name"] = function["name"] or called.get("name") or ""
        function["arguments"] += as_text(called.get("arguments") or called.get("input") or "")
    text = "".join(text_of(delta.get("content") or delta.get("refusal")) for delta in deltas)
    return {"content": text, "tool_calls": calls}
