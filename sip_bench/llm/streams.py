"""A reply that is read piece by piece, as the model writes it."""

import re
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sip_bench.core.durations import ms_since
from sip_bench.core.records import Json
from sip_bench.core.text import one_line, storable, trim
from sip_bench.llm.bodies import first_choice, json_object, member
from sip_bench.llm.client import NO_ACCOUNT, Account, ModelClient, chat
from sip_bench.llm.endings import flaw_of
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.providers import Model
from sip_bench.llm.replies import (
    Reply,
    billed,
    content_text,
    cut_off_unseen,
    finish_reason,
    read_body,
    read_completion,
    settled,
)
from sip_bench.llm.requests import Request
from sip_bench.llm.structured import without_thinking

if TYPE_CHECKING:
    from sip_bench.llm.endpoint import ModelEndpoint

_STATED = ("usage", "model", "service_tier")
_STILL_THINKING = re.compile(r"<[a-z]*\Z")


class Stream:
    """One request's reply so far. Once it has begun it may be billed, so it is never retried."""

    def __init__(self, request: Request, model: Model) -> None:
        # What a provider attaches to a tool call must go back exactly, so that is read whole.
        streaming: Json = {"stream": True, "stream_options": {"include_usage": True}}
        self.body = request.body(model) | ({} if request.tools else streaming)
        self.attempts = 0
        self.begun = False
        self.first_token_ms: float | None = None
        """The time until the first word of the answer itself, after any thinking."""
        self._model = model
        self._started = 0.0
        self._content = self._refusal = ""
        self._finish_reason: Any = None
        self._stated: Json = {}
        self._ended = False

    @property
    def text(self) -> str:
        """The answer so far, without the thinking that some models write ahead of it."""
        text = without_thinking(self._written())
        return "" if _STILL_THINKING.match(text) else text

    async def read(self, client: ModelClient, account: Account = NO_ACCOUNT) -> Reply:
        return await client.call(self._model, self.body, self._attempt, account)

    def stopped(self, why: str) -> Reply:
        """Give what has arrived. A request that was never answered may not be billed."""
        reply = replace(self._reply(why), sent=self.body)
        return settled(self._model, reply, self.body, []) if self.begun else reply

    def _reply(self, flaw: str | None) -> Reply:
        text, latency_ms = self._written(), ms_since(self._started)
        return billed(
            self._model, self._stated, text=text, written=text, flaw=flaw, latency_ms=latency_ms
        )

    async def _attempt(self, endpoint: "ModelEndpoint", body: Json) -> Reply:
        self.attempts += 1
        self._started = time.perf_counter()
        if "stream" not in body:
            return self._whole(await chat(self._model, endpoint, body))
        try:
            whole = await endpoint.post("/chat/completions", body, self._receive)
        except ProviderError as error:
            if ms_since(self._started) >= endpoint.timeout * 1000:
                return self._reply(
                    f"The reply took longer than {endpoint.timeout:g} s (SIP_BENCH_TIMEOUT)."
                )
            if error.limit_reached:
                return cut_off_unseen(self._model, ms_since(self._started))
            if not self.begun:
                raise
            cause = trim(one_line(error.message), 500) or "no details"
            return self._reply(
                f"The reply broke off: {cause if error.status else 'the connection was lost'}"
            )
        if self.begun:
            return self._reply(self._flaw())
        return self._whole(read_completion(self._model, whole, ms_since(self._started)))

    def _whole(self, reply: Reply) -> Reply:
        self._content = reply.text
        return reply if reply.extra else replace(reply, flaw=reply.flaw or self._emptiness())

    def _receive(self, data: str) -> bool:
        self.begun = True
        if data.strip() == "[DONE]":
            self._ended = True
            return True
        # The chunk that reports an error may also say what was billed.
        chunk = json_object(data)
        self._stated |= {name: chunk[name] for name in _STATED if chunk.get(name)}
        choice = first_choice(read_body(data))
        self._finish_reason = finish_reason(choice) or self._finish_reason
        self._content += content_text(member(choice, "delta").get("content"))
        self._refusal += content_text(member(choice, "delta").get("refusal"))
        if self.first_token_ms is None and self.text:
            self.first_token_ms = ms_since(self._started)
        return False

    def _flaw(self) -> str | None:
        if not (self._ended or self._finish_reason):
            return "The reply broke off: the stream ended before the answer did."
        return flaw_of(self._finish_reason, self._refusal) or self._emptiness()

    def _emptiness(self) -> str | None:
        return None if self.text else "The reply is empty."

    def _written(self) -> str:
        # An emoji can arrive as two halves, in two chunks.
        joined = self._content.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return str(storable(joined))
