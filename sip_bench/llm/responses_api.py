"""OpenAI's Responses API, for the models that take tools, or answer at all, nowhere else.

Requests are built, and replies read, in the chat format. This translates at the last moment.
"""

from typing import Any

from sip_bench.core.records import Json
from sip_bench.llm.bodies import member, objects

ITEMS = "response_items"
"""A reply's own items, such as its encrypted reasoning, kept in its message to be sent back."""
_RENAMED = dict.fromkeys(("max_tokens", "max_completion_tokens"), "max_output_tokens")
_STREAMING = ("stream", "stream_options")


def request(chat: Json) -> Json:
    body = {
        _RENAMED.get(name, name): value for name, value in chat.items() if name not in _STREAMING
    }
    body["input"] = [item for message in body.pop("messages") for item in _items(message)]
    # Here a tool is strict unless it says otherwise, and in a chat the reverse.
    if tools := body.get("tools"):
        body["tools"] = [{"type": "function", "strict": False, **t["function"]} for t in tools]
    if effort := body.pop("reasoning_effort", None):
        body["reasoning"] = member(body, "reasoning") | {"effort": effort}
    if verbosity := body.pop("verbosity", None):
        body["text"] = member(body, "text") | {"verbosity": verbosity}
    if shape := body.pop("response_format", None):
        body["text"] = member(body, "text") | {"format": _flat(shape, "json_schema")}
    if "tool_choice" in body:
        body["tool_choice"] = _flat(body["tool_choice"], "function")
    return {"store": False, "include": ["reasoning.encrypted_content"]} | body


def as_completion(body: Json) -> Json:
    output = body.get("output")
    stated = {name: body.get(name) for name in ("usage", "model", "service_tier")}
    if not isinstance(output, list):
        return stated
    items = objects(output)
    # A commentary says what the model is about to do, and is no part of the answer.
    said = (i for i in items if i.get("type") == "message" and i.get("phase") != "commentary")
    parts = [part for item in said for part in objects(item.get("content"))]
    refusals = filter(None, (part.get("refusal") for part in parts))
    message: Json = {"content": parts, "refusal": next(refusals, None)}
    if calls := [item for item in items if item.get("type") == "function_call"]:
        message["tool_calls"] = [{"id": call.get("call_id"), "function": call} for call in calls]
        message[ITEMS] = output
    finish_reason = member(body, "incomplete_details").get("reason") or body.get("status") or "stop"
    return {"choices": [{"message": message, "finish_reason": finish_reason}], **stated}


def _items(message: Json) -> list[Json]:
    role, content = message["role"], message.get("content")
    if ITEMS in message:
        return list(message[ITEMS])
    if isinstance(content, list):
        content = [_part(part, role) for part in content]
    if role == "tool":
        call_id = message["tool_call_id"]
        return [{"type": "function_call_output", "call_id": call_id, "output": content or ""}]
    said = [{"role": role, "content": content}] if content else []
    return said + [
        {"type": "function_call", "call_id": call["id"], **call["function"]}
        for call in message.get("tool_calls", [])
    ]


def _part(part: Json, role: str) -> Json:
    match part:
        case {"type": "text"}:
            return part | {"type": "output_text" if role == "assistant" else "input_text"}
        case {"type": "image_url", "image_url": dict(image)}:
            detail = image.get("detail", "auto")
            return {"type": "input_image", "image_url": image["url"], "detail": detail}
        case {"type": "file", "file": dict(file)}:
            return {"type": "input_file", **file}
    return part


def _flat(value: Any, inner: str) -> Any:
    if isinstance(value, dict) and isinstance(value.get(inner), dict):
        return {"type": inner, **value[inner]}
    return value
