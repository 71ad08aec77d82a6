"""A provider for agents with tools, in three wire formats, which keeps its own count."""

import json
import re
import threading
from collections import defaultdict

from tests.fakes.server import LocalServer, Response


class ShopModel(LocalServer):
    """It first calls a tool for the order that is named, and then tells that tool's result.

    `choose(body)` names the tool. `before(request)` may answer in its place.
    """

    def __init__(self):
        super().__init__()
        self.choose = lambda body: "lookup"
        self.before = lambda request: None
        self.counted = defaultdict(list)
        """For each order, the prompt and completion tokens of each of its calls."""
        self._counting = threading.Lock()

    def respond(self, request):
        if early := self.before(request):
            return early
        body, text = request.json, request.body.decode()
        order, result = re.search(r"order (\d+)", text)[1], re.search(r"state-\d+", text)
        tokens = 100 + int(order), 7 if result else 20
        with self._counting:
            self.counted[order].append(tokens)
        call = None if result else (self.choose(body), json.dumps({"order": order}))
        write = {"completions": _chat, "responses": _responses, "messages": _messages}
        said = f"It is in {result[0]}" if result else ""
        whole, events = write[request.path.rpartition("/")[2]](body, said, call, tokens)
        return Response(map(_event, events) if body.get("stream") else whole)


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data and data != "[DONE]" else ""
    return f"{name}data: {data if data == '[DONE]' else json.dumps(data)}\n\n"


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _chat(body, said, call, tokens):
    head = {
        "id": "chat-1",
        "object": "chat.completion",
        "created": 1,
        "model": f"{body['model']}-1",
    }
    usage = {
        "prompt_tokens": tokens[0],
        "completion_tokens": tokens[1],
        "total_tokens": sum(tokens),
    }
    message, reason = {"role": "assistant", "content": said or None}, "stop"
    deltas = [{"role": "assistant", "content": half} for half in _halves(said)]
    if call:
        named = {"id": "call_1", "type": "function"}
        message["tool_calls"] = [named | {"function": {"name": call[0], "arguments": call[1]}}]
        pieces = [named | {"function": {"name": call[0], "arguments": ""}}]
        pieces += [{"function": {"arguments": half}} for half in _halves(call[1])]
        deltas = [{"role": "assistant", "tool_calls": [{"index": 0} | piece]} for piece in pieces]
        reason = "tool_calls"
    chunk = head | {"object": "chat.completion.chunk"}
    events = [chunk | {"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    events.append(chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
    if body.get("stream_options", {}).get("include_usage"):
        events.append(chunk | {"choices": [], "usage": usage})
    choice = {"index": 0, "message": message, "finish_reason": reason}
    return head | {"choices": [choice], "usage": usage}, [*events, "[DONE]"]


def _responses(body, said, call, tokens):
    part = {"type": "output_text", "text": said, "annotations": []}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}
    empty, kind, text = item | {"content": []}, "output_text", said
    if call:
        item = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": call[0]}
        item, empty = item | {"arguments": call[1]}, item | {"arguments": ""}
        kind, text = "function_call_arguments", call[1]
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1], "total_tokens": sum(tokens)}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": f"{body['model']}-1"}
    head |= {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
    whole = head | {
        "status": "completed",
        "output": [item | {"status": "completed"}],
        "usage": usage,
    }
    place = {"output_index": 0, "content_index": 0, "item_id": item["id"]}
    return whole, [
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": empty},
        *({"type": f"response.{kind}.delta", "delta": half} | place for half in _halves(text)),
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def _messages(body, said, call, tokens):
    block, empty = {"type": "text", "text": said}, {"type": "text", "text": ""}
    deltas = [{"type": "text_delta", "text": half} for half in _halves(said)]
    if call:
        empty = {"type": "tool_use", "id": "toolu_1", "name": call[0], "input": {}}
        block = empty | {"input": json.loads(call[1])}
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in _halves(call[1])]
    usage = {"input_tokens": tokens[0] - 40, "cache_read_input_tokens": 40, "output_tokens": 1}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": f"{body['model']}-1"}
    ending, written = (
        {"stop_reason": "tool_use" if call else "end_turn"},
        {"output_tokens": tokens[1]},
    )
    return head | ending | {"content": [block], "usage": usage | written}, [
        {"type": "message_start", "message": head | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": written},
        {"type": "message_stop"},
    ]
