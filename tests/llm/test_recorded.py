"""Real providers' reply bodies, served byte for byte."""

import json
from functools import partial

import pytest

from sip_bench.core.errors import BadReply, Outage, Stopped
from sip_bench.core.records import Usage
from sip_bench.llm.caller import read_text
from sip_bench.llm.client import RATE_LIMIT_RETRIES
from sip_bench.llm.pricing import price
from sip_bench.llm.providers import Model
from sip_bench.llm.structured import read_shape
from tests.fakes.server import Response

GEMINI = "gemini:gemini-3.8-flash"
# The model, the text, tokens (prompt, completion, reasoning), and the cost at its listed rates.
ANSWERS = {
    "openai/chat_json_schema.json": (
        "gpt-4o-2024-08-06",
        '{"city":"Mexico City","country":"Mexico"}',
        (92, 15, 0),
        (92 * 2.5 + 15 * 10) / 1e6,
    ),
    "openai/chat_reasoning_tokens.json": (
        "o3-mini",
        "Hello there! How can I help you today?",
        (7, 87, 64),
        (7 * 1.1 + 87 * 4.4) / 1e6,
    ),
    "openrouter/chat_json_schema_padded.json": (
        "anthropic/claude-haiku-4.5",
        '{"name":"John","age":30}',
        (181, 12, 0),
        0.000241,
    ),
    "openrouter/chat_reasoning.json": (
        "anthropic/claude-sonnet-4.5",
        "ok",
        (43, 51, 47),
        0.000894,
    ),
    "gemini/chat_hidden_thinking.json": (
        GEMINI,
        "The current time is Noon.",
        (66, 34, 28),
        price(Model.named(GEMINI), Usage(prompt_tokens=66, completion_tokens=34)),
    ),
    "ollama/chat_json_schema.json": (
        "ollama:qwen3:0.6b",
        '{ "city": "Paris", "country": "France" }',
        (136, 15, None),
        0,
    ),
}
EMPTY = {
    "openai/chat_null_content.json": "gpt-4o",
    "openrouter/chat_empty_content.json": "mistralai/mistral-small",
}
# What is raised, what it says, and how many requests were sent.
ERRORS = {
    "openai/error_model_not_found.json": (Stopped, 'OpenAI has no model "some-model"', 1),
    "openai/error_invalid_api_key.json": (Stopped, "Check OPENAI_API_KEY", 1),
    "openrouter/error_401.json": (Stopped, "Check OPENROUTER_API_KEY", 1),
    "openrouter/error_context_length.json": (BadReply, "prompt is too long", 1),
    "openrouter/error_429_upstream.json": (Outage, "rate-limited upstream", RATE_LIMIT_RETRIES + 1),
}
NO_SYSTEM_ROLE = "openai/error_unsupported_value.json"


@pytest.fixture
def statuses(outside_data):
    manifest = json.loads((outside_data / "recorded" / "MANIFEST.json").read_text())
    return {entry["file"]: entry["status"] for entry in manifest}


@pytest.fixture
def recorded(outside_data, statuses):
    return lambda name: Response((outside_data / "recorded" / name).read_bytes(), statuses[name])


def test_no_recorded_chat_or_error_is_left_out(statuses):
    kinds = ("/chat_", "/error_")
    whole = [name for name in statuses if name.endswith(".json") and "youtube" not in name]
    wanted = {name for name in whole if any(kind in name for kind in kinds)}
    assert wanted == {*ANSWERS, *EMPTY, *ERRORS, NO_SYSTEM_ROLE}


@pytest.mark.parametrize("name", ANSWERS)
def test_an_answer_gives_its_text_tokens_and_cost(name, recorded, script, complete):
    model, text, tokens, cost = ANSWERS[name]
    script(recorded(name))
    reply = complete(model)
    usage = reply.usage
    assert (reply.text, reply.flaw) == (text, None)
    assert (usage.prompt_tokens, usage.completion_tokens, usage.reasoning_tokens) == tokens
    assert reply.cost_usd == pytest.approx(cost)


@pytest.mark.parametrize("name", EMPTY)
def test_a_reply_with_no_content_is_no_answer_but_has_its_tokens(name, recorded, script, complete):
    script(recorded(name))
    reply = complete(EMPTY[name])
    assert reply.usage.completion_tokens > 0
    assert reply.cost_usd != 0
    for read in (read_text, partial(read_shape, shape=Usage)):
        with pytest.raises(BadReply, match="empty"):
            read(reply.text)


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_is_blamed_on_the_right_party(name, recorded, script, complete, models):
    kind, words, requests = ERRORS[name]
    script(recorded(name))
    with pytest.raises(kind, match=words):
        complete(f"{name.partition('/')[0]}:some-model")
    assert len(models.chats) == requests


def test_a_refused_system_message_is_sent_as_the_users(recorded, script, complete, models):
    script(recorded(NO_SYSTEM_ROLE), "Fine")
    reply = complete(messages=[{"role": "system", "content": "Be brief."}])
    assert models.chats[-1]["messages"] == [{"role": "user", "content": "Be brief."}]
    assert "refused system messages" in reply.adjustments[0]


def test_a_key_that_the_provider_echoes_is_hidden(recorded, script, complete, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "invalid-key")
    script(recorded("openai/error_invalid_api_key.json"))
    with pytest.raises(Stopped, match=r"provided: \[hidden\]\."):
        complete()
