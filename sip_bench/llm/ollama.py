"""Finding out whether Ollama cut a request to fit its context.

It drops a chat's oldest messages, and then tokens, and answers HTTP 200 with no sign of that.
Only its own API can be told to refuse instead, so a request that may not have fitted goes there
once more, for one token.
"""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from sip_bench.core.records import Json, Message, Usage
from sip_bench.llm.bodies import count_in, json_object, objects
from sip_bench.llm.pricing import billed_bytes, guessed_tokens
from sip_bench.llm.providers import OLLAMA, Model

_LEAST_CONTEXT = 512
_TEMPLATE_TOKENS = 100
"""What a model's template may add, and by how much our copy of a request may differ."""
_REFUSING = {"stream": False, "truncate": False, "shift": False, "options": {"num_predict": 1}}


def serves(model: Model, url: str) -> bool:
    return model.provider is OLLAMA or urlsplit(url).port == urlsplit(OLLAMA.url).port


async def cut_flaw(
    model: Model, url: str, messages: Sequence[Message], tools: Sequence[Json], usage: Usage
) -> str | None:
    """Say why the reply is no answer, if the model did not read the whole request."""
    chat = {"messages": list(map(_message, messages)), "tools": list(map(_tool, tools))}
    read, written = usage.prompt_tokens or 0, usage.completion_tokens or 0
    size = billed_bytes([[each.model_dump() for each in messages], chat["tools"]])
    most = size + _TEMPLATE_TOKENS + written  # No token is shorter than a byte.
    if most < _LEAST_CONTEXT:
        return None
    root = url.partition("/v1")[0]
    running = objects((await _get(f"{root}/api/ps")).get("models"))
    names = model.id.lower(), f"{model.id.lower()}:latest"
    loaded = next((each for each in running if str(each.get("name")).lower() in names), {})
    context = count_in(loaded, "context_length")
    if context and most < context:
        return None
    # A reply that fills the context pushes the start of its request out.
    is_cut = bool(context and read + written >= context)
    if not is_cut:
        match await _get(f"{root}/api/chat", {"model": model.id} | chat | _REFUSING):
            case {"prompt_eval_count": int(whole)}:
                is_cut = 0 < read < 0.9 * whole - _TEMPLATE_TOKENS
            case {"error": error} if "context" in str(error):
                is_cut = True
            case _:
                is_cut = guessed_tokens(chat["messages"]) > (context or OLLAMA.context_tokens or 0)
    if not is_cut:
        return None
    return (
        f"The request and its reply do not fit the context of {model}, so Ollama left part of the "
        "request out. Start Ollama with a higher OLLAMA_CONTEXT_LENGTH."
    )


def _message(message: Message) -> Json:
    images = [url.partition(",")[2] for url in message.images if url.startswith("data:")]
    return {"role": message.role, "content": message.readable, "images": images}


def _tool(tool: Json) -> Json:
    """The Responses API and Anthropic's each lay a tool out in a way of their own."""
    function = tool.get("function") or {"parameters": tool.get("input_schema"), **tool}
    return {"type": "function", "function": function}


async def _get(url: str, body: Json | None = None) -> Json:
    import aiohttp

    timeout = aiohttp.ClientTimeout(total=OLLAMA.timeout_seconds)
    with suppress(aiohttp.ClientError, TimeoutError, ValueError):
        async with aiohttp.request(
            "POST" if body else "GET", url, json=body, timeout=timeout, allow_redirects=False
        ) as response:
            return json_object(await response.read())
    return {}
