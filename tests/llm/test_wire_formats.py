"""Each provider, over HTTP, against a server that refuses what the real one refuses."""

import asyncio
import gzip
import itertools
import os
import re
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest

from sip_bench.core.errors import BadReply, Outage, Stopped
from sip_bench.core.records import Adjustment, Message
from sip_bench.judges.grading import Grade
from sip_bench.llm import endpoint, responses_api, structured
from sip_bench.llm.client import NO_ACCOUNT
from sip_bench.llm.providers import PROVIDERS, Model
from sip_bench.llm.replies import read_completion, settled
from sip_bench.llm.requests import Request
from tests.fakes.models import ModelServer, completion, error
from tests.fakes.providers import Providers
from tests.fakes.server import Response
from tests.tools import TOOLS

PAGE = Path(__file__).parents[2] / "docs/models.md"
HI = Message(role="user", content="Hi")
PICTURE = [
    {"type": "text", "text": "What is this?"},
    {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
]
A = Adjustment


@pytest.fixture
def providers(keys, monkeypatch):
    """With the manual's own project file, each of whose hosts is moved to the local server."""
    with Providers() as server:
        for provider in PROVIDERS.values():
            monkeypatch.setenv(provider.url_setting, f"{server.url}/{provider.prefix}/v1")
        tables = "\n".join(re.findall(r"```toml.*?\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
        moved = re.sub(
            r'(\[providers\.([a-z]+).*\nurl = ")https?://[^/"]+', rf"\1{server.url}/\2", tables
        )
        assert set(re.findall(r'https?://[^/"]+', moved)) == {server.url}
        Path("sip-benchmark.toml").write_text(moved)
        for name in ("azure", "groq", "bedrock"):
            monkeypatch.setenv(f"{name.upper()}_KEY", f"secret-of-{name}")
        yield server


@pytest.mark.parametrize(
    ("model", "adjusted"),
    [
        ("gpt-6.1-sol", {A.NO_TEMPERATURE, A.NO_SEED, A.RESPONSES_API}),
        ("gpt-4o", set()),
        ("gpt-6-pro", {A.NO_TEMPERATURE, A.NO_SEED, A.RESPONSES_ONLY}),
        ("a/b", set()),
        ("anthropic:claude-sonnet-5", {A.NO_TEMPERATURE}),
        ("gemini:gemini-3.8-flash", {A.NO_SEED}),
        ("ollama:qwen3", {A.NO_REASONING_EFFORT}),
        ("azure:gpt-6-luna", {A.NO_TEMPERATURE, A.NO_SEED, A.RENAMED_TOKEN_LIMIT, A.RESPONSES_API}),
        ("azure-dated:support", set()),
        (
            "azure-dated:gpt-6",
            {A.NO_TEMPERATURE, A.NO_SEED, A.RENAMED_TOKEN_LIMIT, A.RESPONSES_API},
        ),
        ("groq:free", {A.NO_TOKEN_LIMIT}),
        ("vllm:Qwen/Qwen3-8B", {A.NO_TOKEN_LIMIT}),
        ("groq:openai/gpt-oss-120b", set()),
        ("bedrock:openai.gpt-oss-20b-1:0", set()),
    ],
)
def test_a_tool_loop_and_a_judge_get_through(model, adjusted, providers, with_client):
    async def work(client):
        def ask(*messages):
            options = {"temperature": 0.7, "seed": 7, "reasoning_effort": "low", "tools": TOOLS}
            return client.complete(Request(model=model, messages=list(messages), **options))

        asked = Message(role="user", content=PICTURE)
        calling = Message(**(await ask(asked)).extra["message"])
        results = [
            Message(role="tool", tool_call_id=call.id, content=call.function.name)
            for call in calling.tool_calls
        ]
        refused = len(providers.refusals)
        answer = await ask(asked, calling, *results)
        assert len(providers.refusals) == refused or model.startswith("vllm")
        judging = structured.with_shape(Request(model=model, messages=[HI]), Grade)
        return answer, await client.complete(judging)

    answer, grade = with_client(work)
    assert structured.without_thinking(answer.text) == "get_balance and refund"
    assert (set(answer.adjustments), answer.usage.completion_tokens) == (adjusted, 20)
    assert answer.served_model.endswith("-2026-09-01")
    assert structured.read_shape(grade.text, Grade).score == 9
    name = providers.received[0].path.split("/")[1]
    assert set(re.findall(r"secret-of-(\w+)", str(providers.received))) <= {name}


def test_a_loop_that_is_resumed_goes_on_in_the_responses_api(providers, complete):
    calling = complete("gpt-6.1-sol", tools=TOOLS[:1]).extra["message"]
    providers.received.clear()
    result = {"role": "tool", "tool_call_id": "call_0", "content": "40"}
    assert complete("gpt-6.1-sol", [HI, calling, result], tools=TOOLS[:1]).text == "40"
    [request] = providers.received
    assert (request.path, request.json["store"]) == ("/openai/v1/responses", False)


def test_parameters_are_translated_for_the_responses_api(providers, complete):
    choice = {"type": "function", "function": {"name": "refund"}}
    params = {"tool_choice": choice, "top_p": 0.9}
    complete("gpt-5.6-codex", tools=TOOLS, max_tokens=50, reasoning_effort="high", params=params)
    sent = providers.received[-1].json
    assert sent["tool_choice"] == {"type": "function", "name": "refund"}
    assert (sent["max_output_tokens"], sent["reasoning"]) == (50, {"effort": "high"})
    assert (sent["top_p"], sent["tools"][0]["strict"]) == (0.9, False)


def test_the_manuals_parameters_are_taken(providers, complete):
    command = re.search(r"--model (\S+) --reasoning-effort (\S+) .*top_p=0.9", PAGE.read_text())
    options = {"params": {"top_p": 0.9, "stop": ["END"]}}
    assert complete(command[1], reasoning_effort=command[2], **options).text == "Bergen"
    with pytest.raises(Stopped, match="refused the parameter top_p"):
        complete(command[1], **options)


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-6.1-sol"])
def test_a_tool_keeps_a_dot_in_its_name_though_the_provider_allows_none(model, providers, complete):
    tools = [{"type": "function", "function": {"name": "math.factorial"}}]
    calling = complete(model, tools=tools).extra["message"]
    assert calling["tool_calls"][0]["function"]["name"] == "math.factorial"
    result = {"role": "tool", "tool_call_id": "call_0", "content": "120"}
    assert complete(model, [HI, calling, result], tools=tools).text == "120"
    with pytest.raises(Stopped, match="Rename the tool"):
        complete(model, tools=[*tools, {"function": {"name": "math_factorial"}}])


def test_gemini_takes_a_cases_own_tool_calls(providers, complete):
    call = {"id": "c", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    result = {"role": "tool", "tool_call_id": "c", "content": "Done"}
    reply = complete("gemini:flash", [HI, {"role": "assistant", "tool_calls": [call]}, result])
    assert (reply.text, reply.adjustments) == ("Done", [A.UNSIGNED_TOOL_CALLS])


def test_anthropics_address_may_be_written_as_its_own_sdk_takes_it(
    providers, complete, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{providers.url}/anthropic/")
    assert complete("anthropic:claude").text == "Bergen"


def test_a_limit_that_thinking_used_up_cuts_the_reply_off_and_is_kept(providers, complete):
    reply = complete("gpt-6-luna", max_tokens=10)
    assert reply.flaw == "The reply was cut off at the token limit of 10 that Sip Bench sent."
    assert (len(providers.received), reply.cost_usd > 0) == (1, True)


def test_a_prompt_that_is_too_long_fails_in_every_providers_words(models, script, complete):
    for words in (
        "The input token count (9) exceeds the maximum number of tokens allowed (8).",
        "the request exceeds the available context size, try increasing it",
    ):
        script(error(400, words))
        with pytest.raises(BadReply, match="too long"):
            complete()
    script(Response({"error": {"code": "context_length_exceeded", "message": "Too much."}}))
    with pytest.raises(BadReply, match="too long"):
        complete()


def test_only_an_ending_that_is_known_to_be_normal_makes_a_whole_answer():
    def flaw(body):
        model = Model.named("gpt-4o")
        return settled(model, read_completion(model, body, 1), {"max_tokens": 20}, []).flaw

    def ending(reason, tokens=5, **more):
        choice = {"message": {"content": "4"}, "finish_reason": reason, **more}
        return flaw({"choices": [choice], "usage": {"completion_tokens": tokens}})

    assert [ending(reason) for reason in ("stop", "STOP", "end_turn", "eos", None)] == [None] * 5
    assert all("cut off" in ending(reason) for reason in ("model_length", "abort", "never seen"))
    assert "token limit of 20" in ending(None, tokens=20)
    assert "invalid tool call" in ending("function_call_filter: MALFORMED_FUNCTION_CALL")
    assert "invalid tool call" in ending("error", native_finish_reason="MALFORMED_FUNCTION_CALL")
    for details in (None, {"reason": "max_messages"}, {"reason": "reasoning_deadline_exceeded"}):
        body = {"output": [], "status": "incomplete", "incomplete_details": details}
        assert "cut off" in flaw(responses_api.as_completion(body))


def test_a_service_tier_and_a_teams_own_key_at_openrouter_change_the_price():
    def cost(model, tier=None, **stated):
        usage = {"prompt_tokens": 1000, "completion_tokens": 1000, **stated}
        body = {"choices": [{"message": {}}], "usage": usage, "service_tier": tier}
        return read_completion(Model.named(model), body, 1).cost_usd

    tiers = [cost("gpt-6.1-terra", tier) for tier in ("default", "flex", "priority")]
    assert tiers == pytest.approx([0.006, 0.003, 0.012])
    upstream = {"cost_details": {"upstream_inference_cost": 0.02}}
    assert cost("a/b", cost=0.001, is_byok=True, **upstream) == pytest.approx(0.021)
    assert cost("a/b", cost=0.02, is_byok=False, **upstream) == 0.02
    assert cost("a/b", cost=0, is_byok=True) is None
    assert cost("openai/gpt-4o", cost=0, is_byok=True) == pytest.approx(0.0125)


def test_anthropic_keeps_the_schema_and_loses_only_its_bounds(providers, with_client):
    request = structured.with_shape(Request(model="anthropic:claude", messages=[HI]), Grade)
    reply = with_client(lambda client: client.complete(request))
    schema = reply.sent["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["score"] == {"type": "integer"}
    assert reply.adjustments == [A.NO_SCHEMA_BOUNDS]


def test_a_full_context_lifts_the_token_limit_of_that_request_alone(providers, with_client):
    async def work(client):
        requests = (
            Request(model="vllm:q", messages=[Message(role="user", content=text)], max_tokens=900)
            for text in ("long " * 2800, "short", "long " * 4000)
        )
        calls = [client.complete(request) for request in requests]
        return await asyncio.gather(*calls, return_exceptions=True)

    long, short, too_long = with_client(work, concurrency=1)
    assert (long.adjustments, short.sent["max_tokens"]) == ([A.NO_TOKEN_LIMIT], 900)
    assert isinstance(too_long, BadReply)


@pytest.mark.parametrize(
    ("model", "options", "fault", "words"),
    [
        ("ollama:plain", {"tools": TOOLS}, Stopped, "takes no tools"),
        ("vllm:plain", {"tools": TOOLS, "max_tokens": 9}, Stopped, "--enable-auto-tool-choice"),
        ("groq:clumsy", {"tools": TOOLS}, BadReply, "invalid tool call"),
        ("groq:llama", {"params": {"top_k": 4}}, Stopped, "refused the parameter top_k"),
    ],
)
def test_a_refusal_is_blamed_on_the_right_party(model, options, fault, words, providers, complete):
    with pytest.raises(fault, match=words):
        complete(model, **options)
    assert len(providers.received) == 1


def gemini_429(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "0.02s"}]
    return Response([{"error": {"code": 429, "message": "Quota", "details": details}}], 429)


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (gemini_429("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "daily quota"),
        (error(400, "You have reached your specified API usage limits."), "at its usage limit"),
    ],
)
def test_a_spent_quota_stops_at_once(refusal, words, script, models, complete):
    script(refusal)
    with pytest.raises(Stopped, match=words):
        complete()
    assert len(models.chats) == 1


def test_a_limit_that_passes_is_waited_out(script, complete, monkeypatch):
    pauses = []

    async def pause(client, seconds):
        pauses.append(seconds)

    monkeypatch.setattr("sip_bench.llm.client.ModelClient.pause", pause)
    in_flight = error(402, "No credit", metadata={"reason": "in_flight_budget_exhausted"})
    script(gemini_429("GenerateRequestsPerMinutePerProjectPerModel"), *[in_flight] * 5, "Fine")
    assert (complete().text, pauses[0], len(pauses)) == ("Fine", 0.02, 6)


def test_geminis_blocked_answer_is_the_models_failure(script, complete):
    script(Response({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}))
    assert "content filter" in complete("gemini:flash").flaw


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Is it Oslo? No.</think>Bergen", "Bergen"),
        ("<think>Oslo, but", ""),
        ("Close it with `</think>`.", "Close it with `</think>`."),
        ('{"reason": "It wrote </think>."}', '{"reason": "It wrote </think>."}'),
    ],
)
def test_thinking_is_never_taken_for_the_answer(reply, answer):
    assert structured.without_thinking(reply) == answer


def test_a_query_in_a_base_url_is_kept_apart(models, complete, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{models.url}/v1?api-version=1")
    complete()
    [request] = models.received
    assert (request.path, request.query) == ("/v1/chat/completions", {"api-version": "1"})


@pytest.mark.parametrize(
    "reply",
    [
        lambda: Response(itertools.repeat("x" * 65_536), headers={"Content-Type": "text/plain"}),
        lambda: Response(gzip.compress(b" " * 2**21), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["endless", "compressed"],
)
def test_a_reply_past_the_limit_is_cut_and_counted_as_a_full_one(
    reply, models, with_client, monkeypatch
):
    monkeypatch.setattr(endpoint, "MOST_REPLY_MB", 1)
    models.answer, kept = lambda body: reply(), []

    async def keep(lost):
        kept.append(lost)

    request = Request(model="gpt-6.1-terra", messages=[HI], max_tokens=1000)
    with pytest.raises(Outage, match="cut at 1 MB"):
        with_client(lambda client: client.complete(request, NO_ACCOUNT._replace(keep=keep)))
    assert [lost.cost_usd for lost in kept] == [pytest.approx(0.005, rel=0.05)]


def test_a_reply_that_is_counted_as_no_tokens_is_estimated(script, complete):
    script(completion("word " * 600, usage={"prompt_tokens": 10, "completion_tokens": 0}))
    reply = complete()
    assert (reply.cost_usd > 0.005, reply.adjustments) == (True, [A.ESTIMATED_COST])


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes the certificate")
def test_a_certificate_is_named_until_it_is_trusted(complete, monkeypatch):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=own"
    make += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out own.pem"
    subprocess.run(make.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    server = ModelServer()
    server.encrypt(context)
    monkeypatch.setattr(endpoint, "_certificates", endpoint._certificates.__wrapped__)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with server:
        with pytest.raises(Stopped, match=r"certificate that is not trusted.*SSL_CERT_FILE"):
            complete()
        monkeypatch.setenv("SSL_CERT_FILE", os.fspath(Path("own.pem").resolve()))
        assert complete().text.startswith("Answer")
