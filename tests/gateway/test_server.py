"""The gateway by itself, over HTTP."""

import asyncio
import json
import threading

import aiohttp
import pytest

from sip_bench.api.workspace import load_settings
from sip_bench.core.project import TargetEntry
from sip_bench.core.records import CallRole, Variant
from sip_bench.core.secrecy import Secrecy
from sip_bench.llm.client import ModelClient
from sip_bench.runs.ledger import Ledger
from sip_bench.targets.gateway.recording import Recording
from sip_bench.targets.gateway.rewriting import Rewriter
from sip_bench.targets.gateway.server import Gateway
from sip_bench.targets.gateway.upstreams import find_upstreams
from tests.fakes.agents import ledger_of
from tests.fakes.models import error, event
from tests.fakes.server import Response

CHAT = {"model": "gpt-6-luna", "messages": [{"role": "user", "content": "Where is order 1?"}]}
HOSTED = {"type": "server_tool_use"}


def through_gateway(db, act):
    """Run `act(session, environment)` as an agent would, and give its result."""

    async def work():
        settings = load_settings()
        upstreams = find_upstreams(TargetEntry(command="agent"), settings)
        async with (
            ModelClient(settings) as client,
            Gateway(upstreams, settings.environment) as gateway,
            aiohttp.ClientSession() as session,
        ):
            caller = Ledger(db, client).caller(CallRole.SETUP, case_id="c")
            rewriter = Rewriter(Variant(target="command:agent"), settings, None)
            recording = Recording(gateway, caller, "answer", rewriter, Secrecy(settings))
            with recording.attached("secret") as environment:
                result = await act(session, environment)
            await recording.close()
            async with session.post(f"{environment['OPENAI_BASE_URL']}/responses") as late:
                assert late.status == 404
            return result

    return asyncio.run(work())


def test_a_request_and_an_error_pass_as_they_came_and_other_paths_get_404(
    db, provider, monkeypatch
):
    monkeypatch.setenv("NO_PROXY", "inside.test")
    provider.before = lambda request: error(429, "Slow down", {"Retry-After": "7"})
    raw = json.dumps(CHAT, indent=3).encode()

    async def act(session, environment):
        base = environment["OPENAI_BASE_URL"]
        assert environment["no_proxy"] == "inside.test,127.0.0.1,localhost"
        for wrong in (base.replace("secret", "guess"), base.replace("OPENAI", "OTHER"), base[:-23]):
            async with session.post(f"{wrong}/chat/completions", data=raw) as reply:
                assert reply.status == 404
        url, headers = f"{base}/chat/completions?tenant=a%20b", {"X-Team": "sales-team"}
        async with session.post(url, data=raw, headers=headers) as reply:
            return reply.status, reply.headers["Retry-After"], await reply.json()

    assert through_gateway(db, act) == (429, "7", {"error": {"message": "Slow down"}})
    [sent] = provider.received
    assert (sent.body, sent.query, sent.headers["x-team"]) == (raw, {"tenant": "a b"}, "sales-team")
    assert "authorization" not in sent.headers
    assert not any(word in str(ledger_of(db)) for word in ("tenant", "sales-team", "secret"))


def test_a_stream_is_not_held_back_and_keeps_the_counts_that_we_asked_for(db, provider):
    first_was_read = threading.Event()
    pieces = [event({"choices": [{"delta": {"content": text}}]}) for text in ("Par", "is")]

    def slowly():
        yield pieces[0]
        assert first_was_read.wait(60)
        yield pieces[1]
        yield event({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 2}})

    provider.before = lambda request: Response(slowly())

    async def act(session, environment):
        url = f"{environment['OPENAI_BASE_URL']}/chat/completions"
        async with session.post(url, json=CHAT | {"stream": True}) as reply:
            first = await reply.content.readuntil(b"\n\n")
            first_was_read.set()
            return (first + await reply.read()).decode()

    assert through_gateway(db, act) == "".join(pieces)
    [call] = ledger_of(db)
    assert (call.reply, call.prompt_tokens, call.completion_tokens) == ("Paris", 9, 2)


def test_a_turn_that_is_taken_again_gets_each_paid_reply_once_more(db, provider):
    bodies = [CHAT, CHAT, CHAT | {"stream": True}]

    async def act(session, environment):
        url, replies = f"{environment['OPENAI_BASE_URL']}/chat/completions", []
        for body in bodies:
            async with session.post(url, json=body) as reply:
                replies.append((reply.content_type, await reply.read()))
        return replies

    first = through_gateway(db, act)
    assert len(provider.received) == 3
    bodies.append(CHAT)
    assert through_gateway(db, act)[:3] == first
    assert len(provider.received) == 4
    assert sum(row["reused"] for row in db.query("select reused from calls")) == 3


@pytest.mark.parametrize(
    ("path", "model", "used", "fee"),
    [
        ("responses", "gpt-6-luna", {"output": [{"type": "web_search_call"}] * 2}, 0.02),
        ("responses", "gpt-6-luna", {"output": [{"type": "function_call"}]}, 0),
        ("responses", "gpt-6-luna", {"output": [{"type": "code_interpreter_call"}]}, None),
        ("chat/completions", "gpt-4o-search-preview", {}, None),
        ("v1/messages", "claude-haiku-4-5", {"content": [HOSTED | {"name": "web_search"}]}, 0.01),
        ("v1/messages", "claude-haiku-4-5", {"content": [HOSTED | {"name": "code"}]}, None),
    ],
)
def test_a_hosted_tools_fee_is_billed_or_else_the_cost_is_unknown(
    db, provider, path, model, used, fee
):
    provider.before = lambda _: Response(used | {"usage": {"input_tokens": 1, "output_tokens": 1}})
    sdk = "ANTHROPIC" if "claude" in model else "OPENAI"

    async def act(session, environment):
        url = f"{environment[f'{sdk}_BASE_URL']}/{path}"
        async with session.post(url, json=CHAT | {"model": model}) as reply:
            await reply.read()

    through_gateway(db, act)
    [call] = db.query("select * from calls")
    assert call["cost_usd"] == pytest.approx(fee, abs=1e-4)
    assert (call["cost_usd"] or call["assumed_usd"]) > (fee or 0)


def test_embeddings_are_paid_for_and_odd_bodies_do_no_harm(db, provider):
    replies = iter(
        [
            {
                "data": [{"embedding": [0.5]}],
                "usage": {"prompt_tokens": 1000, "total_tokens": 1000},
            },
            {"choices": [None, {"message": {"content": 5, "tool_calls": [{}]}}], "usage": "many"},
            {"output": [{"type": "mcp_call", "id": "m", "name": "refund", "output": "Done"}]},
        ]
    )
    provider.before = lambda request: Response(next(replies))
    tool = {"type": "mcp", "authorization": "a-remote-tools-token"}
    requests = {
        "embeddings": {"model": "text-embedding-3-small", "input": "a\0b"},
        "chat/completions": {"model": ["x"], "messages": [7, {"content": [3]}], "max_tokens": "9"},
        "responses": {"model": "gpt-6-luna", "input": "Refund it", "tools": [tool]},
    }

    async def act(session, environment):
        for path, body in requests.items():
            async with session.post(f"{environment['OPENAI_BASE_URL']}/{path}", json=body) as reply:
                assert reply.status == 200

    through_gateway(db, act)
    embedding, odd, hosted = db.query("select * from calls order by step")
    assert (embedding["cost_usd"] > 0, odd["cost_usd"], hosted["reply"]) == (
        True,
        None,
        "refund({})",
    )
    assert "remote-tools-token" not in str(hosted)
