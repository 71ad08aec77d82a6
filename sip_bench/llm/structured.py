"""Asking for JSON of a given shape, and reading it without guessing."""

import json
import re
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError, WithJsonSchema

from sip_bench.core.errors import BadReply
from sip_bench.core.records import Json, Message
from sip_bench.core.text import storable, trim
from sip_bench.core.validation import problems
from sip_bench.llm.requests import Request

Shape = TypeVar("Shape", bound=BaseModel)

_THINKING = re.compile(r"\s*<(think|thinking|reasoning)>(.*?</\1>|.*)", re.DOTALL)
_TAG = re.compile(r"<(/?)think(?:ing)?>")
# A lead-in with a number in it may be the real answer, and the fence only a quotation.
_FENCED = re.compile(r"[^{`\d\n]{0,100}\s*```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)

# Asked for as integers. 7.5 is read too; true, "7", NaN and what is out of range are not.
OneToTen = Annotated[
    float,
    Field(ge=1, le=10, strict=True, allow_inf_nan=False),
    WithJsonSchema({"type": "integer", "minimum": 1, "maximum": 10}),
]
Percent = Annotated[
    float,
    Field(ge=0, le=100, strict=True, allow_inf_nan=False),
    WithJsonSchema({"type": "integer", "minimum": 0, "maximum": 100}),
]


def with_shape(request: Request, shape: type[BaseModel]) -> Request:
    """The prompt states the schema too, because some providers silently ignore the parameter."""
    schema, instruction = _schema(shape)
    first, *rest = request.messages
    if first.role == "system":
        messages = [first.model_copy(update={"content": f"{first.text}\n\n{instruction}"}), *rest]
    else:
        messages = [Message(role="system", content=instruction), first, *rest]
    wanted = {"name": shape.__name__, "strict": True, "schema": schema}
    response_format = {"type": "json_schema", "json_schema": wanted}
    return request.model_copy(update={"messages": messages, "response_format": response_format})


def repair(request: Request, reply: str, problem: str) -> Request:
    ask_again = f"{problem} Answer again with only the JSON object that the schema describes."
    exchange = [
        Message(role="assistant", content=trim(reply.strip(), 1500) or "(nothing)"),
        Message(role="user", content=ask_again),
    ]
    return request.model_copy(update={"messages": [*request.messages, *exchange]})


def without_thinking(reply: str) -> str:
    """Thinking that never ends leaves nothing. A chat template may hold its opening tag."""
    if thought := _THINKING.match(reply):
        return reply[thought.end() :].strip()
    tag = _TAG.search(reply)
    return (reply[tag.end() :] if tag and tag[1] and not _quotes(reply, tag) else reply).strip()


def _quotes(reply: str, tag: re.Match[str]) -> bool:
    """Whether the tag stands in code or in a JSON value, as when a judge cites an answer."""
    if reply.count("`", 0, tag.start()) % 2:
        return True
    try:
        json.loads(reply, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def read_shape(reply: str, shape: type[Shape]) -> Shape:
    """The whole reply must be the JSON: a value picked out of prose may be only a quotation."""
    text = without_thinking(reply)
    if not text:
        raise BadReply("The reply is empty.")
    fenced = _FENCED.fullmatch(text)
    try:
        value = storable(json.loads(fenced[1] if fenced else text, strict=False))
    except (ValueError, RecursionError):
        raise BadReply("The reply is not one JSON value.") from None
    return fit(value, shape)


def fit(value: Any, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise BadReply(f"The reply does not fit its schema ({problems(error)}).") from None


@cache
def _schema(shape: type[BaseModel]) -> tuple[Json, str]:
    full = shape.model_json_schema()
    schema = _strict(full, full.get("$defs", {}))
    compact = json.dumps(schema, separators=(",", ":"))
    return schema, f"Reply with one JSON object, and nothing else, in this schema: {compact}"


def _strict(node: Json, definitions: Json) -> Json:
    """Fit a schema to strict mode: closed objects, all fields required, and no references."""
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    kept = ("type", "enum", "const", "minimum", "maximum", "minItems", "maxItems")
    strict = {keyword: node[keyword] for keyword in kept if keyword in node}
    if "anyOf" in node:
        strict["anyOf"] = [_strict(choice, definitions) for choice in node["anyOf"]]
    if "items" in node:
        strict["items"] = _strict(node["items"], definitions)
    if fields := node.get("properties"):
        strict["properties"] = {name: _strict(part, definitions) for name, part in fields.items()}
        strict |= {"required": list(fields), "additionalProperties": False}
    return strict
