"""Prices and context sizes, from the offline list in genai-prices."""

from typing import TYPE_CHECKING

from sip_bench.llm.providers import Model
from sip_bench.records import Usage

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


def price(model: Model, usage: Usage) -> float | None:
    """In US dollars, or None if the price or the tokens are unknown."""
    if usage.prompt_tokens is None or usage.completion_tokens is None:
        return None
    cached = min(usage.cached_tokens or 0, usage.prompt_tokens)
    listing = _look_up(model, usage.prompt_tokens, usage.completion_tokens, cached)
    return float(listing.total_price) if listing else None


def context_tokens(model: Model) -> int | None:
    listing = _look_up(model, 0, 0, 0)
    return listing.model.context_window if listing else model.provider.context_tokens


def _look_up(model: Model, prompt: int, completion: int, cached: int) -> "PriceCalculation | None":
    if model.provider.price_list is None:
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=prompt, output_tokens=completion, cache_read_tokens=cached
    )
    try:
        return genai_prices.calc_price(usage, model.id, provider_id=model.provider.price_list)
    except LookupError:
        return None
