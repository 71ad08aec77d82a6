"""What the gateway must know of a wire format. Bodies come from outside, so no shape is assumed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Json, Message, ToolCall
from sip_bench.core.records.messages import FunctionCall
from sip_bench.llm.bodies import objects

Place = tuple[Json, str]
"""An object in a request's body, and one of its keys."""


class WireFormat(ABC):
    title: ClassVar[str]
    path: ClassVar[str]
    fields: ClassVar[Mapping[str, tuple[str, ...]]]
    """Where in a body each of the `ModelSettings` goes, if this format has it."""

    @abstractmethod
    def system_places(self, body: Json) -> list[Place]:
        """Where a request holds its system messages, in their order."""

    @abstractmethod
    def messages(self, body: Json) -> list[Message]:
        """All that a request tells the model."""

    @abstractmethod
    def reply(self, body: Json) -> Message:
        """What the model said, and the tools that it called."""

    @abstractmethod
    def assemble(self, events: list[Json]) -> Json:
        """The body that a stream would have been, had it come whole."""

    def usage(self, body: Json) -> Any:
        """A reply's token counts, as OpenAI states them."""
        return body.get("usage")

    def hosted_results(self, body: Json) -> list[Message]:
        """The results of the tools that the provider ran by itself."""
        return []


def text_of(content: Any) -> str:
    """The text of a message's content. A part that is no text, such as an image, is only named."""
    if not isinstance(content, list):
        return "" if content is None else as_text(content)
    parts = (
        part.get("text", part.get("refusal", f"[{part.get('type')}]")) for part in objects(content)
    )
    return "\n".join(map(as_text, parts))


def tool_call(call_id: Any, name: Any, arguments: Any) -> ToolCall:
    function = FunctionCall(name=str(name), arguments=as_text(arguments or {}))
    return ToolCall(id=str(call_id or ""), function=function)


def tool_result(call_id: Any, content: Any) -> Message:
    return Message(role="tool", tool_call_id=str(call_id or ""), content=text_of(content))


def spoken(role: Any, text: str, calls: list[ToolCall] | None = None) -> Message:
    return Message(role=str(role), content=text or None, tool_calls=calls or None)


def instructing(messages: Any) -> list[Place]:
    return [(m, "content") for m in objects(messages) if m.get("role") in ("system", "developer")]
