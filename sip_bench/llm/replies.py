"""Reading the bodies that providers send with HTTP 200, not all of which are answers."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Adjustment, Json, Usage
from sip_bench.core.text import fingerprint, one_line, storable
from sip_bench.llm.bodies import TOKEN_LIMITS, count_in, first_choice, member, objects
from sip_bench.llm.endings import CUT_OFF, flaw_of
from sip_bench.llm.fees import searches_unseen, surcharges
from sip_bench.llm.pricing import fee, guessed_tokens, price
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.providers import Model


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str
    flaw: str | None = None
    """Why this is no answer, whatever its text: it was refused, filtered or cut off."""
    served_model: str | None = None
    usage: Usage
    cost_usd: float | None
    assumed_usd: float | None = None
    latency_ms: float
    extra: Json = field(default_factory=dict)
    """Where a model calls tools, its whole `message`."""
    sent: Json = field(default_factory=dict)
    """The request, after its adjustments."""
    adjustments: list[Adjustment] = field(default_factory=list)
    written: Any = None
    """All that the model wrote, its thinking included."""
    ending_stated: bool = True
    outage: bool = False
    """The try gave no answer at all, but was billed."""


def read_body(text: str) -> Json:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        said = storable(one_line(text[:100_000]))[:2000]
        raise ProviderError(status=502, message=f"HTTP 200 held something other than JSON: {said}")
    choice = first_choice(body)
    if error := body.get("error") or choice.get("error"):
        raise replace(ProviderError.read(200, error, {}), billed=body.get("usage"))
    if finish_reason(choice) == "error":
        raise _no_answer("the provider failed in mid-answer", body)
    return body


def finish_reason(choice: Json) -> Any:
    """OpenRouter's own word is preferred, unless it is missing or hides the model's fault."""
    native = choice.get("native_finish_reason")
    if "MALFORMED_FUNCTION_CALL" in str(native):
        return native
    return choice.get("finish_reason") or native


def read_completion(model: Model, body: Json, latency_ms: float) -> Reply:
    choice = first_choice(body)
    message, reason = member(choice, "message"), finish_reason(choice)
    flaw = flaw_of(reason, message.get("refusal"))
    if not (flaw or isinstance(choice.get("message"), dict)):  # Gemini's blocked answer has none.
        raise _no_answer("HTTP 200 held no message", body)
    return billed(
        model,
        body,
        ending_stated=bool(reason),
        text=storable(content_text(message.get("content"))),
        flaw=flaw,
        latency_ms=latency_ms,
        extra={"message": _calling(message, body)}
        if message.get("tool_calls") and not flaw
        else {},
        written=message or None,
    )


def _calling(message: Any, body: Json) -> Json:
    """Keep the message whole, since a provider may need back whatever it attached."""
    calls = message["tool_calls"] if isinstance(message["tool_calls"], list) else [None]
    read = [tool_call(call, (message, number)) for number, call in enumerate(calls)]
    if None in read:
        raise _no_answer("HTTP 200 held a tool call with no function's name", body)
    content = content_text(message.get("content")) or None
    return dict(storable(message | {"role": "assistant", "content": content, "tool_calls": read}))


def tool_call(call: Any, place: object) -> Json | None:
    """Put a call in OpenAI's shape. Some servers give no id, or the arguments as an object."""
    match call:
        case {"function": {"name": str(name)} as function}:
            given = function.get("arguments")
            own_id = call.get("id") if isinstance(call.get("id"), str) else None
            return dict(call) | {
                "id": own_id or fingerprint(place)[:9],
                "type": "function",
                "function": {"name": name, "arguments": as_text(given) if given else "{}"},
            }
    return None


def _no_answer(why: str, body: Json) -> ProviderError:
    return ProviderError(status=502, message=why, billed=body.get("usage"))


def read_embeddings(model: Model, body: Json, latency_ms: float) -> Reply:
    """The reply's text is the vectors as JSON, in the order of their inputs."""
    data = body.get("data")
    if not isinstance(data, list):
        raise ProviderError(status=502, message="HTTP 200 held no embeddings")
    items = (item if isinstance(item, dict) else {} for item in data)
    ordered = sorted(items, key=lambda item: count_in(item, "index") or 0)
    vectors = json.dumps([item.get("embedding") for item in ordered], separators=(",", ":"))
    usage = member(body, "usage") | {"completion_tokens": 0, "total_tokens": None}
    return billed(model, body | {"usage": usage}, text=vectors, latency_ms=latency_ms)


def billed(model: Model, body: Json, **fields: Any) -> Reply:
    """Make a reply with the tokens, the cost and the model that a body states."""
    stated, served = member(body, "usage"), body.get("model")
    fields["served_model"] = storable(served[:200]) if served and isinstance(served, str) else None
    prompt = count_in(stated, "prompt_tokens", "input_tokens")
    completion = count_in(stated, "completion_tokens", "output_tokens")
    of_prompt = member(stated, "prompt_tokens_details", "input_tokens_details")
    of_reply = member(stated, "completion_tokens_details", "output_tokens_details")
    reasoning, total = count_in(of_reply, "reasoning_tokens"), count_in(stated, "total_tokens")
    if prompt is not None and completion is not None and total and total > prompt + completion:
        # Gemini bills its thinking but leaves it out of completion_tokens.
        reasoning, completion = total - prompt - completion, total - prompt
    wrote = fields.get("written") and (fields["text"] or fields.get("extra"))
    usage = Usage(  # where there was text, 0 means "not counted"
        prompt_tokens=prompt or None,
        completion_tokens=completion or None if wrote or prompt == 0 else completion,
        cached_tokens=count_in(of_prompt, "cached_tokens"),
        reasoning_tokens=reasoning,
    )
    charged = _charge(stated) if model.provider.reports_cost and not model.own_price else None
    if charged is not None and charged < 2**31:
        return Reply(usage=usage, cost_usd=charged, **fields)
    cache_writes = count_in(of_prompt, "cache_write_tokens") or 0
    listed = price(model, usage, cache_writes, body.get("service_tier"))
    fees = [fee(model, rate, units, prompt or 0) for rate, units in surcharges(body).items()]
    if None in fees or (fees and listed is None):
        fields["adjustments"] = [Adjustment.UNPRICED_FEE]
    if listed is not None:
        listed += sum(filter(None, fees))
    if charged is not None:
        return Reply(usage=usage, cost_usd=None, assumed_usd=listed, **fields)
    return Reply(usage=usage, cost_usd=listed, **fields)


def _charge(stated: Json) -> float | None:
    """With a team's own provider key, OpenRouter's cost is only its fee, beside the provider's."""
    parts: list[Any] = [stated.get("cost")]
    if stated.get("is_byok") is True:
        parts.append(member(stated, "cost_details").get("upstream_inference_cost") or None)
    if all(type(part) in (int, float) and not part < 0 for part in parts):
        return float(min(sum(parts), 2**31))
    return None


def settled(model: Model, reply: Reply, sent: Json, adjustments: list[Adjustment]) -> Reply:
    """Add what only the request can tell: whose limit cut it off, and a cost if it stated none."""
    flaw, cost, usage = reply.flaw, reply.cost_usd, reply.usage
    limit = next(filter(None, map(sent.get, TOKEN_LIMITS)), None)
    if limit and not (flaw or reply.ending_stated) and (usage.completion_tokens or 0) >= limit:
        flaw = CUT_OFF
    if not (flaw == CUT_OFF or (reply.outage and usage.completion_tokens is None)):
        limit = None
    # Well short of the limit, it was the context that was full.
    if flaw == CUT_OFF and limit and (usage.completion_tokens or limit) >= 0.9 * limit:
        flaw = f"The reply was cut off at the token limit of {limit:,} that Sip Bench sent."
        adjustments = [*adjustments, Adjustment.CUT_OFF]
    if cost is None and reply.assumed_usd is None:
        guess = Usage(
            prompt_tokens=usage.prompt_tokens or guessed_tokens(sent),
            completion_tokens=usage.completion_tokens or limit or guessed_tokens(reply.written),
        )
        if (cost := price(model, guess, tier=sent.get("service_tier"))) is not None:
            adjustments = [*adjustments, Adjustment.ESTIMATED_COST]
    is_charged = model.provider.reports_cost and not model.own_price
    if Adjustment.UNPRICED_FEE in reply.adjustments or (searches_unseen(sent) and not is_charged):
        # What is known of its cost still counts towards a cap.
        reply, cost = replace(reply, assumed_usd=cost or reply.assumed_usd), None
        adjustments = [*adjustments, Adjustment.UNPRICED_FEE]
    return replace(reply, flaw=flaw, cost_usd=cost, sent=sent, adjustments=adjustments)


def unanswered(model: Model, error: ProviderError, sent: Json) -> Reply:
    """Record a billed try that gave no answer. With no count, it is taken to reach its limit."""
    body = {"usage": error.billed}
    lost = billed(model, body, text="", flaw=error.message, latency_ms=0, outage=True)
    return settled(model, lost, sent, [])


def cut_off_unseen(model: Model, latency_ms: float) -> Reply:
    """Make the reply of a model that spent its whole limit before it wrote a visible token."""
    return billed(model, {}, text="", flaw=CUT_OFF, latency_ms=latency_ms)


def content_text(content: Any) -> str:
    """Content is a string, null, or a list of typed parts."""
    parts = [part.get("text") for part in objects(content)] or [content]
    return "".join(part for part in parts if isinstance(part, str))
