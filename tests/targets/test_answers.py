import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sip_bench.api.workspace import DOMAINS
from sip_bench.core.secrecy import Secrecy
from sip_bench.core.settings import Settings
from sip_bench.processes.child import Invocation
from sip_bench.targets.answers import read_exchange
from sip_bench.youtube.records import Prediction


def read(given, kind="cases", header="", **settings):
    text = given if isinstance(given, str) else json.dumps(given)
    secrecy = Secrecy(Settings({"test": settings}, Path()), [header])
    return read_exchange(
        Invocation(text=text, latency_ms=1), {}, DOMAINS[kind].output_shape, secrecy, {}
    )


@pytest.mark.parametrize("text", ['"Paris"', "0", "false", "[]", '{"error": 2, "line": 7}'])
def test_any_value_but_null_is_an_answer_of_unknown_cost(text):
    reply = read(text)
    assert (reply.text, reply.flaw, reply.cost_usd) == (text, None, None)
    assert reply.usage.prompt_tokens is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "empty") for text in ("", "null", '" "', '{"output": null}')),
        *((text, "not one JSON value") for text in ("Paris", "<html>", 'log\n"a"', "1" * 5000)),
        *((text, "NaN") for text in ("NaN", "[1e999]")),
        *(("[" * depth + "]" * depth, "nested") for depth in (200, 100_000)),
        ('{"error": "no index"}', "reported an error: no index"),
    ],
    ids=lambda value: value[:20],
)
def test_an_invalid_answer_says_what_is_wrong(text, cause):
    assert cause in read(text).flaw


@pytest.mark.parametrize("tokens", [{"prompt_tokens": 9}, {"usage": {"prompt_tokens": 9}}])
def test_reported_spending_counts_even_with_no_answer(tokens):
    for output in ("Paris", ""):
        reply = read({"output": output, "cost_usd": 0.5} | tokens)
        assert (reply.cost_usd, reply.usage.prompt_tokens) == (0.5, 9)
        assert reply.usage.completion_tokens is None


@pytest.mark.parametrize("figure", [-1, "0.5", True, 10**30, [1]])
def test_a_senseless_figure_is_unknown_and_does_not_fail_the_answer(figure):
    reply = read({"output": 1, "cost_usd": figure, "prompt_tokens": figure})
    assert (reply.flaw, reply.cost_usd, reply.usage.prompt_tokens) == (None, None, None)


def test_a_cost_inside_an_answer_is_not_the_agents():
    reply = read({"vendor": "Acme", "cost_usd": 500})
    assert (json.loads(reply.text)["cost_usd"], reply.cost_usd) == (500, None)


def test_a_prediction_is_completed_and_keeps_its_own_fields():
    reply = read(
        {"predicted_percentile": 71, "reasons": "Topical.", "x": 1, "cost_usd": 2}, "channel"
    )
    answer = {"predicted_percentile": 71, "reasons": ["Topical."], "x": 1, "verdict": "go"}
    assert (json.loads(reply.text), reply.cost_usd) == (answer, 2)
    wrapped = read({"output": {"predicted_percentile": 71, "verdict": "SKIP"}}, "channel")
    assert Prediction(**json.loads(wrapped.text)).verdict == "skip"


@pytest.mark.parametrize(
    "answer",
    [
        '"go"',
        {"verdict": "go"},
        *({"predicted_percentile": value} for value in (101, -1, "70", True, None)),
        {"predicted_percentile": 50, "verdict": "maybe"},
    ],
)
def test_an_answer_that_is_no_prediction_fails(answer):
    assert read(answer, "channel").flaw


def test_keys_are_hidden_however_they_are_escaped_or_cut():
    secret = "ab/cd-secret"
    assert read('{"\\u0061b\\/cd-secret": ["ab/cd-secret"]}', header=secret).text == (
        '{"[hidden]": ["[hidden]"]}'
    )
    for padding in range(1840, 2000, 5):
        reply = read("x" * padding + "ab\\/cd-secret", header=secret)
        assert "ab" not in reply.text + reply.flaw


def test_a_password_that_is_a_plain_word_is_hidden_in_errors_but_not_in_answers():
    settings = {"POSTGRES_URL": "postgres://me:banana@db/x", "OPENAI_API_KEY": "sk-0123456789ab"}
    assert read('"banana sk-0123456789ab"', **settings).text == '"banana [hidden]"'
    assert "banana" not in read({"error": "banana"}, **settings).flaw


_FIELDS = st.sampled_from(["output", "error", "usage", "cost_usd", "prompt_tokens", "reasons"])
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("a \0\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_FIELDS, inner, max_size=4),
    max_leaves=8,
)


@given(_VALUES, st.integers(0, 100))
def test_whatever_comes_back_is_storable_and_valid_or_flawed(value, percentile):
    reply = read(json.dumps(value))
    assert b"\0" not in (reply.text + (reply.flaw or "")).encode()
    assert reply.flaw or json.loads(reply.text) is not None
    forecast = read({"predicted_percentile": percentile, "reasons": value}, "channel")
    assert forecast.flaw or Prediction(**json.loads(forecast.text))
