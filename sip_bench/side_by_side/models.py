"""Choosing models: from a typed list, or from OpenRouter's catalogue."""

import math
import re
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.money import dollars
from sip_bench.core.records import Message, Record
from sip_bench.core.settings import Settings
from sip_bench.llm.providers import OPENROUTER, Model, usable_model
from sip_bench.llm.quotes import USUAL_REPLY_TOKENS
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls, too_long

_CATALOGUE_SECONDS = 10


class Listing(Record):
    id: str
    input_price: float | None
    """In US dollars for a million tokens. A router has no price of its own."""
    output_price: float | None
    context_tokens: int | None


def read_models(text: str) -> list[str]:
    """One on each line, or with commas between. `#` starts a comment; a repeat is dropped."""
    typed = re.split(r"[,\r\n]", re.sub(r"#[^\r\n]*", "", text))
    names: dict[Model, str] = {}
    for name in filter(None, map(str.strip, typed)):
        names.setdefault(Model.named(name), name)
    return list(names.values())


def obstacles(settings: Settings, models: list[str]) -> dict[str, str]:
    """The models that cannot be called, each with the setting that it lacks."""
    found = {}
    for name in models:
        try:
            usable_model(settings, name)
        except InputError as error:
            found[name] = str(error)
    return found


def overflow(name: str, messages: list[Message], settings: Settings) -> list[str]:
    return too_long(Planned.sending(name, messages, USUAL_REPLY_TOKENS), settings)


def estimate(names: list[str], messages: list[Message], settings: Settings) -> Estimate:
    planned = [Planned.sending(name, messages, USUAL_REPLY_TOKENS) for name in names]
    return estimate_calls(settings, planned)


def price_in_words(names: list[str], messages: list[Message], settings: Settings) -> str:
    """Give the price of the models that have one, and name the others."""
    unpriced, said = estimate(names, messages, settings).unpriced, []
    if priced := [name for name in names if name not in unpriced]:
        cost = dollars(estimate(priced, messages, settings).cost_usd)
        said.append(f"Cost: {cost}, if each model writes {USUAL_REPLY_TOKENS} tokens.")
    if unpriced:
        said.append(f"No price is known for {', '.join(unpriced)}.")
    return " ".join(said)


def catalogue_url(settings: Settings) -> str:
    return f"{OPENROUTER.base_url(settings).rstrip('/')}/models"


def catalogue(url: str) -> list[Listing]:
    """The list is public, so no key is sent."""
    import httpx

    try:
        response = httpx.get(url, timeout=_CATALOGUE_SECONDS).raise_for_status()
        return [_listing(entry) for entry in response.json()["data"]]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            "OpenRouter's catalogue could not be fetched. Type the models' names instead."
        ) from None


def _listing(entry: dict[str, Any]) -> Listing:
    pricing = entry.get("pricing") or {}
    return Listing(
        id=str(Model(OPENROUTER, entry["id"])),
        input_price=_per_million(pricing.get("prompt")),
        output_price=_per_million(pricing.get("completion")),
        context_tokens=entry.get("context_length"),
    )


def _per_million(per_token: str | None) -> float | None:
    price = float(per_token or "nan")
    return round(price * 1e6, 6) if 0 <= price < math.inf else None
