"""Names such as math.factorial, for the providers that allow no dot in a tool's name."""

from dataclasses import replace
from typing import Any

from sip_bench.core.records import Json
from sip_bench.llm.replies import Reply


def without_dots(body: Json) -> Json:
    sent_names = _sent_names(body)
    parts = body.keys() & {"tools", "tool_choice", "messages"}
    return body | {part: _renamed(body[part], sent_names) for part in parts}


def with_own_names(reply: Reply, body: Json) -> Reply:
    """Give the reply's calls the names that the tools have in the request's own body."""
    own_names = {sent: own for own, sent in _sent_names(body).items()}
    return replace(reply, extra=_renamed(reply.extra, own_names))


def _sent_names(body: Json) -> dict[str, str]:
    names = [tool["function"]["name"] for tool in body.get("tools", [])]
    sent_names = {name: name.replace(".", "_") for name in names}
    return sent_names if len(set(sent_names.values())) == len(names) else {}


def _renamed(node: Any, names: dict[str, str]) -> Any:
    match node:
        case {"function": {"name": str(name)} as function}:
            return {**node, "function": {**function, "name": names.get(name, name)}}
        case dict():
            return {key: _renamed(part, names) for key, part in node.items()}
        case list():
            return [_renamed(part, names) for part in node]
    return node
