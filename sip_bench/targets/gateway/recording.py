"""The model calls that an agent makes while it takes one turn."""

import asyncio
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from uuid import uuid4

from aiohttp import ClientResponse, web

from sip_bench.core.durations import ms_since
from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.records import Call, Json, Message
from sip_bench.core.records.traces import REPLAYABLE
from sip_bench.core.secrecy import Secrecy, without_keys
from sip_bench.core.text import fingerprint
from sip_bench.llm.bodies import json_object
from sip_bench.llm.caller import Caller
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.providers import Model
from sip_bench.llm.quotes import UNKNOWN, quote
from sip_bench.processes.child import Invocation
from sip_bench.targets.events import EVENT_STREAM
from sip_bench.targets.gateway import keys, watch
from sip_bench.targets.gateway.formats import format_at
from sip_bench.targets.gateway.inner_calls import PaidCall, asking_for_usage, is_paid
from sip_bench.targets.gateway.relay import Received, pass_back, pass_on
from sip_bench.targets.gateway.rewriting import Rewriter, provider_of
from sip_bench.targets.gateway.server import Gateway, refusal
from sip_bench.targets.gateway.upstreams import Upstream

_GRACE_SECONDS = 5
"""How long a call may go on once the agent has answered."""


class Recording:
    def __init__(
        self, gateway: Gateway, caller: Caller, turn: str, rewriter: Rewriter, secrecy: Secrecy
    ) -> None:
        self.token = uuid4()
        """The ledger's token for the call of the agent, which is the parent of these."""
        self.calls: list[PaidCall] = []
        self.watched = watch.Watched()
        self.stop_reason: str | None = None
        self.waited_ms = 0.0
        """How long its calls waited for room under the cap."""
        self.replayed_ms = 0.0
        """How long the calls that were replayed took when they were made."""
        self._gateway, self._caller, self._turn = gateway, caller, turn
        self._rewriter, self._secrecy = rewriter, secrecy
        self._secret = ""
        self._tasks: list[asyncio.Task[None]] = []
        self._seen: set[object] = set()
        self._unused: dict[str, list[Call]] = {}
        """By key, the calls that an interrupted try at this turn paid for."""

    @contextmanager
    def attached(self, secret: str) -> Iterator[dict[str, str]]:
        """Take the calls of the process that has this secret, and give its environment."""
        self._secret, self._gateway.listeners[secret] = secret, self._serve
        try:
            yield self._gateway.environment(secret)
        finally:
            del self._gateway.listeners[secret]
            self.watched = watch.take(self._gateway.logs / secret)

    @contextmanager
    def base_url(self) -> Iterator[str]:
        with self.attached(secrets.token_urlsafe()):
            yield self._gateway.base_url(self._secret)

    def without_address(self, exchange: Invocation) -> Invocation:
        """An agent may quote its address, in an error above all."""
        parts = without_keys([exchange.text, exchange.fault, exchange.log], [self._secret])
        return replace(exchange, text=parts[0], fault=parts[1], log=parts[2])

    async def close(self) -> None:
        """Wait until the calls that were made are in the ledger."""
        if self._tasks:
            _, late = await asyncio.wait(self._tasks, timeout=_GRACE_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.wait(self._tasks)
        for task in self._tasks:
            if not task.cancelled():
                task.result()

    async def _serve(
        self, request: web.BaseRequest, upstream: Upstream, rest: str
    ) -> web.StreamResponse:
        """The call is stored after its reply has gone, so that the agent does not wait for that."""
        answered: asyncio.Future[web.StreamResponse] = asyncio.Future()

        async def take() -> None:
            try:
                await self._forward(request, upstream, rest, answered)
                return
            except (InputError, Stopped) as error:
                self.stop_reason = self.stop_reason or str(error)
                self._caller.client.halt(self.stop_reason)
                response = refusal(402 if isinstance(error, Stopped) else 400, str(error))
            except ProviderError as error:
                response = refusal(502, error.message, retry=True)
            except web.HTTPRequestEntityTooLarge:
                response = refusal(413, "The request is too large to record.")
            except ConnectionError:
                return  # The agent left before it had sent its request.
            if not answered.done():
                answered.set_result(response)

        self._tasks.append(task := asyncio.create_task(take()))
        await asyncio.wait([task, answered], return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
        return answered.result() if answered.done() else refusal(500, "The call was given up.")

    async def _forward(
        self,
        request: web.BaseRequest,
        upstream: Upstream,
        rest: str,
        answered: asyncio.Future[web.StreamResponse],
    ) -> None:
        its_keys, raw = keys.keys_in(request.headers, request.query), await request.read()
        if reason := self.stop_reason or upstream.refusal(its_keys):
            raise InputError(reason)
        path, url, body = rest.partition("?")[0], upstream.url + rest, json_object(raw)
        wire = format_at(path) if request.method == "POST" else None
        if wire and not body:
            raise InputError(f"The agent sent {wire.title} a body that is not a JSON object.")
        if not is_paid(request.method, path, body, wire):
            reply = await pass_on(self._gateway.session, request, url, raw)
            answered.set_result(await pass_back(reply, request, Received()))
            return
        if replaced := self._rewriter.rewrite(body, wire, upstream) if wire else {}:
            raw = json.dumps(body).encode()
        provider = provider_of(upstream, self._caller.client.settings)
        call = PaidCall(
            number=len(self.calls) + 1,
            model=Model(provider, self._secrecy.answer(str(body.get("model", "unknown")))),
            url=url,
            wire=wire,
            body=body,
            replaced=replaced,
            keys=its_keys,
        )
        self.calls.append(call)
        step, key = f"{self._turn}, call {call.number}", fingerprint(self._turn, url, body or raw)
        if earlier := await self._paid_before(key):
            answered.set_result(self._replay(call, earlier))
            copy = {"token": uuid4(), "parent": self.token, "step": step, "key": "", "reused": True}
            copy["extra"] = self._trace(call)
            await self._caller.ledger.store(earlier.model_copy(update=copy))
            return
        arrived = time.perf_counter()
        price = partial(quote, call.model, call.body) if call.wire else lambda: UNKNOWN
        async with self._caller.ledger.paying(step, call.model.id, price):
            self.waited_ms += ms_since(arrived)
            reply = await self._send_paid(call, request, raw)
            with suppress(asyncio.CancelledError):  # What has come is paid for, and so is stored.
                answered.set_result(await pass_back(reply, request, call.received))
            await asyncio.sleep(0)  # The reply is sent off first.
            await asyncio.shield(self._store(step, key, call))

    async def _paid_before(self, key: str) -> Call | None:
        """A request that the turn makes twice gets each of its earlier replies once."""
        if key not in self._unused:
            found = await self._caller.ledger.replay(self._caller, key, reusable=False)
            self._unused.setdefault(key, found)
        return self._unused[key].pop(0) if self._unused[key] else None

    def _replay(self, call: PaidCall, earlier: Call) -> web.Response:
        is_stream, text = earlier.extra[REPLAYABLE]
        call.received = Received(
            is_stream=is_stream,
            without_usage=asking_for_usage(call) is not None,
            first_token_ms=earlier.extra["first_token_ms"],
        )
        shown = call.received.take(text.encode(), last=True)
        call.read(self._secrecy)
        self.replayed_ms += earlier.latency_ms
        return web.Response(
            body=shown, content_type=EVENT_STREAM if is_stream else "application/json"
        )

    async def _send_paid(
        self, call: PaidCall, request: web.BaseRequest, raw: bytes
    ) -> ClientResponse:
        call.received = Received()
        try:
            if asking := asking_for_usage(call):
                reply = await pass_on(self._gateway.session, request, call.url, asking)
                if reply.status not in (400, 422):
                    call.received.without_usage = True
                    return reply
                reply.close()  # The fault may be ours, so the agent's own request decides.
            return await pass_on(self._gateway.session, request, call.url, raw)
        except ProviderError as error:
            call.error = error
            raise
        except asyncio.CancelledError:
            message = "The agent ended before its provider had answered."
            raise ProviderError(status=None, message=message, possibly_billed=True) from None

    async def _store(self, step: str, key: str, call: PaidCall) -> None:
        entry = replace(call.read(self._secrecy), extra=self._trace(call))
        if call.replayable:
            entry.extra[REPLAYABLE] = call.received.is_stream, call.replayable
        key = key if call.replayable else ""
        await self._caller.record(step, key, call.model.id, entry, parent=self.token)

    def _trace(self, call: PaidCall) -> Json:
        news = [message for message in call.sent if not self._seen.issuperset(_parts(message))]
        self._seen.update(part for each in (*call.sent, *call.said) for part in _parts(each))
        return {
            "number": call.number,
            "messages": [message.model_dump() for message in news],
            "reply": call.said[0].model_dump() if call.said else None,
            "first_token_ms": call.received.first_token_ms,
            "replaced": self._secrecy.answer(call.replaced),
        }


def _parts(message: Message) -> list[object]:
    """A format may send one message back as several, so each is known by its parts."""
    calls = [(call.id, call.function.name) for call in message.tool_calls or []]
    said = [(message.role, message.text, message.tool_call_id)] if message.text else []
    return [*said, *calls]
