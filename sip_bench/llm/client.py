"""The model client: slots, retries and refused parameters, for every provider."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    nullcontext,
    suppress,
)
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from anyio import CapacityLimiter

from sip_bench.core.durations import ms_since
from sip_bench.core.errors import Outage, Stopped
from sip_bench.core.records import Adjustment, Json, Message
from sip_bench.core.secrecy import own_keys, without_keys
from sip_bench.core.settings import Settings
from sip_bench.core.text import fingerprint, trim
from sip_bench.llm import ollama, responses_api, tool_names
from sip_bench.llm.health import Health
from sip_bench.llm.provider_errors import Endless, ProviderError
from sip_bench.llm.providers import Model, Provider
from sip_bench.llm.quotes import PriceQuote, quote
from sip_bench.llm.replies import (
    Reply,
    cut_off_unseen,
    read_completion,
    read_embeddings,
    settled,
    unanswered,
)
from sip_bench.llm.requests import Request, adjust, refused_parameter, remedy
from sip_bench.llm.retries import LONGEST_PAUSE_SECONDS, with_retries
from sip_bench.llm.throttle import Throttle

if TYPE_CHECKING:
    from sip_bench.llm.endpoint import ModelEndpoint

DEFAULT_CONCURRENCY = 100
RETRIES = 3
RATE_LIMIT_RETRIES = 10
_HEAD_START_SECONDS = 0.5

Attempt = Callable[["ModelEndpoint", Json], Awaitable[Reply]]
"""Sends a body once, and raises a `ProviderError` if it gets no answer."""
Quoter = Callable[[], PriceQuote]
"""Prices a request. It is called only when a cap needs to know."""


class Account(NamedTuple):
    """Each try at a call is paid for by itself, since one that fails may be billed too."""

    paying: Callable[[Quoter], AbstractAsyncContextManager[None]]
    keep: Callable[[Reply], Awaitable[object]]
    """Stores a reply. Until it has, the call is in flight, and so holds its slot."""


NO_ACCOUNT = Account(lambda _: nullcontext(), lambda _: asyncio.sleep(0))


class _Link(NamedTuple):
    endpoint: "ModelEndpoint"
    throttle: Throttle
    health: Health


class ModelClient(AbstractAsyncContextManager["ModelClient"]):
    """Serves one run, setup or side-by-side. Its calls raise `BadReply`, `Outage` or `Stopped`."""

    def __init__(self, settings: Settings, concurrency: int = DEFAULT_CONCURRENCY) -> None:
        self.settings = settings
        self.slots = CapacityLimiter(concurrency)
        self.halt_reason: str | None = None
        self._concurrency = concurrency
        self._keys = own_keys(settings)
        self.model = cache(partial(Model.named, settings=settings))
        self._links: dict[Provider, _Link] = {}
        self._adjustments: dict[Model, set[Adjustment]] = defaultdict(set)
        self._first_calls: dict[Model, asyncio.Event] = {}
        self._halted = asyncio.Event()

    async def __aexit__(self, *_: object) -> None:
        for link in self._links.values():
            await link.endpoint.close()

    def halt(self, reason: str) -> None:
        """Start no more calls. Those in flight are paid for, so they may finish."""
        self.halt_reason = self.halt_reason or reason
        self._halted.set()
        self.slots.total_tokens = self._concurrency  # Those who wait for a slot must hear of it.

    def raise_if_halted(self) -> None:
        if self.halt_reason:
            raise Stopped(self.halt_reason)

    async def pause(self, seconds: float) -> None:
        """Sleep, but not past a halt."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._halted.wait()
        self.raise_if_halted()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self.slots:
            self.raise_if_halted()
            yield

    async def complete(self, request: Request, account: Account = NO_ACCOUNT) -> Reply:
        model = self.model(request.model)
        return await self.call(model, request.body(model), partial(chat, model), account, request)

    async def embed(self, name: str, texts: list[str], account: Account = NO_ACCOUNT) -> Reply:
        model = self.model(name)
        body = {"model": model.id, "input": texts, "encoding_format": "float"}
        return await self.call(model, body, partial(_embeddings, model), account)

    def endpoint(self, provider: Provider) -> "ModelEndpoint":
        return self._link(provider).endpoint

    async def call(
        self,
        model: Model,
        body: Json,
        attempt: Attempt,
        account: Account = NO_ACCOUNT,
        request: Request | None = None,
    ) -> Reply:
        body = without_keys(body, self._keys)  # A case may hold the key of another provider.
        health, this_call = self._link(model.provider).health, object()

        def worth_trying(error: ProviderError, retries: int) -> bool:
            if not error.transient:
                return False
            health.failed(this_call, fingerprint(body), everyones_trouble=error.rate_limited)
            allowed = RATE_LIMIT_RETRIES if error.rate_limited else RETRIES
            return retries < allowed or health.may_come_back

        async with self._head_start(model):
            try:
                once = partial(self._try, model, body, attempt, account)
                return await with_retries(once, worth_trying, self.pause)
            except ProviderError as error:
                raise self._give_up(model, error, request) from None

    async def _try(
        self, model: Model, body: Json, attempt: Attempt, account: Account, *its_own: Adjustment
    ) -> Reply:
        link = self._link(model.provider)
        async with AsyncExitStack() as in_flight:
            try:
                async with link.throttle.slot():
                    await in_flight.enter_async_context(self.slot())
                    sent, adjustments = adjust(body, self._adjustments[model].union(its_own))
                    paying = account.paying(partial(quote, model, sent))
                    await in_flight.enter_async_context(paying)
                    reply = await attempt(link.endpoint, sent)
            except ProviderError as error:
                if error.billed or isinstance(error, Endless):
                    await account.keep(unanswered(model, error, sent))
                if (adjustment := remedy(error, body, adjustments)) is None:
                    raise
                if error.too_long:  # which says nothing of the model's other requests
                    its_own += (adjustment,)
                else:
                    self._adjustments[model].add(adjustment)
            else:
                link.health.answered()
                if Adjustment.NO_DOTS_IN_TOOLS in adjustments:
                    reply = tool_names.with_own_names(reply, body)
                reply = await self._unless_cut(model, settled(model, reply, sent, adjustments))
                await account.keep(reply)
                return reply
        return await self._try(model, body, attempt, account, *its_own)

    async def _unless_cut(self, model: Model, reply: Reply) -> Reply:
        link, sent = self._link(model.provider), reply.sent
        if reply.flaw or "messages" not in sent or not ollama.serves(model, link.endpoint.url):
            return reply
        chat, tools = [Message(**each) for each in sent["messages"]], sent.get("tools", [])
        flaw = await ollama.cut_flaw(model, link.endpoint.url, chat, tools, reply.usage)
        return replace(reply, flaw=flaw)

    def _link(self, provider: Provider) -> _Link:
        if provider not in self._links:
            from sip_bench.llm.endpoint import ModelEndpoint  # the SDK takes a second to import

            self._links[provider] = _Link(
                ModelEndpoint(provider, self.settings),
                Throttle(provider.max_in_flight or self._concurrency),
                Health(self._concurrency),
            )
        return self._links[provider]

    def _give_up(self, model: Model, error: ProviderError, request: Request | None) -> Exception:
        fault, down = error.to_fault(model), self._link(model.provider).health.down
        # A server error may be the request's doing; no connection or a spent quota is not.
        lasting = error.rate_limited and (error.retry_after or 0) > LONGEST_PAUSE_SECONDS
        if lasting or (down and (error.rate_limited or error.status is None)):
            fault = Stopped(str(fault))
        if isinstance(fault, Outage) and request and (name := refused_parameter(error, request)):
            fault = Stopped(
                f"{model} refused the parameter {name} ({trim(error.message, 500)}). "
                "Start a new run with another value, or without it."
            )
        if isinstance(fault, Stopped):
            self.halt(str(fault))
        return fault

    @asynccontextmanager
    async def _head_start(self, model: Model) -> AsyncIterator[None]:
        """A model's first call goes ahead, so that a bad key or parameter is refused only once."""
        if first_call := self._first_calls.get(model):
            await first_call.wait()
            yield
            return
        first_call = self._first_calls[model] = asyncio.Event()
        timer = asyncio.get_running_loop().call_later(_HEAD_START_SECONDS, first_call.set)
        try:
            yield
        finally:
            timer.cancel()
            first_call.set()


async def chat(model: Model, endpoint: "ModelEndpoint", body: Json) -> Reply:
    started = time.perf_counter()
    try:
        if "messages" in body:
            answer = await endpoint.post("/chat/completions", body)
        else:
            answer = responses_api.as_completion(await endpoint.post_responses(body))
    except ProviderError as error:
        if not error.limit_reached:
            raise
        return cut_off_unseen(model, ms_since(started))
    return read_completion(model, answer, ms_since(started))


async def _embeddings(model: Model, endpoint: "ModelEndpoint", body: Json) -> Reply:
    started = time.perf_counter()
    answer = await endpoint.post("/embeddings", body)
    return read_embeddings(model, answer, ms_since(started))
