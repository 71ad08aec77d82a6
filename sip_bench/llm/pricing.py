"""Prices and context sizes, from the project file or the offline list in genai-prices."""

from functools import cache
from typing import TYPE_CHECKING, Any

from sip_bench.core.records import Usage, now
from sip_bench.core.records.messages import is_image
from sip_bench.llm.providers import OLLAMA, Model

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

BYTES_PER_TOKEN = 3
_MILLION = 1_000_000
_IMAGE_BYTES = 1000 * BYTES_PER_TOKEN
"""An image is billed by its size in pixels, at about a thousand tokens."""
_PLAIN_RATES = {
    "cache_write_1h_mtok": "cache_write_mtok",
    "input_audio_mtok": "input_mtok",
    "output_audio_mtok": "output_mtok",
}
"""For tokens that have a rate of their own, the rate at which `price` has counted them."""


def price(model: Model, usage: Usage, cache_writes: int = 0, tier: Any = None) -> float | None:
    """Give the cost in US dollars at a service tier, or None if the price or a count is unknown.

    We add up the list's rates ourselves, since `calc_price` validates them anew for every call.
    """
    if model.provider is OLLAMA:
        return 0.0
    prompt, completion = usage.prompt_tokens, usage.completion_tokens
    if prompt is None or completion is None:
        return None
    read = min(usage.cached_tokens or 0, prompt)
    if own := model.own_price:
        cached_rate = own.input if own.cached_input is None else own.cached_input
        return (
            (prompt - read) * own.input + read * cached_rate + completion * own.output
        ) / _MILLION
    if (listing := _listing(model)) is None:
        return None
    from genai_prices.types import calc_unit_price

    rates = vars(listing.get_prices(now(), {"service_tier": tier} if tier else None))
    written = min(cache_writes, prompt - read)
    full_rate = rates.get("input_mtok")
    charges = (
        (full_rate, prompt - read - written, _MILLION),
        (rates.get("cache_read_mtok", full_rate), read, _MILLION),
        (rates.get("cache_write_mtok", full_rate), written, _MILLION),
        (rates.get("output_mtok"), completion, _MILLION),
        (rates.get("requests_kcount"), 1, 1000),
    )
    return float(sum(calc_unit_price(rate, n, prompt, per) for rate, n, per in charges if n))


def fee(model: Model, rate: str, units: int, prompt_tokens: int) -> float | None:
    """Give what these units add to a call's `price`, or None if their rate is not listed."""
    plain = _PLAIN_RATES.get(rate)
    if model.provider is OLLAMA or (plain and model.own_price):
        return 0.0
    listing = _listing(model)
    rates = vars(listing.get_prices(now())) if listing else {}
    if rates.get(rate) is None:
        return None
    from genai_prices.types import calc_unit_price

    whole = calc_unit_price(rates[rate], units, prompt_tokens, _MILLION if plain else 1000)
    return float(whole - calc_unit_price(rates.get(plain or ""), units, prompt_tokens, _MILLION))


def billed_bytes(value: Any) -> int:
    """Measure JSON as a model reads it, so that an image does not count as its base64."""
    match value:
        case str():
            return _IMAGE_BYTES if is_image(value) else len(value.encode(errors="replace"))
        case dict():
            return sum(len(key) + billed_bytes(item) for key, item in value.items())
        case list():
            return sum(map(billed_bytes, value))
    return 0 if value is None else len(str(value))


def guessed_tokens(value: Any) -> int:
    """Guess on the high side, since a cap may rest on it."""
    return -(-billed_bytes(value) // BYTES_PER_TOKEN)


def context_tokens(model: Model) -> int | None:
    listing = _listing(model)
    return listing.context_window if listing else model.provider.context_tokens


@cache
def _listing(model: Model) -> "ModelInfo | None":
    if (price_list := model.provider.price_list) is None:
        return None
    import genai_prices

    nothing = genai_prices.Usage(input_tokens=0)
    try:
        return genai_prices.calc_price(nothing, model.id, provider_id=price_list).model
    except LookupError:
        return None
