"""The ways in which frameworks and data sets write a chat, each brought to OpenAI's."""

from typing import Any

from sip_bench.core.records import Json
from sip_bench.tables.columns import name_key

HISTORIES = ("history", "chathistory", "conversationhistory", "messagehistory")
"""The names of a field that holds the messages before the question."""

_ROLES = {
    **dict.fromkeys(["user", "human", "customer"], "user"),
    **dict.fromkeys(["assistant", "ai", "model", "gpt", "bot", "chatbot", "agent"], "assistant"),
    **dict.fromkeys(["tool", "function", "observation"], "tool"),
    "system": "system",
    "developer": "developer",
}
_SPEAKER_KEYS = ("role", "from", "speaker", "sender", "author", "type")
_CONTENT_KEYS = ("content", "parts", "text", "value", "message")


def as_chat(value: Any) -> list[Any] | None:
    """The list with each message in OpenAI's layout, or None if no item of it is a message."""
    if not isinstance(value, list):
        return None
    messages = [as_message(item) for item in value]
    chat = [message or item for message, item in zip(messages, value, strict=True)]
    has_speaker = any(isinstance(i, dict) and {"role", "content"} <= i.keys() for i in chat)
    return chat if has_speaker else None


def as_history(value: Any) -> list[Any] | None:
    """A chat, or pairs of a question and its answer, as Gradio and LLaMA-Factory keep them."""
    if (chat := as_chat(value)) or not isinstance(value, list):
        return chat
    if not all(isinstance(pair, list) and [*map(type, pair)] == [str, str] for pair in value):
        return None
    turns = (zip(("user", "assistant"), pair, strict=True) for pair in value)
    return [{"role": role, "content": text} for turn in turns for role, text in turn]


def as_message(item: Any) -> Json | None:
    match item:
        case {"lc": _, "id": [*_, str(kind)], "kwargs": dict(fields)}:  # LangChain's own JSON
            return as_message(fields | {"role": kind.partition("Message")[0]})
        case {"type": str(kind), "data": {"content": _} as fields}:  # its stored histories
            return as_message({**fields, "role": kind})
        case [str(speaker), str(text)] if speaker in _ROLES:
            return {"role": _ROLES[speaker], "content": text}
        case dict():
            roles = (_ROLES.get(name_key(str(item.get(key)))) for key in _SPEAKER_KEYS)
            content = next((item[key] for key in _CONTENT_KEYS if key in item), None)
            if (role := next(filter(None, roles), None)) is not None:
                parts = [*map(_part, content)] if isinstance(content, list) else content
                return item | {"role": role, "content": parts}
    return None


def _part(part: Any) -> Any:
    match part:
        case {"type": "text", "content": str(text)}:  # OpenTelemetry
            return {"type": "text", "text": text}
    return part
