"""Whether a reply is whole, by the reason that its provider gives for its end."""

from typing import Any

from sip_bench.core.text import one_line, storable, trim

CUT_OFF = "The reply was cut off at the token limit."
_NORMAL = {
    *("stop", "tool_calls", "function_call", "completed"),
    *("end_turn", "stop_sequence", "tool_use", "eos", "eos_token"),
}
_AT_THE_LIMIT = {"length", "max_tokens", "max_output_tokens"}


def flaw_of(finish_reason: Any, refusal: Any) -> str | None:
    """An ending that is not known to be normal is no whole answer. Some servers name none."""
    reason = trim(one_line(storable(str(finish_reason or ""))), 100)
    if refusal:
        return f"The model refused: {storable(str(refusal))}"
    if not reason or reason.lower() in _NORMAL:
        return None
    if reason.lower() in _AT_THE_LIMIT:
        return CUT_OFF
    if reason.startswith("content_filter"):  # Gemini adds its reason.
        return "The provider's content filter stopped the reply."
    if "MALFORMED_FUNCTION_CALL" in reason:
        return "The model wrote an invalid tool call."
    return f'The reply was cut off: it ended with "{reason}".'
