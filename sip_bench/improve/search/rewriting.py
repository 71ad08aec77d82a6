"""Asking a model for a better text of one prompt."""

import asyncio
import re
from typing import Any

from sip_bench.core.errors import BadReply, Outage, Stopped
from sip_bench.core.records import CallRole, Json
from sip_bench.core.text import trim
from sip_bench.improve import asking
from sip_bench.improve.search.limits import GO_ON
from sip_bench.llm.pricing import BYTES_PER_TOKEN
from sip_bench.llm.requests import Request
from sip_bench.prompts.templates import as_data, fill, placeholder, variables
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls
from sip_bench.runs.jobs import ActiveJob
from sip_bench.runs.workspace import Workspace

PROMPT = "rewrite"
_FENCE = re.compile(r"^```+\w*[ \t]*$\n?", re.MULTILINE)
_MOST_PREAMBLE = 200
_ABOUT_THE_PROMPT = re.compile(
    r"\b(new|improved|revised|rewritten|updated|the) (prompt|rubric)\b|\bhere it is\b", re.I
)


def request(
    ws: Workspace, model: str, text: str, cases: list[Json], setbacks: list[str], prompt: str
) -> Request:
    """`prompt` names the instructions that the model is given for rewriting `text`."""
    room = asking.room_in(ws, model) // sum(map(len, cases))
    values = {
        "prompt": as_data(text),
        "variables": as_data([*map(placeholder, variables(text))]),
        "cases": as_data([{name: trim(said, room) for name, said in c.items()} for c in cases]),
        "setbacks": as_data(setbacks),
    }
    return Request(
        model=model, messages=fill(asking.prompt_named(ws, prompt), values), temperature=1
    )


def ask(job: ActiveJob, request: Request, **origin: Any) -> str | None:
    """Return the new text, or None if the model gave no usable reply."""

    async def say() -> str:
        async with job.ledger() as ledger:
            return await ledger.caller(CallRole.REFLECTION, **origin).say(PROMPT, request)

    try:
        return text_in(asyncio.run(say()))
    except BadReply:
        return None
    except Outage as error:
        raise Stopped(f"{error} {GO_ON}") from None


def estimate(ws: Workspace, model: str, text: str, cases: list[Json], prompt: str) -> Estimate:
    """Estimate one rewrite, from cases like these."""
    messages = request(ws, model, text, cases, [], prompt).messages
    reply_tokens = len(text.encode()) // BYTES_PER_TOKEN + 1000
    return estimate_calls(ws.settings, [Planned.sending(model, messages, reply_tokens)])


def text_in(reply: str) -> str:
    """The text from the first fence to the last, unless those are the prompt's own.

    They are the writer's if nothing comes before them, or only a remark about the prompt.
    """
    reply = reply.strip()
    opening, end = _FENCE.search(reply), reply.rfind("```")
    if opening is None or end < opening.end():
        return reply
    before, inside = reply[: opening.start()].strip(), reply[opening.end() : end].rstrip("`")
    is_remark = len(before) <= _MOST_PREAMBLE and _ABOUT_THE_PROMPT.search(before)
    is_wrapped = not before or (is_remark and not variables(before))
    return inside.strip() if is_wrapped and not variables(reply[end:]) else reply
