"""Nine providers at one address, each of which refuses what the real one is known to refuse.

A provider is told by the first part of the path. Behind all of them stands the same model: it calls
every tool that it is offered once, and then repeats the results.
"""

import json
import re

from tests.fakes.models import error
from tests.fakes.server import LocalServer, Response

CONTEXT_TOKENS = 4096
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
REASONING = [{"type": "reasoning.encrypted", "data": "c2VjcmV0", "index": 0}]
_THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VjcmV0"}
_CHAT_FIELDS = {
    *("model", "messages", "tools", "tool_choice", "temperature", "top_p", "seed", "stop"),
    *("max_tokens", "max_completion_tokens", "reasoning_effort", "response_format"),
}
_RESPONSES_FIELDS = {
    *("model", "input", "tools", "tool_choice", "temperature", "top_p", "max_output_tokens"),
    *("reasoning", "text", "store", "include"),
}
_MESSAGE_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id"}


class Refused(Exception):
    def __init__(self, message, status=400, **fields):
        self.response = error(status, message, type="invalid_request_error", **fields)


class Providers(LocalServer):
    """Each takes the key `secret-of-NAME`, but for vLLM and Ollama, which take none."""

    def __init__(self):
        super().__init__()
        self.refusals = []

    def respond(self, request):
        if "/api/" in request.path and request.path.startswith("/ollama"):
            return Response({"models": [{"name": "qwen3:latest", "context_length": 4096}]})
        name, body = request.path.split("/")[1], request.json
        try:
            _check_key(name, request)
            if re.search(r"/(v1|openai)/responses$", request.path) and name in ("openai", "azure"):
                return Response(_responses(body))
            if not re.search(r"/(v1|deployments/[\w-]+)/chat/completions$", request.path):
                raise Refused("Not found", 404)
            _check_messages(body["messages"])
            _RULES.get(name, lambda _: None)(body)
            return Response(_chat(name, body))
        except Refused as refused:
            self.refusals.append(refused.response.body["error"]["message"])
            if name == "gemini":
                refused.response.body = [refused.response.body]
            return refused.response


def _check_key(name, request):
    given = request.headers.get("authorization")
    if name == "azure" and "/v1/" not in request.path:
        if request.query.get("api-version") != "2025-04-01-preview":
            raise Refused("Resource not found", 404)
        given = given or f"Bearer {request.headers.get('api-key')}"
    if name not in ("vllm", "ollama") and given != f"Bearer secret-of-{name}":
        raise Refused("Incorrect API key provided.", 401)


def _check_messages(messages):
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting or "content" not in message:
                raise Refused("A 'tool' message must respond to a message with 'tool_calls'.")
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        elif not (message.get("content") or message.get("tool_calls")):
            raise Refused("Invalid value for 'content': expected a string, got null.")
        for call in message.get("tool_calls", []):
            if call.get("type") != "function" or not isinstance(call["function"]["arguments"], str):
                raise Refused("Invalid type for 'tool_calls'.")
            waiting.append(call["id"])
    if waiting:
        raise Refused("An assistant message with 'tool_calls' must be followed by tool messages.")


def _only(fields, given, complaint):
    if unknown := given.keys() - fields:
        raise Refused(complaint.format(min(unknown)))


def _no_temperature(body):
    if body["model"].startswith("gpt-6") and body.get("temperature", 1) != 1:
        raise Refused("Unsupported value: only the default (1) is supported.", param="temperature")


def _no_top_p(body, effort):
    if body["model"].startswith("gpt-6") and "top_p" in body and effort != "none":
        raise Refused("Unsupported parameter: 'top_p' is not supported with this model.")


def _check_tool_names(functions):
    for number, function in enumerate(functions):
        if not re.fullmatch(r"[a-zA-Z0-9_-]+", function["name"]):
            raise Refused(f"Invalid 'tools[{number}].name': string does not match pattern.")


def _openai(body):
    if re.search("-(pro|codex)$", body["model"]):
        raise Refused("This model is only supported in v1/responses.", 404)
    calls = [call for message in body["messages"] for call in message.get("tool_calls", [])]
    _check_tool_names(each["function"] for each in [*body.get("tools", []), *calls])
    _no_top_p(body, body.get("reasoning_effort"))
    if body["model"].startswith("gpt-6") and body.get("max_completion_tokens", 99) < 20:
        raise Refused(
            "Could not finish the message because max_tokens or model output limit was reached. "
            "Please try again with higher max_tokens."
        )
    _only(_CHAT_FIELDS, body, "Unknown parameter: '{}'.")
    _no_temperature(body)
    if body["model"].startswith("gpt-6"):
        if "max_tokens" in body:
            raise Refused("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if "tools" in body and body.get("reasoning_effort") != "none":
            raise Refused(
                f"Function tools with reasoning_effort are not supported for {body['model']} in "
                "/v1/chat/completions. Please use /v1/responses instead.",
                param="reasoning_effort",
            )


def _anthropic(body):
    if "temperature" in body:
        raise Refused("`temperature` is deprecated for this model.")
    if wanted := body.get("response_format"):
        if wanted["type"] != "json_schema":
            raise Refused("response_format.type: Input should be 'json_schema'")
        if re.search('"(minimum|maximum)":', json.dumps(wanted)):
            raise Refused(
                "output_config.format.schema: For 'integer' type, properties maximum, minimum "
                "are not supported"
            )


def _gemini(body):
    _only(_CHAT_FIELDS - {"seed"}, body, 'Invalid JSON payload received. Unknown name "{}"')
    signed = [SIGNATURE, {"google": {"thought_signature": "skip_thought_signature_validator"}}]
    for message in body["messages"]:
        if (calls := message.get("tool_calls")) and calls[0].get("extra_content") not in signed:
            raise Refused("Function call is missing a thought_signature in functionCall parts.")
    if (tokens := len(json.dumps(body["messages"])) // 4) > CONTEXT_TOKENS:
        raise Refused(f"The input token count ({tokens}) exceeds the maximum number allowed.")


def _openrouter(body):
    if any("tool_calls" in m and m.get("reasoning_details") != REASONING for m in body["messages"]):
        raise Refused("Provider returned error", metadata={"raw": "Expected a thinking block."})


def _ollama(body):
    if "reasoning_effort" in body:
        raise Refused(f'"{body["model"]}" does not support thinking')
    if "tools" in body and body["model"] == "plain":
        raise Refused("registry.ollama.ai/library/plain:latest does not support tools")


def _vllm(body):
    prompt, limit = len(json.dumps(body["messages"])) // 4, body.get("max_tokens", 0)
    if prompt + limit > CONTEXT_TOKENS:
        raise Refused(
            f"This model's maximum context length is {CONTEXT_TOKENS} tokens. However, you "
            f"requested {prompt + limit} tokens ({prompt} in the messages, {limit} in the "
            "completion). Please reduce the length of the messages or completion."
        )
    if "tools" in body and body["model"] == "plain":
        raise Refused('"auto" tool choice requires --enable-auto-tool-choice to be set')


def _groq(body):
    _only(_CHAT_FIELDS, body, "property '{}' is unsupported")
    for message in body["messages"]:
        _only(_MESSAGE_FIELDS, message, "property '{}' is unsupported")
    if body["model"] == "free" and body.get("max_tokens", 0) > 8000:
        raise Refused(
            "Request too large for model `free` on tokens per minute (TPM): Limit 8000",
            413,
            code="rate_limit_exceeded",
        )
    if "tools" in body and body["model"] == "clumsy":
        raise Refused("Failed to call a function.", code="tool_use_failed")


_RULES = {
    **dict.fromkeys(("openai", "azure"), _openai),
    "anthropic": _anthropic,
    "gemini": _gemini,
    "openrouter": _openrouter,
    "ollama": _ollama,
    "vllm": _vllm,
    "groq": _groq,
}


def _chat(name, body):
    results = [m["content"] for m in body["messages"] if m["role"] == "tool"]
    calls = [
        {"id": f"call_{n}", "type": "function", "function": _call_of(tool["function"])}
        for n, tool in enumerate([] if results else body.get("tools", []))
    ]
    message = {"role": "assistant", "content": None if calls else _text(body, results)}
    if calls:
        message["tool_calls"] = calls
    if name == "gemini" and calls:
        calls[0]["extra_content"] = SIGNATURE
    if name == "openrouter":
        message["reasoning_details"] = REASONING
    if name == "vllm":  # its chat template holds the opening tag
        message["content"] = f"Is it Oslo? No.</think>{message['content'] or ''}"
    if name == "bedrock":
        message["content"] = f"<reasoning>Is it Oslo? No.</reasoning>{message['content'] or ''}"
    return {
        "model": f"{body['model']}-2026-09-01",
        "choices": [{"message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20},
    }


def _responses(body):
    _only(_RESPONSES_FIELDS, body, "Unknown parameter: '{}'.")
    _no_temperature(body)
    _no_top_p(body, body.get("reasoning", {}).get("effort"))
    tools = body.get("tools", [])
    if not all("name" in tool for tool in tools):
        raise Refused("Missing required parameter: 'tools[0].name'.")
    _check_tool_names(tools)
    items = body["input"]
    made = [item for item in items if item.get("type") == "function_call"]
    results = [item for item in items if item.get("type") == "function_call_output"]
    if [item["call_id"] for item in made] != [item["call_id"] for item in results]:
        raise Refused("No tool output found for function call.")
    if any("id" in item for item in made) and _THOUGHT not in items:
        raise Refused("An item of type 'function_call' came without its required 'reasoning' item.")
    for item in (item for item in items if "role" in item):
        _only({"type", "role", "content", "phase"}, item, "Unknown parameter: 'input[0].{}'.")
        for part in item["content"] if isinstance(item["content"], list) else []:
            if not part["type"].startswith("output_" if item["role"] == "assistant" else "input_"):
                raise Refused(f"Invalid value: '{part['type']}'.")
    said = {"type": "output_text", "text": _text(body, [item["output"] for item in results])}
    calls = [
        {"type": "function_call", "id": f"fc_{n}", "call_id": f"call_{n}", **_call_of(tool)}
        for n, tool in enumerate([] if results else tools)
    ]
    answer = {"type": "message", "role": "assistant", "phase": "final_answer", "content": [said]}
    remark = answer | {"phase": "commentary", "content": [said | {"text": "Let me look. "}]}
    output = [_THOUGHT, remark, *(calls or [answer])]
    usage = {"input_tokens": 100, "output_tokens": 20}
    served = f"{body['model']}-2026-09-01"
    return {"status": "completed", "error": None, "model": served, "output": output, "usage": usage}


def _call_of(function):
    return {"name": function["name"], "arguments": '{"account": "A1"}'}


def _text(body, results):
    if "response_format" in body or "text" in body:
        return '{"reason": "Fine.", "score": 9}'
    return " and ".join(results) or "Bergen"
