"""A conversation, with its tool calls and images, and an agent's steps. All is plain text."""

import base64
import io

import streamlit as st
from PIL.Image import DecompressionBombError

from sip_bench.core.records import Json, Message, Trial
from sip_bench.core.records.transcripts import dialogue, tool_calls_in
from sip_bench.core.text import count
from sip_bench.reports import traces
from sip_bench.ui import markup

_LONG = 1000
"""Past so many characters a text scrolls in a box of its own."""
_TITLES = {"user": ":material/person: User", "assistant": ":material/smart_toy: Assistant"}


def show_text(label: str, text: str, *, as_code: bool = False) -> None:
    """Show a text below its label, unless it is empty. The label is read as Markdown."""
    if not text:
        return
    with st.container(gap="xxsmall"):
        if label:
            st.caption(label)
        if as_code or len(text) > _LONG:
            st.code(text, None, wrap_lines=True, height=300 if len(text) > _LONG else "content")
        else:
            st.text(text)


def show_transcript(transcript: list[Message], *, key: str) -> None:
    if not (said := dialogue(transcript)):
        return
    calls = iter(tool_calls_in(said))
    with st.expander("The conversation", expanded=True, key=f"transcript {key}"):
        for message in said:
            if message.role != "tool":
                show_text(_TITLES.get(message.role, "Other"), message.text)
                _show_pictures(message)
            for _ in message.tool_calls or []:
                call, result = next(calls)
                _show_call(str(call), result)


def show_trace(trial: Trial, baseline: Trial | None) -> None:
    parts_at = traces.parting(baseline, trial) if baseline else None
    tool_calls = sum(len(call.tool_calls) for call in trial.calls)
    title = f"{count(len(trial.calls), 'step')}, {count(tool_calls, 'tool call')}"
    with st.expander(title, expanded=True, key=f"trace {trial.id}"):
        for place, call in enumerate(trial.calls, 1):
            mark = markup.badge(traces.PARTS_HERE, "unsure") if place == parts_at else None
            markup.show(markup.tag("div.title", f"Step {place} ", mark), traces.figures(call))
            show_text("Sent", traces.told(call.messages), as_code=True)
            if call.reply:
                label = "Called" if call.tool_calls else "Replied"
                show_text(label, call.reply.readable, as_code=True)
            show_text("What went wrong", call.error or "")


def show_tool_calls(transcript: list[Message]) -> None:
    for call, result in tool_calls_in(transcript):
        _show_call(str(call), result)


def show_images(case_input: Json) -> None:
    for message in case_input.get("messages", []):
        _show_pictures(Message(**message))


def _show_call(call: str, result: str | None) -> None:
    if result is None:
        show_text(":material/build: Tool call, with no result", call, as_code=True)
    else:
        show_text(":material/build: Tool call", f"{call}\n→ {result}", as_code=True)


def _show_pictures(message: Message) -> None:
    """The browser is never handed a URL from a case, which it would fetch."""
    for address in message.images:
        if not address.startswith("data:"):
            st.text(f"An image at {address}, which only the model fetches.")
            continue
        try:
            data = base64.b64decode(address.partition(",")[2])
            st.image(io.BytesIO(data), width=240, alt="An image in the message")
        except (OSError, ValueError, DecompressionBombError):
            st.text("An image that cannot be shown.")
