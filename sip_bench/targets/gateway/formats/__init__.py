"""The three wire formats of a chat, each read into OpenAI's chat messages."""

from sip_bench.targets.gateway.formats.anthropic import AnthropicMessages
from sip_bench.targets.gateway.formats.base import WireFormat
from sip_bench.targets.gateway.formats.chat import ChatCompletions
from sip_bench.targets.gateway.formats.responses import Responses

__all__ = ["ChatCompletions", "format_at"]
_FORMATS = (ChatCompletions(), Responses(), AnthropicMessages())


def format_at(path: str) -> WireFormat | None:
    return next((each for each in _FORMATS if path.rstrip("/").endswith(each.path)), None)
