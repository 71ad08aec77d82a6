"""How targets, judges and setup steps ask for something and have it entered in the ledger."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol
from uuid import UUID

from pydantic import RootModel

from sip_bench.core.errors import BadReply, Outage
from sip_bench.core.records import Call, CallOrigin, CallRole, Message
from sip_bench.core.text import fingerprint
from sip_bench.llm import structured
from sip_bench.llm.client import Account, ModelClient, Quoter
from sip_bench.llm.quotes import FREE, PriceQuote
from sip_bench.llm.replies import Reply
from sip_bench.llm.requests import Request
from sip_bench.llm.structured import Shape

Read = Callable[[str], object]
"""Raises `BadReply` for a text that is no valid answer."""
Probe = Callable[[], Awaitable[Call]]
"""Makes a request afresh, only to learn which snapshot serves it."""
Send = Callable[[Account], Awaitable[object]]
Vectors = RootModel[list[list[float]]]


class CallStore(Protocol):
    """What a caller needs of the ledger."""

    def paying(self, step: str, model: str, quote: Quoter) -> AbstractAsyncContextManager[None]: ...
    async def replay(
        self, caller: "Caller", key: str, *, reusable: bool, probe: Probe | None = None
    ) -> list[Call]: ...
    async def recall(self, origin: CallOrigin, step: str) -> Call | None: ...
    async def store(self, call: Call) -> None: ...
    async def end_turn(self, origin: CallOrigin) -> None: ...


@dataclass(frozen=True)
class Caller:
    """Makes the calls of one trial, or of one case at setup."""

    client: ModelClient
    ledger: CallStore
    origin: CallOrigin
    fresh: bool = False
    """The trial is known to have no calls yet, which saves looking for them."""

    def in_role(self, role: CallRole) -> "Caller":
        return replace(self, origin=self.origin.model_copy(update={"role": role}))

    async def ask(self, step: str, request: Request, shape: type[Shape]) -> Shape:
        """Get JSON of this shape. An invalid reply is shown to the model once, to be mended."""
        request = structured.with_shape(request, shape)
        read = partial(structured.read_shape, shape=shape)
        key, earlier = await self._replay(request)
        call = earlier[0] if earlier else await self._complete(step, key, request, read)
        if call.error and call.error == _problem(read, call.reply):  # not cut off, nor refused
            request = structured.repair(request, call.reply, call.error)
            call = earlier[1] if earlier[1:] else await self._complete(step, key, request, read)
        return read(valid(call).reply)

    async def say(self, step: str, request: Request) -> str:
        """Get plain text."""
        return (await self.act(step, request)).text

    async def act(self, step: str, request: Request) -> Message:
        """Get plain text, or calls of the request's tools."""
        key, earlier = await self._replay(request)
        call = valid(earlier[0] if earlier else await self._complete(step, key, request, read_text))
        if request.tools and "message" in call.extra:
            return Message(**call.extra["message"])
        return Message(role="assistant", content=read_text(call.reply))

    async def embed(self, step: str, model: str, texts: list[str]) -> list[list[float]]:
        def read(text: str) -> list[list[float]]:
            vectors = structured.read_shape(text, Vectors).root
            if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1:
                raise BadReply(f"{model} did not give one vector for each text.")
            return vectors

        key, send = fingerprint(model, texts), partial(self.client.embed, model, texts)
        earlier = await self.ledger.replay(self, key, reusable=True)
        call = earlier[0] if earlier else await self._pay(step, key, model, send, read)
        return read(valid(call).reply)

    async def external(
        self,
        step: str,
        name: str,
        key: str,
        perform: Callable[[], Awaitable[Reply]],
        read: Read,
        quote: PriceQuote = FREE,
    ) -> Call:
        """Call a team's own code, in one of the run's slots.

        Its reply is never reused by another run: the code may have changed under the same name.
        """

        async def send(account: Account) -> None:
            async with self.client.slot(), account.paying(lambda: quote):
                await account.keep(await perform())

        earlier = await self.ledger.replay(self, key, reusable=False)
        return valid(earlier[0] if earlier else await self._pay(step, key, name, send, read))

    async def recall(self, step: str, shape: type[Shape]) -> Shape | None:
        """Give what this step answered for this case in an earlier run, whatever it was asked."""
        earlier = await self.ledger.recall(self.origin, step)
        return structured.read_shape(earlier.reply, shape) if earlier else None

    async def record(
        self, step: str, key: str, model: str, reply: Reply, read: Read = str, **links: UUID
    ) -> Call:
        """Store a reply, valid or not. `links` may give the call its `token` or its `parent`."""
        calls_tools = "tools" in reply.sent and "message" in reply.extra
        call = Call(
            **dict(self.origin),
            **dict(reply.usage),
            **links,
            step=step,
            model=model,
            served_model=reply.served_model,
            key="" if reply.outage else key,  # never replayed: it says nothing of the model
            request=reply.sent,
            reply=reply.text,
            extra=reply.extra,
            error=reply.flaw or (None if calls_tools else _problem(read, reply.text)),
            cost_usd=reply.cost_usd,
            assumed_usd=reply.assumed_usd,
            latency_ms=reply.latency_ms,
            adjustments=reply.adjustments,
        )
        await self.ledger.store(call)
        return call

    async def _replay(self, request: Request) -> tuple[str, list[Call]]:
        """Give a request's key, and the tries at it that are paid for already."""
        model = self.client.model(request.model)
        # The same name at another address may be another model.
        address = model.provider.base_url(self.client.settings)
        key = fingerprint(address, request.model, request.body(model))
        # With no key, the probe's reply is never replayed as an answer.
        probe = partial(self.in_role(CallRole.PROBE)._complete, "probe", "", request, str)
        return key, await self.ledger.replay(self, key, reusable=True, probe=probe)

    async def _complete(self, step: str, key: str, request: Request, read: Read) -> Call:
        send = partial(self.client.complete, request)
        return await self._pay(step, key, request.model, send, read)

    async def _pay(self, step: str, key: str, model: str, send: Send, read: Read) -> Call:
        made: list[Call] = []

        async def keep(reply: Reply) -> None:
            made.append(await self.record(step, key, model, reply, read))

        await send(Account(partial(self.ledger.paying, step, model), keep))
        return made[-1]


def _problem(read: Read, text: str) -> str | None:
    try:
        read(text)
    except BadReply as error:
        return str(error)
    return None


def valid(call: Call) -> Call:
    if call.error:
        error = BadReply(f"{call.step}: {call.error}")
        error.extra = call.extra
        # A user may still be shown a reply that was cut off, so it is held to the musts.
        if said := structured.without_thinking(call.reply):
            error.transcript = [Message(role="assistant", content=said)]
        raise error
    return call


def read_text(reply: str) -> str:
    if text := structured.without_thinking(reply):
        return text
    raise BadReply("The reply is empty.")


async def together(*work: Awaitable[Any]) -> list[Any]:
    """Gather the work, but let the other calls finish and reach the ledger if one fails."""
    results = await asyncio.gather(*work, return_exceptions=True)
    if errors := [result for result in results if isinstance(result, BaseException)]:
        # What stops everything outranks a bad reply, which fails a trial whatever else happened.
        raise min(errors, key=lambda e: (isinstance(e, Outage), isinstance(e, BadReply)))
    return results
