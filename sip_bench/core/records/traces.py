"""The steps of a recorded agent's trial."""

from sip_bench.core.records.base import Json
from sip_bench.core.records.calls import Usage
from sip_bench.core.records.messages import Message, ToolCall

REPLACED_PROMPT = "prompt"
"""The name under which a replaced system message stands beside the replaced settings."""
REPLAYABLE = "replayable"
"""In an inner call's extra, until its turn has ended: whether it streamed, and its whole reply."""


class InnerCall(Usage):
    """One call that an agent made to its model through the gateway."""

    step: str
    model: str
    served_model: str | None = None
    messages: list[Message] = []
    """The messages that no earlier call of the turn had sent or been given."""
    reply: Message | None = None
    error: str | None = None
    cost_usd: float | None = None
    latency_ms: float
    first_token_ms: float | None = None
    """For a reply that was streamed."""
    replaced: Json = {}
    """The agent's own value of each thing that was rewritten."""

    @property
    def tool_calls(self) -> list[ToolCall]:
        return (self.reply and self.reply.tool_calls) or []
