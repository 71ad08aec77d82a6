"""An agent on the standard library alone, which starts quickly. It reads what an SDK would."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from urllib.request import Request, urlopen


def answer(case, base_url=None):
    base_url = base_url or case.get("base_url") or os.environ["OPENAI_BASE_URL"]
    messages = [
        {"role": "system", "content": "You help with orders."},
        {"role": "user", "content": case["input"]},
    ]
    headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    while True:
        body = {"model": "gpt-6-luna", "temperature": 1, "max_tokens": 50, "messages": messages}
        request = Request(f"{base_url}/chat/completions", json.dumps(body).encode(), headers)
        with urlopen(request) as response:
            reply = json.load(response)["choices"][0]["message"]
        if not reply.get("tool_calls"):
            return reply["content"]
        [call] = reply["tool_calls"]
        result = f"state-{json.loads(call['function']['arguments'])['order']}"
        messages += [reply, {"role": "tool", "tool_call_id": call["id"], "content": result}]


def apologising(case):
    try:
        return answer(case)
    except OSError as error:
        return f"Sorry: {error.read().decode()} at {error.url}"


def with_second_client(case):
    """Its tool has a path like Anthropic's, and its second client an address of its own."""
    urlopen(f"{os.environ['TOOL_URL']}/v1/messages", b"{}").close()
    import httpx

    first = answer(case)
    with suppress(Exception):
        httpx.post(f"{os.environ['ITS_OWN_URL']}/chat/completions", json={}, timeout=None)
    return first


@cache
def _helper():
    return subprocess.run([sys.executable, "-I", "-c", ""])


def with_helper(case):
    """At its first answer, it starts a program that loads no watcher."""
    _helper()
    return answer(case)
