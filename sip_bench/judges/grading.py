"""Asking a model for grades, and what it is shown of a trial."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from sip_bench.core.records import Answer, Json, Message, ModelJudge, RetrievalJudge, replies_in
from sip_bench.core.records.messages import is_image
from sip_bench.core.records.transcripts import Turn, simulated, tool_calls_in, turns_in
from sip_bench.core.text import trim
from sip_bench.llm.caller import Caller
from sip_bench.llm.requests import Request
from sip_bench.llm.structured import OneToTen, Shape, without_thinking
from sip_bench.prompts.templates import fill

_MOST_RESULT_BYTES = 4000


class Grade(BaseModel):
    reason: str
    score: OneToTen


async def ask_judge(
    judge: ModelJudge | RetrievalJudge,
    values: Mapping[str, str],
    shape: type[Shape],
    caller: Caller,
    *,
    step: str = "judge",
    images: Sequence[str] = (),
) -> Shape:
    messages = fill(judge.prompt, values)
    if images:
        parts: list[Json] = [{"type": "text", "text": messages[-1].text}]
        parts += [{"type": "image_url", "image_url": {"url": url}} for url in images]
        messages[-1] = Message(role=messages[-1].role, content=parts)
    return await caller.ask(
        step, Request(model=judge.model, messages=messages, temperature=0), shape
    )


def shown_question(case_input: Json, *, with_columns: bool = True) -> Any:
    """Return the question with its other columns, such as a document, but no template.

    The template is what is under test, so it must not move the standard that it is held to.
    """
    spellings = [case_input.get(name) for name in ("turns", "messages", "input")]
    asked = next(filter(None, spellings), None)
    if asked and asked is case_input.get("messages"):
        asked = list(map(_without_images, case_input["messages"]))
    columns = case_input.get("variables", {}).items()
    context = {n: v for n, v in columns if v not in spellings and not is_image(v)}
    context |= {"options": case_input["options"]} if "options" in case_input else {}
    if asked and context and with_columns:
        return {"request": asked, "context": context}
    return asked or context


def shown_answer(case_input: Json, answer: Answer, *, with_tools: bool = True) -> Any:
    """The output alone, or each turn with the user's message and any calls of tools."""
    turns = turns_in(answer, case_input)
    if simulated(answer):
        said = [(turn.asked, _reply(turn)) for turn in turns]
    else:
        asked = case_input.get("turns") or [turns[0].asked]
        said = list(zip(asked, replies_in(answer.output, case_input), strict=True))
    # An answer in a report of format 1, or in another tool's file, may have no transcript.
    calls = (
        [_calls(turn) for turn in turns] if with_tools and answer.transcript else [{}] * len(said)
    )
    if len(said) == 1 and not (calls[0] or simulated(answer)):
        return answer.output
    return [{"user": u, **acts, "reply": r} for (u, r), acts in zip(said, calls, strict=True)]


def _reply(turn: Turn) -> str:
    return without_thinking(turn.messages[-1].text)


def _calls(turn: Turn) -> Json:
    calls = [
        {"call": str(call), "result": result and trim(result, _MOST_RESULT_BYTES)}
        for call, result in tool_calls_in(turn.messages)
    ]
    return {"tool_calls": calls} if calls else {}


def _without_images(message: Json) -> Json:
    if not isinstance(message.get("content"), list):
        return message
    return message | {"content": Message(role=message["role"], content=message["content"]).readable}
