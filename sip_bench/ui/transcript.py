"""A conversation with its tool calls and its images. All of it is shown as plain text."""

import base64
import io

import streamlit as st
from PIL.Image import DecompressionBombError

from sip_bench.core.records import Json, Message
from sip_bench.core.records.transcripts import dialogue, tool_calls_in

_LONG = 600
"""Past so many characters a text scrolls in a box of its own."""
_TITLES = {"user": ":material/person: User", "assistant": ":material/smart_toy: Assistant"}


def show_transcript(transcript: list[Message], *, key: str) -> None:
    if not (said := dialogue(transcript)):
        return
    calls = iter(tool_calls_in(said))
    with st.expander("The conversation", expanded=True, key=f"transcript {key}"):
        for message in said:
            if message.role != "tool" and (message.text or message.images):
                with st.container(gap="xxsmall"):
                    st.caption(_TITLES.get(message.role, "Other"))
                    _show_text(message.text)
                    _show_pictures(message)
            for _ in message.tool_calls or []:
                call, result = next(calls)
                _show_call(str(call), result)


def show_tool_calls(transcript: list[Message]) -> None:
    for call, result in tool_calls_in(transcript):
        _show_call(str(call), result)


def show_images(case_input: Json) -> None:
    for message in case_input.get("messages", []):
        _show_pictures(Message(**message))


def _show_call(call: str, result: str | None) -> None:
    with st.container(gap="xxsmall"):
        st.caption(f":material/build: Tool call{', with no result' if result is None else ''}")
        _show_code(call if result is None else f"{call}\n→ {result}")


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


def _show_text(text: str) -> None:
    if text:
        (_show_code if len(text) > _LONG else st.text)(text)


def _show_code(text: str) -> None:
    st.code(text, language=None, wrap_lines=True, height=200 if len(text) > _LONG else "content")
