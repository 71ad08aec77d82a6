import genai_prices
import pytest
from genai_prices.data import providers as price_lists

from sip_bench.core.records import Usage
from sip_bench.llm.pricing import context_tokens, price
from sip_bench.llm.providers import PROVIDERS, Model

TERRA = Model.named("gpt-6.1-terra")


def tokens(prompt, completion, cached=None):
    return Usage(prompt_tokens=prompt, completion_tokens=completion, cached_tokens=cached)


def library_price(model, prompt, completion, read, written):
    usage = genai_prices.Usage(
        input_tokens=prompt,
        output_tokens=completion,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
    try:
        listing = genai_prices.calc_price(usage, model.id, provider_id=model.provider.price_list)
    except LookupError:
        return None
    return float(listing.total_price)


@pytest.mark.parametrize("prefix", ["openai", "openrouter", "anthropic", "gemini"])
def test_every_listed_model_costs_exactly_what_the_library_says(prefix):
    provider = PROVIDERS[prefix]
    [listed] = [entry.models for entry in price_lists if entry.id == provider.price_list]
    assert listed
    for model in (Model(provider, entry.id) for entry in listed):
        for *counts, written in [(100, 20, 80, 0), (272_000, 9, 0, 7), (600_001, 333, 1234, 5678)]:
            expected = library_price(model, *counts, written)
            assert price(model, tokens(*counts), written) == expected, model


def test_cached_tokens_are_part_of_the_prompt_and_cost_less():
    full, cached = price(TERRA, tokens(1, 0)), price(TERRA, tokens(1, 0, 1))
    assert cached < full
    assert price(TERRA, tokens(100, 0, 80)) == pytest.approx(20 * full + 80 * cached)


def test_more_cached_tokens_than_the_prompt_has_are_not_an_error():
    assert price(TERRA, tokens(100, 5, 900), 50) == price(TERRA, tokens(100, 5, 100))


@pytest.mark.parametrize("name", ["my-fine-tune", "openai/gpt-4o:free"])
def test_an_unknown_price_is_not_zero(name):
    assert price(Model.named(name), tokens(100, 20)) is None


@pytest.mark.parametrize("usage", [Usage(), tokens(100, None), tokens(None, 20)])
def test_unreported_tokens_have_no_price(usage):
    assert price(TERRA, usage) is None


def test_the_context_comes_from_the_list_or_else_the_provider():
    assert context_tokens(TERRA) > 100_000
    assert context_tokens(Model.named("ollama:qwen3")) == 4096
    assert context_tokens(Model.named("my-fine-tune")) is None


@pytest.mark.parametrize("name", [p.default_model for p in PROVIDERS.values() if p.default_model])
def test_each_default_model_has_a_price(name):
    assert price(Model.named(name), tokens(100, 20)) > 0
