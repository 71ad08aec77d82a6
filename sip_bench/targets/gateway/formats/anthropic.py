"""Anthropic's Messages API."""

from typing import Any

from sip_bench.core.records import Json, Message
from sip_bench.llm.bodies import member, objects
from sip_bench.targets.gateway.formats.base import (
    Place,
    WireFormat,
    spoken,
    text_of,
    tool_call,
    tool_result,
)

_THINKING = ("thinking", "redacted_thinking")


class AnthropicMessages(WireFormat):
    title = "Anthropic's Messages API"
    path = "/v1/messages"
    fields = {
        "model": ("model",),
        "temperature": ("temperature",),
        "reasoning_effort": ("output_config", "effort"),
        "max_tokens": ("max_tokens",),
    }

    def system_places(self, body: Json) -> list[Place]:
        return [(body, "system")] if body.get("system") else []

    def messages(self, body: Json) -> list[Message]:
        found = [spoken("system", text_of(body["system"]))] if body.get("system") else []
        for message in objects(body.get("messages")):
            found += _results(message)
            if (said := _said(message)).readable:
                found.append(said)
        return found

    def reply(self, body: Json) -> Message:
        return _said(body | {"role": "assistant"})

    def hosted_results(self, body: Json) -> list[Message]:
        return _results(body)

    def usage(self, body: Json) -> Any:
        """Its `input_tokens` leave out those that were read from the cache or written to it."""
        stated = {name: n for name, n in member(body, "usage").items() if type(n) is int}
        if "input_tokens" not in stated:
            return None
        read = stated.get("cache_read_input_tokens", 0)
        written = stated.get("cache_creation_input_tokens", 0)
        return {
            "prompt_tokens": stated["input_tokens"] + read + written,
            "completion_tokens": stated.get("output_tokens"),
            "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
            "cache_creation": member(body, "usage").get("cache_creation"),
        }

    def assemble(self, events: list[Json]) -> Json:
        body: Json = {}
        blocks: dict[str, Json] = {}
        for event in events:
            index, delta = str(event.get("index")), member(event, "delta")
            match event.get("type"):
                case "message_start":
                    body = dict(member(event, "message"))
                    # It counts the reply's first token only, which must not pass for the total.
                    body["usage"] = member(body, "usage") | {"output_tokens": None}
                case "content_block_start":
                    blocks[index] = dict(member(event, "content_block"))
                case "content_block_delta" if index in blocks:
                    _extend(blocks[index], delta)
                case "message_delta":
                    counts = {n: v for n, v in member(event, "usage").items() if v is not None}
                    body["usage"] = member(body, "usage") | counts
                case "error":
                    body["error"] = event.get("error")
        return body | {"content": list(blocks.values())}


def _extend(block: Json, delta: Json) -> None:
    for piece, whole in (("text", "text"), ("partial_json", "input"), ("thinking", "thinking")):
        if isinstance(more := delta.get(piece), str):
            so_far = block.get(whole)
            block[whole] = (so_far if isinstance(so_far, str) else "") + more


def _is(block: Json, kind: str) -> bool:
    """A tool that the provider runs has a prefix, as in `mcp_tool_use`."""
    return str(block.get("type")).endswith(kind)


def _results(message: Json) -> list[Message]:
    blocks = (block for block in objects(message.get("content")) if _is(block, "tool_result"))
    return [tool_result(block.get("tool_use_id"), block.get("content")) for block in blocks]


def _said(message: Json) -> Message:
    if not isinstance(content := message.get("content"), list):
        return spoken(message.get("role"), text_of(content))
    calls, shown = [], []
    for block in objects(content):
        if _is(block, "tool_use"):
            calls.append(tool_call(block.get("id"), block.get("name"), block.get("input")))
        elif not _is(block, "tool_result") and block.get("type") not in _THINKING:
            shown.append(block)
    return spoken(message.get("role"), text_of(shown), calls)
