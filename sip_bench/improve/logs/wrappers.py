"""Taking the question and the answer out of whatever a framework wrapped them in.

What is not understood is never passed on as text, since it would make a case of raw JSON.
"""

import re
from typing import Any

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Json, Message
from sip_bench.judges.findings import json_or_none
from sip_bench.llm.structured import without_thinking
from sip_bench.suites.chat_layouts import HISTORIES, as_chat, as_history, as_message
from sip_bench.suites.passages import is_passage
from sip_bench.tables.columns import name_key
from sip_bench.tables.documents import structure

_QUESTIONS = (
    *("messages", "contents", "newmessage", "input", "inputs", "question", "query", "prompt"),
    *("userinput", "userquery", "usermessage", "userprompt", "message", "text"),
)
_INSTRUCTIONS = ("system", "systemprompt", "systeminstruction", "instructions")
_ANSWERS = (
    *("choices", "candidates", "generations", "message", "content", "output", "finaloutput"),
    *("answer", "response", "completion", "result", "reply", "outputtext", "text", "messages"),
)
_TOOL_PART = re.compile(r"tool|function")
_THOUGHT_PART = re.compile(r"thinking|reasoning", re.IGNORECASE)
_NO_WORDS = re.compile(
    r"""<[\w.]+\ object\b.*>|\[object\ Object\]|[A-Z]\w*\(\w+=.*\)  # a printed object
    |system:\ .*\nuser:\ .*  # a chat run together
    |\[?\s*\{\s*["']\w+["']:.*(?:[^\]}.?!\s]|\.\.\.)  # JSON that was cut short""",
    re.DOTALL | re.VERBOSE,
)


class Unusable(Exception):
    """Why an entry makes no case."""


class UnknownLayout(Unusable):
    """A value is wrapped in a way that is not known."""


def unwrapped(value: Any) -> Any:
    """The value behind JSON that was encoded once or more, or printed by Python."""
    while isinstance(value, str):
        inner = json_or_none(value) if value.startswith('"') else structure(value)
        if inner is None or inner is value:
            break
        value = inner
    return value


def chat_in(logged: Any) -> list[Json]:
    """A request's messages, in OpenAI's layout."""
    match value := unwrapped(logged):
        case None | "" | []:
            return []
        case str() if not _NO_WORDS.fullmatch(value):
            return [{"role": "user", "content": value}]
        case int() | float():
            return [{"role": "user", "content": as_text(value)}]
        case [str(only)] | [[_, *_] as only] if not as_chat(value):
            return chat_in(only)
        case list() if chat := as_chat(value):
            return [*map(_known, chat)]
        case dict() if message := as_message(value):
            return [message]
        case {"parts": list(parts)} | [{"parts": list(parts)}]:  # Gemini needs no role for the user
            return chat_in({"role": "user", "parts": parts})
        case {"args": _} | {"kwargs": _}:
            return _from_call(value.get("args") or [], value.get("kwargs") or {})
        case dict():
            return _from_fields(value)
    raise UnknownLayout("an input in an unknown layout")


def _from_call(args: Any, kwargs: Any) -> list[Json]:
    """A traced function's arguments. Of several that have no names, none is known to be asked."""
    match args, kwargs:
        case [], dict():
            return _from_fields(kwargs)
        case [only], dict() if not _field(kwargs, _QUESTIONS):
            return _from_fields(kwargs | {"input": only})
    raise UnknownLayout("an input in an unknown layout")


def _from_fields(fields: Json) -> list[Json]:
    """A question, with the instructions, history and passages that stand beside it."""
    asked, history = _field(fields, _QUESTIONS), _field(fields, HISTORIES)
    if asked is None and history is None:
        raise UnknownLayout("an input in an unknown layout")
    chat = with_history(history, chat_in(asked))
    beside = (value for name, value in fields.items() if is_passage(name))
    each = (item for value in beside for item in (value if isinstance(value, list) else [value]))
    passages = [text for text in each if isinstance(text, str)]  # an object is a framework's own
    if passages and isinstance(asked, str) and chat:
        chat[-1] = {"role": "user", "content": "\n\n".join([*passages, words_in(chat[-1])])}
    system = _field(fields, _INSTRUCTIONS)
    if isinstance(system, dict):
        system = system.get("parts")
    return [{"role": "system", "content": system}, *chat] if system else chat


def with_history(logged: Any, chat: list[Json]) -> list[Json]:
    """Some logs keep the question in the history too, and its answer after it."""
    if not (value := unwrapped(logged)) or chat[1:]:
        return chat
    if (history := as_history(value)) is None:
        raise UnknownLayout("a history in an unknown layout")
    history = [*map(_known, history)]
    asked = [words_in(message) for message in history if message["role"] == "user"]
    return history if chat and asked[-1:] == [words_in(chat[0])] else [*history, *chat]


def _field(fields: Json, names: tuple[str, ...]) -> Any:
    filled = {name_key(name): value for name, value in fields.items() if value}
    return next((filled[name] for name in names if name in filled), None)


def _known(item: Any) -> Json:
    """The Responses API lists calls, their results and reasoning among the messages."""
    if isinstance(item, dict) and as_message(item):
        return item
    kind = str(item.get("type")) if isinstance(item, dict) else ""
    if re.search(r"call|reasoning|tool", kind):
        return {"role": "tool", "content": None}
    raise UnknownLayout("a message in an unknown layout")


def spoken(chat: list[Json]) -> list[Message]:
    """Calls of tools and their results are the old agent's doing, and no part of the question."""
    messages = []
    for message in chat:
        role = "system" if message["role"] == "developer" else message["role"]
        if role == "user" and "other" in map(_kind, _parts(message)):
            raise Unusable("a message that is not text alone")
        if role != "tool" and (text := words_in(message)).strip():
            messages.append(Message(role=role, content=text))
    return messages


def words_in(message: Json) -> str:
    said = (part for part in _parts(message) if _kind(part) == "text")
    return "".join(part if isinstance(part, str) else part["text"] for part in said)


def _parts(message: Json) -> list[Any]:
    content = message.get("content")
    return content if isinstance(content, list) else [] if content is None else [content]


def _kind(part: Any) -> str:
    if not isinstance(part, dict):
        return "text" if isinstance(part, str) else "other"
    named = str(part.get("type") or " ".join(key for key in part if part[key]))
    if part.get("thought") or _THOUGHT_PART.search(named):
        return "thought"
    if isinstance(part.get("text"), str):
        return "text"
    return "tool" if _TOOL_PART.search(named) else "other"


def final_words(message: Json) -> str:
    """What an assistant says beside a call of a tool is not yet its answer."""
    calls = message.get("tool_calls") or message.get("function_call")
    goes_on = "tool" in str(message.get("finish_reason")) or message.get("phase") == "commentary"
    if message["role"] != "assistant" or calls or goes_on or "tool" in map(_kind, _parts(message)):
        return ""
    content = message.get("content")
    return as_text(content) if isinstance(content, dict) else without_thinking(words_in(message))


def answer_in(logged: Any) -> str:
    """A response's last words. It is empty for an error, or for a call of a tool."""
    match value := unwrapped(logged):
        case None | []:
            return ""
        case str() if not _NO_WORDS.fullmatch(value):
            return without_thinking(value)
        case int() | float():
            return as_text(value)
        case {"error": error} if error:
            return ""
        case dict() if message := as_message(value):
            return final_words(message)
        case {"content": str() | [*_] | None}:  # a model's own text, even where that is JSON
            return final_words(as_message(value | {"role": "assistant"}) or {})
        case {"tool_calls": [_, *_]} | [*_, {"toolCallId": _} | {"type": "function_call"}]:
            return ""
        case dict() if (said := _field(value, _ANSWERS)) is not None:
            return answer_in(said)
        case list() if chat := as_chat(value):
            return final_words(_known(chat[-1]))
        case [{"type": _}, *_]:
            return final_words({"role": "assistant", "content": value})
        case [dict(first) | list(first), *_] | [str(first)]:  # the first of several choices
            return answer_in(first)
    raise UnknownLayout("an output in an unknown layout")
