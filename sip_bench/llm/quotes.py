"""What a call can cost, as far as that is known before it is sent."""

from typing import NamedTuple

from sip_bench.core.records import Call, Json, Usage
from sip_bench.llm.bodies import TOKEN_LIMITS
from sip_bench.llm.fees import may_run_tools
from sip_bench.llm.pricing import billed_bytes, context_tokens, price
from sip_bench.llm.providers import Model

USUAL_REPLY_TOKENS = 500
_MOST_BYTES_PER_TOKEN = 4
_HELD_BY_THE_PROVIDER = {"previous_response_id", "conversation", "prompt"}
"""The fields by which a request takes in text that is not in its body."""


class PriceQuote(NamedTuple):
    least: float = 0
    """The price of the request alone."""
    guess: float = 0
    most: float | None = None
    """The price of the longest reply that it allows. It is None if nothing bounds the cost."""
    prompt_limit: int | None = None
    reply_limit: int | None = None
    can_be_priced: bool = True
    """It is False if no price is listed, and the provider will state none either."""

    def most_going_by(self, call: Call) -> float | None:
        """Bound the cost where no price is listed, from one that the provider has stated.

        Whatever its rates are, twice the tokens on both sides cost no more than twice as much.
        """
        uncached = (call.prompt_tokens or 0) - (call.cached_tokens or 0)
        if call.cost_usd is None or uncached <= 0 or not call.completion_tokens:
            return None
        if self.prompt_limit is None or self.reply_limit is None:
            return None
        growth = max(self.prompt_limit / uncached, self.reply_limit / call.completion_tokens)
        return call.cost_usd * growth


FREE = PriceQuote(most=0)
UNKNOWN = PriceQuote()


def quote(model: Model, body: Json) -> PriceQuote:
    """Price a request's body, as it will be sent."""

    def cost(prompt: int, reply: int) -> float | None:
        usage = Usage(prompt_tokens=prompt, completion_tokens=reply)
        return price(model, usage, tier=body.get("service_tier"))

    size = billed_bytes(body)  # No token is shorter than a byte.
    fewest, limit = size // _MOST_BYTES_PER_TOKEN, _reply_limit(model, body)
    longest = context_tokens(model) if body.keys() & _HELD_BY_THE_PROVIDER else size
    if may_run_tools(body):
        longest = None
    if (least := cost(fewest, 0)) is None:
        return PriceQuote(0, 0, None, longest, limit, can_be_priced=model.provider.reports_cost)
    guess = cost(fewest, min(USUAL_REPLY_TOKENS, limit or USUAL_REPLY_TOKENS)) or 0
    if not guess:
        return FREE
    most = None if longest is None or limit is None else cost(longest, limit)
    return PriceQuote(least, guess, most, longest, limit)


def _reply_limit(model: Model, body: Json) -> int | None:
    if "encoding_format" in body:  # Embeddings are billed by their input alone.
        return 0
    stated = (body[name] for name in TOKEN_LIMITS if isinstance(body.get(name), int))
    limit = max(stated, default=None) or context_tokens(model)
    replies = body["n"] if isinstance(body.get("n"), int) else 1
    return limit and limit * replies
