"""Reading what a team's own agent gives back: its answer, and what it says that it spent."""

import json
from typing import Any

from sip_bench.core.errors import BadReply
from sip_bench.core.json_values import as_text, parse_json
from sip_bench.core.records import Json, Message, ToolCall, Usage
from sip_bench.core.secrecy import Secrecy
from sip_bench.llm.replies import Reply, tool_call
from sip_bench.processes.child import Invocation
from sip_bench.targets.mapping import reply_parts
from sip_bench.targets.protocol import OutputShape
from sip_bench.targets.streamed import read_streamed

_SPENDING = {"cost_usd", "usage", *Usage.model_fields}
_ARGUMENTS = ("arguments", "args", "input")
_LARGEST_FIGURE = 2**31


def read_exchange(
    exchange: Invocation, sent: Json, shape: OutputShape, secrecy: Secrecy, paths: dict[str, str]
) -> Reply:
    """A valid reply's text is the answer as JSON. An invalid one has still been paid for."""
    beside: Json = {}
    try:
        if exchange.fault:
            raise BadReply(exchange.fault)
        output, beside = _parts(exchange, shape, secrecy, paths)
        if error := output is None and beside.get("error"):
            raise BadReply(f"It reported an error: {as_text(error)}")
        if output in (None, "") and (acted := reported_calls(beside.get("tool_calls"))):
            output = "\n".join(message.readable for message in acted if message.tool_calls)
        if output is None or not as_text(output).strip():
            raise BadReply("Its answer is empty.")
        text, flaw = json.dumps(shape.read(output), ensure_ascii=False), None
    except BadReply as error:
        text, flaw = secrecy.error(exchange.text), secrecy.fault(str(error), exchange.log)
    tokens = beside["usage"] if isinstance(beside.get("usage"), dict) else beside
    return Reply(
        text=text,
        flaw=flaw,
        usage=Usage(**{name: _figure(tokens.get(name), int) for name in Usage.model_fields}),
        cost_usd=_figure(beside.get("cost_usd"), int, float),
        latency_ms=exchange.latency_ms,
        extra={name: item for name, item in beside.items() if name not in {"output", *_SPENDING}},
        sent=sent,
    )


def _parts(
    exchange: Invocation, shape: OutputShape, secrecy: Secrecy, paths: dict[str, str]
) -> tuple[Any, Json]:
    """The answer, and what stands beside it."""
    if (streamed := read_streamed(exchange, paths)) is not None:
        beside = secrecy.answer(streamed)
        is_json = shape.marker and isinstance(beside["output"], str)
        return _parse(beside["output"]) if is_json else beside["output"], beside
    given = secrecy.answer(_parse(exchange.text))
    output, beside = (None, {}) if "answer" in paths else _unwrap(given, shape.marker)
    if paths:
        beside = beside | reply_parts(given, paths)
    return beside.get("output", output), beside


def reported_calls(reported: Any) -> list[Message] | None:
    """An agent's own `tool_calls` as messages, or None if they are in no shape that we know."""
    if not isinstance(reported, list):
        return None
    messages = []
    for number, item in enumerate(reported):
        if not isinstance(item, dict):
            return None
        arguments = next((item[name] for name in _ARGUMENTS if name in item), None)
        function = item.get("function") or {"name": item.get("name"), "arguments": arguments}
        call = tool_call({"id": item.get("id"), "function": function}, (number, item))
        if call is None:
            return None
        messages.append(Message(role="assistant", tool_calls=[ToolCall(**call)]))
        if "result" in item:
            result = as_text(item["result"])
            messages.append(Message(role="tool", tool_call_id=call["id"], content=result))
    return messages


def _parse(text: str) -> Any:
    if not text.strip():
        raise BadReply("Its answer is empty.")
    try:
        return parse_json(text)
    except ValueError as error:
        raise BadReply(
            f"Its answer is not one JSON value ({error}). Text needs its quotes, "
            f"and a command's logs belong on standard error. It gave: {text.strip()}"
        ) from None


def _unwrap(value: Any, marker: str | None) -> tuple[Any, Json]:
    """The answer, and what stands beside it, such as its cost.

    Other objects are left whole: the `cost_usd` that an agent reads off an invoice is not its own.
    """
    if not isinstance(value, dict):
        return value, {}
    if marker in value:
        spent = {name: value.pop(name) for name in _SPENDING if name in value}
        return value, spent
    if "output" in value or (value.get("error") and value.keys() <= {"error", *_SPENDING}):
        return value.get("output"), value
    return value, {}


def _figure(value: Any, *types: type) -> Any:
    """What cannot be a cost or a count is unknown. It says nothing about the answer."""
    return value if type(value) in types and 0 <= value < _LARGEST_FIGURE else None
