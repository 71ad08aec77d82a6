"""A chat's messages, in the shape that OpenAI's protocol gives them."""

from typing import Literal

from pydantic import ConfigDict, SerializerFunctionWrapHandler, model_serializer

from sip_bench.core.json_values import parse_json
from sip_bench.core.records.base import Json, Record


class FunctionCall(Record):
    name: str
    arguments: str
    """JSON as the model wrote it, which may not be valid."""


class ToolCall(Record):
    model_config = ConfigDict(extra="allow")  # what a provider attaches must go back to it

    id: str
    type: Literal["function"] = "function"
    function: FunctionCall

    @property
    def arguments(self) -> Json | None:
        """None if they are not a JSON object."""
        try:
            given = parse_json(self.function.arguments)
        except ValueError:
            return None
        return given if isinstance(given, dict) else None

    def __str__(self) -> str:
        return f"{self.function.name}({self.function.arguments})"


class Message(Record):
    model_config = ConfigDict(extra="allow")

    role: str
    content: str | list[Json] | None = None
    """Text, or parts such as texts and images."""
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = None
    """The call that this message is the result of."""

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part["text"] for part in self.content if "text" in part)
        return self.content or ""

    @property
    def images(self) -> list[str]:
        """Their addresses. A local image is held in a `data:` address."""
        parts = self.content if isinstance(self.content, list) else []
        return [part["image_url"]["url"] for part in parts if part.get("type") == "image_url"]

    @property
    def readable(self) -> str:
        """Its text, with a line for each tool call and for each part that is not text."""
        parts = self.content if isinstance(self.content, list) else [{"text": self.text}]
        lines = [part["text"] if "text" in part else _mention(part) for part in parts]
        return "\n".join(filter(None, [*lines, *map(str, self.tool_calls or [])]))

    @model_serializer(mode="wrap")
    def _without_absent_fields(self, dump: SerializerFunctionWrapHandler) -> Json:
        return {name: value for name, value in dump(self).items() if value is not None}


def is_image(value: object) -> bool:
    return isinstance(value, str) and value.startswith("data:image/")


def _mention(part: Json) -> str:
    if part.get("type") != "image_url":
        return f"[{part.get('type')}]"
    address = part["image_url"]["url"]
    return "[image]" if address.startswith("data:") else f"[image at {address}]"
