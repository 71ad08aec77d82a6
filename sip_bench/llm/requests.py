"""What we ask of a model, and how that is changed for a model that refuses a parameter."""

import re
from collections.abc import Callable
from typing import Any

from sip_bench.core.records import Adjustment, Json, Message
from sip_bench.core.records.model_settings import ModelSettings
from sip_bench.llm import responses_api, tool_names
from sip_bench.llm.provider_errors import BAD_TOOL_NAME, ProviderError
from sip_bench.llm.providers import Model


class Request(ModelSettings):
    model: str
    messages: list[Message]
    temperature: int | float | None = None
    """0 and 0.0 hash apart, and a stored call is replayed by its hash."""
    response_format: Json | None = None
    tools: list[Json] = []

    def body(self, model: Model) -> Json:
        provider = model.provider
        body = {
            "model": model.id,
            "messages": [message.model_dump() for message in self.messages],
            "temperature": self.temperature,
            "reasoning_effort": self.reasoning_effort,
            "seed": self.seed,
            "tools": self.tools or None,
            provider.token_limit_parameter: self.max_tokens or provider.max_reply_tokens,
            **self.params,
        }
        if self.response_format:  # a step that must be read keeps its own
            body["response_format"] = self.response_format
        return {name: value for name, value in body.items() if value is not None}


def _without(*names: str) -> Callable[[Json], Json]:
    return lambda body: {name: value for name, value in body.items() if name not in names}


def _renamed(old: str, new: str) -> Callable[[Json], Json]:
    return lambda body: {new if name == old else name: value for name, value in body.items()}


def _json_mode(body: Json) -> Json:
    return (
        body | {"response_format": {"type": "json_object"}} if "response_format" in body else body
    )


def _without_bounds(body: Json) -> Json:
    def unbounded(node: Any) -> Any:
        match node:
            case dict():
                bounds = {name for name in _BOUNDS if isinstance(node.get(name), int | float)}
                return {name: unbounded(part) for name, part in node.items() if name not in bounds}
            case list():
                return list(map(unbounded, node))
        return node

    return {name: unbounded(v) if name == "response_format" else v for name, v in body.items()}


def _as_responses(body: Json) -> Json:
    return responses_api.request(body) if {"tools", "messages"} <= body.keys() else body


def _unsigned_calls_waived(body: Json) -> Json:
    """Gemini signs its own tool calls, and has this word for those that it did not make."""
    waiver = {
        "extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}
    }
    messages = []
    for message in body["messages"]:
        if calls := message.get("tool_calls"):
            message = message | {"tool_calls": [waiver | calls[0], *calls[1:]]}
        messages.append(message)
    return body | {"messages": messages}


def _system_as_user(body: Json) -> Json:
    messages = [m | {"role": "user"} if m["role"] == "system" else m for m in body["messages"]]
    return body | {"messages": messages}


_LIMITS = ("max_tokens", "max_completion_tokens")
_BOUNDS = ("minimum", "maximum", "minItems", "maxItems")
_FORMAT = r"response_format|json_schema|json_object|structured.output|output_config"

# For each, a pattern in the error and the change. For one complaint, the earlier is tried first.
_REMEDIES: dict[Adjustment, tuple[str, Callable[[Json], Json]]] = {
    Adjustment.RESPONSES_ONLY: (r"only supported in /?v1/responses", responses_api.request),
    Adjustment.RESPONSES_API: (
        r"Function tools with reasoning_effort|/v1/responses",
        _as_responses,
    ),
    Adjustment.NO_TEMPERATURE: ("temperature", _without("temperature")),
    Adjustment.RENAMED_TOKEN_LIMIT: (
        r"max_tokens.*[Uu]se\b.*max_completion_tokens",
        _renamed(*_LIMITS),
    ),
    Adjustment.NO_TOKEN_LIMIT: (
        r"max_(completion_|output_)?tokens|\d in the (completion|output)|tokens per minute",
        _without(*_LIMITS),
    ),
    Adjustment.NO_SCHEMA_BOUNDS: (
        rf"\b({'|'.join(_BOUNDS)})\b.*\b(not supported|unsupported|not permitted)",
        _without_bounds,
    ),
    Adjustment.JSON_MODE: (_FORMAT, _json_mode),
    Adjustment.NO_RESPONSE_FORMAT: (_FORMAT, _without("response_format")),
    Adjustment.NO_REASONING_EFFORT: (
        r"reasoning[_. ]effort|does not support thinking",
        _without("reasoning_effort"),
    ),
    Adjustment.NO_SEED: (r"\bseed\b", _without("seed")),
    Adjustment.NO_DOTS_IN_TOOLS: (BAD_TOOL_NAME, tool_names.without_dots),
    Adjustment.UNSIGNED_TOOL_CALLS: ("thought_signature", _unsigned_calls_waived),
    Adjustment.SYSTEM_AS_USER: (
        r"role.*system|[Ss]ystem role|Developer instruction",
        _system_as_user,
    ),
}


_LAST = (Adjustment.RESPONSES_ONLY, Adjustment.RESPONSES_API)
"""The other changes are written for a chat's body, which these leave behind."""
_ORDER = sorted(_REMEDIES, key=lambda adjustment: adjustment in _LAST)


def adjust(body: Json, adjustments: set[Adjustment]) -> tuple[Json, list[Adjustment]]:
    """Give the body to send, and those adjustments that changed it."""
    if "tools" in body and any(responses_api.ITEMS in message for message in body["messages"]):
        # A loop that is resumed goes on where it began.
        adjustments = adjustments | {Adjustment.RESPONSES_API}
    applied = []
    for adjustment in filter(adjustments.__contains__, _ORDER):
        if (changed := _REMEDIES[adjustment][1](body)) != body:
            body = changed
            applied.append(adjustment)
    return body, applied


def remedy(error: ProviderError, body: Json, made: list[Adjustment]) -> Adjustment | None:
    """Find a further adjustment that meets the complaint."""
    wrong_route = error.status == 404 and error.mentions("v1/responses")
    if (error.status in (400, 413, 422) or wrong_route) and "messages" in body:
        sent, _ = adjust(body, set(made))
        for adjustment, (complaint, _change) in _REMEDIES.items():
            if error.mentions(complaint) and adjust(body, {*made, adjustment})[0] != sent:
                return adjustment
    return None


def refused_parameter(error: ProviderError, request: Request) -> str | None:
    """Name the refused parameter if a person chose it, since that is never dropped for them."""
    named = (name for name in request.params if error.mentions(rf"\b{re.escape(name)}\b"))
    return next(named, None) if error.status in (400, 422) else None
