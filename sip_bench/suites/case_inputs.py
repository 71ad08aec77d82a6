"""A case's input, from the cell that holds it: a text, a chat, or several turns."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Message, Question, ToolCall
from sip_bench.core.records.messages import is_image
from sip_bench.core.records.questions import with_options
from sip_bench.llm.replies import tool_call
from sip_bench.suites.chat_layouts import as_chat, as_history
from sip_bench.suites.content_parts import check_part, is_parts, read_part
from sip_bench.tables.documents import structure
from sip_bench.tables.rows import cell_text, quoted

_NAMES = ("name", "tool_call_id")
_CHAT_ROLES = ("system", "developer", "user", "assistant", "tool")


def read_input(
    cell: Any, *, turns: bool, folder: Path | None = None
) -> tuple[Question, str | None]:
    """Return the question, and a chat's closing answer, which must not be sent.

    `folder` is where the case file lies, and so its images.
    """
    value = structure(cell)
    if isinstance(value, list) and len(value) == 1 and as_chat(value[0]):  # as BFCL keeps it
        [value] = value
    if is_parts(value):
        value = [{"role": "user", "content": value}]
    if isinstance(value, dict) and (wrapped := _chat_inside(value)):
        value = wrapped
    if chat := as_chat(value):
        messages = [_message(item, folder) for item in chat]
        answer = _as_expected(messages.pop()) if messages[-1].role == "assistant" else None
        while answer is not None and messages and messages[-1].role == "assistant":
            answer = f"{_as_expected(messages.pop())}\n{answer}"
        check_messages(messages)
        asked = [message.text for message in messages if message.role == "user"]
        return Question(input=asked[-1] if asked else "", messages=messages), answer
    if turns and isinstance(value, list):
        said = (turn.get("content", turn) if isinstance(turn, dict) else turn for turn in value)
        texts = [text for text in map(cell_text, said) if text.strip()]
        return Question(input=texts[0] if texts else "", turns=texts if texts[1:] else []), None
    return Question(input=cell_text(cell)), None


def _chat_inside(value: Json) -> list[Any] | None:
    """One message by itself, or an object that holds a chat and nothing else."""
    if "role" in value:
        return as_chat([value])
    return as_chat(next(iter(value.values()))) if len(value) == 1 else None


def after_history(cell: Any, question: Question, folder: Path | None) -> Question:
    """The question as the last message of the chat that a column of history begins."""
    history = as_history(structure(cell))
    if not (history and question.input) or question.messages or question.turns:
        return question
    messages = [_message(item, folder) for item in history]
    if (messages[-1].role, messages[-1].text) != ("user", question.input):
        messages.append(Message(role="user", content=question.input))
    check_messages(messages)
    return Question(input=question.input, messages=messages)


def with_images(question: Question, cells: Iterable[Any]) -> Question:
    """A cell that holds an image as a `data:` URL joins the user's last message."""
    urls = [cell for cell in cells if is_image(cell) and cell != question.input]
    messages = list(question.messages) or [Message(role="user", content=question.input)]
    if not urls or question.turns or messages[-1].role != "user":
        return question
    content = messages[-1].content or []
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    messages[-1] = Message(role="user", content=[*parts, *images])
    return question.model_copy(update={"messages": messages})


def write_input(question: Question) -> str:
    """The cell that `read_input` reads back."""
    if structured := question.model_dump()["messages"] or question.turns:
        return json.dumps(structured, ensure_ascii=False)
    return question.input


def readable(question: Question) -> str:
    return with_options(_asked(question), question.options)


def _asked(question: Question) -> str:
    if question.turns:
        return "\n\n".join(f"Turn {n}: {turn}" for n, turn in enumerate(question.turns, 1))
    if len(question.messages) > 1 or (question.messages and not question.input):
        return "\n\n".join(f"{each.role}: {each.readable}" for each in question.messages)
    if question.messages:
        return question.messages[0].readable
    return question.input or "\n".join(
        f"{name}: {cell_text(value)}" for name, value in question.variables.items()
    )


def _message(item: Any, folder: Path | None) -> Message:
    if isinstance(item, dict) and (role := str(item.get("role")).lower()) in _CHAT_ROLES:
        content, listed = item.get("content"), item.get("tool_calls") or []
        read = (
            [tool_call(c, (n, c)) for n, c in enumerate(listed)]
            if isinstance(listed, list)
            else [None]
        )
        calls = [ToolCall(**call) for call in read if call]
        if role == "tool" and not (isinstance(content, str) or is_parts(content, or_texts=True)):
            content = json.dumps(content, ensure_ascii=False)
        if isinstance(content, list):
            parts = [read_part(part, folder) for part in content]
            only_text = all(part["type"] == "text" for part in parts)
            content = "\n".join(part["text"] for part in parts) if only_text else parts
        has_content = isinstance(content, str | list) or (content is None and calls)
        if has_content and len(calls) == len(read):
            named: Json = {n: item[n] for n in _NAMES if isinstance(item.get(n), str)}
            return Message(role=role, content=content, tool_calls=calls or None, **named)
    raise InputError(
        f"has the message {quoted(item)}. Each needs a role (system, user, assistant or tool), and "
        "as its content a text or a list of parts. An assistant's may have tool_calls instead."
    )


def _as_expected(message: Message) -> str:
    """Calls are written as the check `called` takes them."""
    calls = (f"{c.function.name} {c.function.arguments}" for c in message.tool_calls or [])
    return ", ".join(calls) or message.text


def check_messages(messages: list[Message]) -> None:
    """Refuse what every provider would, and what no page could show."""
    waiting: list[str] = []
    for message in messages:
        for part in message.content if isinstance(message.content, list) else []:
            check_part(part)
        if message.role == "tool":
            if message.tool_call_id not in waiting:
                raise InputError(
                    "has a tool's message whose tool_call_id is that of no call just before it."
                )
            waiting.remove(message.tool_call_id)
        elif waiting:
            break
        waiting += [call.id for call in message.tool_calls or []]
    if waiting:
        raise InputError(
            f"has the tool call {quoted(waiting[0])} with no result. "
            "Follow it with a tool's message that has this tool_call_id."
        )
