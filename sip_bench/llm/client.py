"""The model client: slots, retries and refused parameters, for every provider."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from sip_bench.errors import Stopped
from sip_bench.llm.providers import Model, Provider
from sip_bench.llm.refusals import Refusal
from sip_bench.llm.replies import Reply, read_completion, read_embeddings
from sip_bench.llm.requests import Adjustment, Request, adjust, remedy
from sip_bench.llm.throttle import Throttle
from sip_bench.records import Json
from sip_bench.settings import Settings

if TYPE_CHECKING:
    from sip_bench.llm.endpoint import Endpoint

DEFAULT_CONCURRENCY = 32
RETRIES = 3
RATE_LIMIT_RETRIES = 10
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 120
_HEAD_START_SECONDS = 1

Reader = Callable[[Model, Json, float], Reply]


class ModelClient:
    """Serves one run or one setup. Its calls raise `BadReply`, `Outage` or `Stopped`."""

    def __init__(self, settings: Settings, concurrency: int = DEFAULT_CONCURRENCY) -> None:
        self._settings = settings
        self._concurrency = concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self._endpoints: dict[Provider, Endpoint] = {}
        self._throttles: dict[Provider, Throttle] = {}
        self._adjustments: dict[Model, set[Adjustment]] = defaultdict(set)
        self._first_calls: dict[Model, asyncio.Event] = {}
        self._halted = asyncio.Event()
        self.halt_reason: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.close()

    def halt(self, reason: str) -> None:
        """Start no more calls. Those in flight are paid for, so they may finish."""
        self.halt_reason = self.halt_reason or reason
        self._halted.set()

    def raise_if_halted(self) -> None:
        if self.halt_reason:
            raise Stopped(self.halt_reason)

    async def complete(self, request: Request) -> Reply:
        model = Model.named(request.model)
        return await self._call(model, "/chat/completions", request.body(), read_completion)

    async def embed(self, name: str, texts: list[str]) -> Reply:
        model = Model.named(name)
        body = {"model": model.id, "input": texts, "encoding_format": "float"}
        return await self._call(model, "/embeddings", body, read_embeddings)

    def endpoint(self, provider: Provider) -> "Endpoint":
        if provider not in self._endpoints:
            from sip_bench.llm.endpoint import Endpoint  # the SDK takes a second to import

            self._endpoints[provider] = Endpoint(provider, self._settings)
            self._throttles[provider] = Throttle(provider.max_in_flight or self._concurrency)
        return self._endpoints[provider]

    async def _call(self, model: Model, path: str, body: Json, read: Reader) -> Reply:
        endpoint = self.endpoint(model.provider)
        retries = {True: 0, False: 0}  # rate limits are counted apart from other faults
        async with self._head_start(model):
            while True:
                try:
                    async with self._throttles[model.provider].slot(), self._slots:
                        self.raise_if_halted()
                        sent, notes = adjust(body, self._adjustments[model])
                        started = time.perf_counter()
                        answer = await endpoint.post(path, sent)
                        reply = read(model, answer, (time.perf_counter() - started) * 1000)
                    return replace(reply, adjustments=[f"{model} {note}." for note in notes])
                except Refusal as refusal:
                    if "messages" in sent and (adjustment := remedy(refusal, sent)):
                        self._adjustments[model].add(adjustment)
                        continue
                    await self._wait_or_give_up(model, refusal, retries[refusal.rate_limited])
                    retries[refusal.rate_limited] += 1

    async def _wait_or_give_up(self, model: Model, refusal: Refusal, retries: int) -> None:
        allowed = RATE_LIMIT_RETRIES if refusal.rate_limited else RETRIES
        backoff = min(FIRST_PAUSE_SECONDS * 2**retries, 30) * random.uniform(1, 1.5)
        pause = backoff if refusal.retry_after is None else refusal.retry_after
        if refusal.passing and retries < allowed and pause <= LONGEST_PAUSE_SECONDS:
            await _wait_for(self._halted, pause)
            return
        error = refusal.consequence(model)
        if isinstance(error, Stopped):
            self.halt(str(error))
        raise error from None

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


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
