"""The model calls that an agent makes while it takes one turn."""

import asyncio
import json
import re
import secrets
import time
from dataclasses import replace
from functools import partial
from uuid import uuid4

from aiohttp import ClientResponse, web

from sip_bench.core.errors import InputError, Outage, Stopped
from sip_bench.core.records import Json, Message
from sip_bench.core.secrecy import Secrecy, without_keys
from sip_bench.llm.caller import Caller
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.providers import Model
from sip_bench.llm.quotes import UNKNOWN, quote
from sip_bench.processes.child import Invocation
from sip_bench.targets.gateway import keys
from sip_bench.targets.gateway.formats import ChatCompletions, format_at
from sip_bench.targets.gateway.inner_calls import (
    BROKE_OFF,
    PaidCall,
    asking_for_usage,
    is_paid,
    json_object,
)
from sip_bench.targets.gateway.relay import Received, pass_back
from sip_bench.targets.gateway.rewriting import Rewriter, provider_of
from sip_bench.targets.gateway.server import Gateway, refusal
from sip_bench.targets.gateway.upstreams import SET_UPSTREAM, Upstream

_GRACE_SECONDS = 5
"""How long a call may go on once the agent has answered."""
_NOTICEABLE_WAIT_MS = 1000


class Recording:
    def __init__(
        self, gateway: Gateway, caller: Caller, turn: str, rewriter: Rewriter, secrecy: Secrecy
    ) -> None:
        self.token = uuid4()
        """The ledger's token for the call of the agent, which is the parent of these."""
        self.calls: list[PaidCall] = []
        self.stop_reason: str | None = None
        self.waited_ms = 0.0
        """How long its calls waited for room under the cap."""
        self._gateway, self._caller, self._turn = gateway, caller, turn
        self._rewriter, self._secrecy = rewriter, secrecy
        self._secrets: list[str] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._seen: set[object] = set()

    def attach(self, secret: str) -> dict[str, str]:
        """Take the calls of the process that has this secret, and give its environment."""
        self._secrets.append(secret)
        self._gateway.listeners[secret] = self._serve
        return self._gateway.environment(secret)

    def base_url(self) -> str:
        self.attach(secret := secrets.token_urlsafe())
        return self._gateway.base_url(secret)

    def without_address(self, exchange: Invocation) -> Invocation:
        """An agent may quote its address, in an error above all."""
        parts = without_keys([exchange.text, exchange.fault, exchange.log], self._secrets)
        return replace(exchange, text=parts[0], fault=parts[1], log=parts[2])

    async def close(self) -> None:
        """Take no more calls, and wait until those that were made are in the ledger."""
        listeners = self._gateway.listeners
        for secret in self._secrets:
            if listeners.get(secret) == self._serve:  # Its process may have another trial by now.
                del listeners[secret]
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
        task = asyncio.create_task(self._take(request, upstream, rest, answered))
        self._tasks.append(task)
        await asyncio.wait([task, answered], return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
        return answered.result() if answered.done() else refusal(500, "The call was given up.")

    async def _take(
        self,
        request: web.BaseRequest,
        upstream: Upstream,
        rest: str,
        answered: asyncio.Future[web.StreamResponse],
    ) -> None:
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
            reply = await self._send(request, url, raw)
            answered.set_result(await pass_back(reply, request, Received(), 0, without_usage=False))
            return
        replaced = self._rewriter.rewrite(body, wire, upstream) if wire else {}
        provider = provider_of(upstream, self._caller.client.settings)
        call = PaidCall(
            number=len(self.calls) + 1,
            model=Model(provider, self._secrecy.answer(str(body.get("model", "unknown")))),
            wire=wire,
            body=body,
            replaced=replaced,
            keys=its_keys,
        )
        self.calls.append(call)
        await self._pay(
            call, request, url, json.dumps(body).encode() if replaced else raw, answered
        )

    async def _pay(
        self,
        call: PaidCall,
        request: web.BaseRequest,
        url: str,
        raw: bytes,
        answered: asyncio.Future[web.StreamResponse],
    ) -> None:
        step, arrived = f"{self._turn}, call {call.number}", time.perf_counter()
        price = partial(quote, call.model, call.body) if call.wire else lambda: UNKNOWN
        async with self._caller.ledger.paying(step, call.model.id, price):
            started = time.perf_counter()
            self.waited_ms += (started - arrived) * 1000
            try:
                reply, asked = await self._send_paid(call, request, url, raw)
            except ProviderError as error:
                call.error = error
                raise
            except asyncio.CancelledError:
                message = "The agent ended before its provider had answered."
                raise ProviderError(status=None, message=message, possibly_billed=True) from None
            try:
                answered.set_result(
                    await pass_back(reply, request, call.received, started, without_usage=asked)
                )
            except asyncio.CancelledError:
                call.received.abandoned = True
            await asyncio.sleep(0)  # The reply is sent off first.
            await asyncio.shield(self._store(step, call))

    async def _send_paid(
        self, call: PaidCall, request: web.BaseRequest, url: str, raw: bytes
    ) -> tuple[ClientResponse, bool]:
        """Give the reply, and whether we asked for token counts that the agent did not."""
        if isinstance(call.wire, ChatCompletions) and (asking := asking_for_usage(call.body)):
            reply = await self._send(request, url, asking)
            if reply.status not in (400, 422):
                return reply, True
            reply.close()  # The fault may be ours, so the agent's own request decides.
        return await self._send(request, url, raw), False

    async def _send(self, request: web.BaseRequest, url: str, raw: bytes) -> ClientResponse:
        reply = await self._gateway.relay.send(request, url, raw)
        if 300 <= reply.status < 400 and "location" in reply.headers:
            reply.close()
            raise InputError(
                f"{reply.url.host} redirected the agent's call (HTTP {reply.status}). That is not "
                f"followed, since it could take the key to another host. {SET_UPSTREAM}"
            )
        return reply

    async def _store(self, step: str, call: PaidCall) -> None:
        reply = call.read(self._secrecy)
        news = [message for message in call.sent if not self._seen.issuperset(_parts(message))]
        self._seen.update(part for each in (*call.sent, *call.said) for part in _parts(each))
        trace: Json = {
            "number": call.number,
            "messages": [message.model_dump() for message in news],
            "reply": call.said[0].model_dump() if call.said else None,
            "first_token_ms": call.received.first_token_ms,
            "replaced": self._secrecy.answer(call.replaced),
        }
        entry = replace(reply, extra=trace)
        await self._caller.record(step, "", call.model.id, entry, parent=self.token)

    def tool_calls(self) -> list[Json]:
        """The calls that the model asked for, each with the result that the agent gave back."""
        found = []
        for place, call in enumerate(self.calls):
            later = [call.said[1:], *(each.sent[::-1] for each in self.calls[place + 1 :])]
            for asked in (call.said[0].tool_calls or []) if call.said else []:
                results = (m.text for sent in later for m in sent if m.tool_call_id == asked.id)
                result = next(results, None)
                found.append(asked.model_dump() | ({} if result is None else {"result": result}))
        return found

    def excuse(self, flaw: str | None) -> Stopped | Outage | None:
        """Why what the agent gave is no measure of it, if it is not.

        An apology for an outage would otherwise hand the other side a win.
        """
        last = self.calls[-1] if self.calls else None
        if flaw and self.waited_ms > _NOTICEABLE_WAIT_MS and re.search(r"(?i)timed? ?out", flaw):
            return Outage("The agent timed out while its calls waited for room under the cap.")
        if last is None or not (last.error or last.received.broke_off):
            return None
        if last.error is None or last.error.transient:
            said = last.error.message if last.error else BROKE_OFF
            return Outage(f"The agent's last call failed at its provider: {said}")
        error, said = last.error, f"(HTTP {last.error.status}: {last.error.message})"
        if name := next((name for name in last.replaced if _is_about(error, name)), None):
            return Stopped(
                f"The agent's provider refused the {name} that was put into its call {said}. "
                "Start a new run with another value, or without it."
            )
        if isinstance(error.to_fault(last.model), Stopped):
            return Stopped(
                f"The agent's provider refused its call {said}. Check the agent's key and model."
            )
        return None


def _is_about(error: ProviderError, setting: str) -> bool:
    """An error that names the model or the prompt is most often about something else."""
    return setting not in ("model", "prompt") and setting.rpartition("_")[2] in error.message


def _parts(message: Message) -> list[object]:
    """A format may send one message back as several, so each is known by its parts."""
    calls = [(call.id, call.function.name) for call in message.tool_calls or []]
    said = [(message.role, message.text, message.tool_call_id)] if message.text else []
    return [*said, *calls]
