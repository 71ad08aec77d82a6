"""Speaking to an agent in its own format: a template for the request, and paths into the reply."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sip_bench.core.errors import BadReply, InputError
from sip_bench.core.json_values import as_text
from sip_bench.core.project import REPLY_PATHS, TargetEntry
from sip_bench.core.records import Case, Json
from sip_bench.core.text import count, trim
from sip_bench.prompts.templates import fold, placeholder
from sip_bench.targets.conversation import own_opening

_VARIABLE = re.compile(r"\{\{\s*([^{}]+?)\s*\}\}")
BASE_URL = "base_url"
"""Where a recorded callable or endpoint finds its trial's address at the gateway."""
_FIELDS = {"answer": "output", "cost": "cost_usd"}


def request_body(template: Any, told: Json, conversation_id: str) -> Any:
    """The template is filled as a value, not as text, so no case can change the body's shape."""
    values = _values(told, conversation_id)

    def filled(node: Any) -> Any:
        match node:
            case dict():
                return {name: filled(item) for name, item in node.items()}
            case list():
                return list(map(filled, node))
            case str() if whole := _VARIABLE.fullmatch(node):
                return values[fold(whole[1])]
            case str():
                return _VARIABLE.sub(lambda found: as_text(values[fold(found[1])]), node)
        return node

    return filled(template)


def found_at(reply: Any, paths: dict[str, str]) -> Json:
    """What the paths find, under the names that an agent written for us would use."""
    import jmespath

    try:
        return {_FIELDS.get(n, n): jmespath.search(path, reply) for n, path in paths.items()}
    except jmespath.exceptions.JMESPathError as error:
        raise BadReply(f"A path does not fit its reply: {trim(str(error), 300)}") from None


def reply_parts(reply: Any, paths: dict[str, str]) -> Json:
    found = found_at(reply, paths)
    if "answer" in paths and found["output"] is None and not found.get("tool_calls"):
        raise BadReply(f"Its reply has nothing at {paths['answer']}. It gave: {as_text(reply)}")
    if "context" in paths:
        found["context"] = found["context"] or []
    return {name: value for name, value in found.items() if value is not None or name == "output"}


def paths_of(entry: TargetEntry) -> dict[str, str]:
    return {name: path for name in REPLY_PATHS if (path := getattr(entry, name)) is not None}


def check(entry: TargetEntry, cases: Sequence[Case], *, recorded: bool) -> None:
    for name, path in paths_of(entry).items():
        import jmespath

        try:
            jmespath.compile(path)
        except jmespath.exceptions.JMESPathError:
            raise InputError(
                f'The target\'s {name}, "{path}", is not a JMESPath such as data.reply.'
            ) from None
    names = list(dict.fromkeys(_names_in(entry.body)))
    if names and recorded and (entry.url or entry.callable) and BASE_URL not in names:
        raise InputError(
            f"To be recorded, the target must be told where to send its model calls. "
            f"Put {placeholder(BASE_URL)} in its body."
        )
    given = [_values(case.input, "").keys() for case in cases] if names else []
    for name in names:
        if lacking := [c for c, has in zip(cases, given, strict=True) if fold(name) not in has]:
            usable = ", ".join(map(placeholder, _values(lacking[0].input, "")))
            raise InputError(
                f"The target's body uses {placeholder(name)}, which is missing from "
                f'{count(len(lacking), "case")}, such as "{lacking[0].id}". That one has {usable}.'
            )


def _values(told: Json, conversation_id: str) -> Json:
    variables = told.get("variables", {})
    ours = {"variables": variables, BASE_URL: None, "conversation_id": conversation_id}
    if messages := own_opening(told):
        ours["messages"] = [message.model_dump() for message in messages]
    return {fold(name): value for name, value in (ours | variables | told).items()}


def _names_in(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield from _VARIABLE.findall(node)
    elif isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _names_in(item)
