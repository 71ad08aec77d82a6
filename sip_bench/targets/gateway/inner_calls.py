"""One model call of an agent's: what is sent for it, and what the ledger keeps of it."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from sip_bench.core.records import Json, Message, Usage
from sip_bench.core.secrecy import Secrecy, without_keys
from sip_bench.llm.bodies import json_object, member, objects
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.providers import Model
from sip_bench.llm.replies import Reply, billed, settled
from sip_bench.targets.gateway.formats import ChatCompletions
from sip_bench.targets.gateway.formats.base import WireFormat
from sip_bench.targets.gateway.relay import Received

BROKE_OFF = "The reply broke off."
_FREE_PATHS = ("/count_tokens", "/input_tokens", "/moderations")
_TOOL_CREDENTIALS = ("authorization", "authorization_token", "headers")
_SHORTEST_KEY = 8
_MOST_KEPT_BYTES = 8 * 2**20


def is_paid(method: str, path: str, body: Json, wire: WireFormat | None) -> bool:
    """Any request to a model counts, so that a cost which we cannot price shows as unknown."""
    if method != "POST" or path.endswith(_FREE_PATHS):
        return False
    return wire is not None or "model" in body or "/audio/" in path or "/images/" in path


@dataclass(kw_only=True)
class PaidCall:
    number: int
    model: Model
    url: str = field(repr=False)
    wire: WireFormat | None
    """None for a call that is no chat, such as one for embeddings."""
    body: Json
    replaced: Json
    keys: list[str] = field(repr=False)
    received: Received = field(default_factory=Received)
    sent: list[Message] = field(default_factory=list)
    said: list[Message] = field(default_factory=list)
    """The model's reply, and then the results of any tools that the provider ran."""
    error: ProviderError | None = None
    usage: Usage = field(default_factory=Usage)
    replayable: str | None = None
    """The reply as it came, if it was whole and held no key."""

    def read(self, secrecy: Secrecy) -> Reply:
        """Make the ledger's entry from what has been received."""
        wire, received = self.wire, self.received
        request = self._hidden(_without_tool_credentials(self.body), secrecy)
        whole = wire.assemble(received.events) if wire and received.is_stream else None
        whole = whole or json_object(received.body)
        answer = self._hidden(whole, secrecy)
        is_whole = received.is_whole and received.status == 200 and not whole.get("error")
        if is_whole and whole and answer == whole and len(received.body) <= _MOST_KEPT_BYTES:
            self.replayable = self._hidden(received.body.decode(errors="replace"), secrecy)
        if received.status >= 300 or answer.get("error"):
            said = self._hidden(received.body.decode(errors="replace")[:2000], secrecy)
            self.error = ProviderError.read(received.status, answer.get("error") or said, {})
        if wire:
            self.sent = wire.messages(request)
            if received.status < 300:
                self.said = [wire.reply(answer), *wire.hosted_results(answer)]
        return self._priced(request, answer)

    def _priced(self, request: Json, answer: Json) -> Reply:
        received = self.received
        usage = self.wire.usage(answer) if self.wire else answer.get("usage")
        if self.wire is None and "prompt_tokens" in member(answer, "usage"):
            usage = {"completion_tokens": 0} | member(answer, "usage")
        text = self.said[0].readable if self.said else ""
        reply = billed(
            self.model,
            answer | {"usage": usage},
            text=text,
            written=text,
            latency_ms=received.latency_ms,
        )
        if received.status >= 300 and not usage:
            reply = replace(reply, usage=Usage(prompt_tokens=0, completion_tokens=0), cost_usd=0.0)
        elif self.wire:
            reply = settled(self.model, reply, request, [])
        self.usage = reply.usage
        flaw = BROKE_OFF if received.broke_off else None
        if self.error:
            flaw = f"HTTP {received.status}: {self.error.message or 'no details'}"
        return replace(reply, sent=request, flaw=flaw)

    def _hidden(self, value: Any, secrecy: Secrecy) -> Any:
        """The agent's key may be one that we know nothing of, and a provider may quote it."""
        its_keys = [key for key in self.keys if len(key) >= _SHORTEST_KEY]
        return secrecy.answer(without_keys(value, its_keys))


def asking_for_usage(call: PaidCall) -> bytes | None:
    """A chat's stream states its tokens only on request. Give a body that asks, unless it does."""
    body, options = call.body, member(call.body, "stream_options")
    is_streamed_chat = isinstance(call.wire, ChatCompletions) and body.get("stream") is True
    if not is_streamed_chat or options.get("include_usage"):
        return None
    return json.dumps(body | {"stream_options": options | {"include_usage": True}}).encode()


def _without_tool_credentials(body: Json) -> Json:
    """A request names the key of each remote tool server that the provider is to call."""
    cleaned = {
        name: [
            {n: "[hidden]" if n in _TOOL_CREDENTIALS else value for n, value in tool.items()}
            for tool in objects(body[name])
        ]
        for name in ("tools", "mcp_servers")
        if name in body
    }
    return body | cleaned
