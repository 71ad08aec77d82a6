"""Finds a provider's limit on calls in flight without being told it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sip_bench.llm.refusals import Refusal

_CUT = 0.8


class Throttle:
    """Additive increase, multiplicative decrease, with one cut for each burst of 429s."""

    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._limit = float(ceiling)
        self._in_flight = 0
        self._cuts = 0
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._freed:
            await self._freed.wait_for(lambda: self._in_flight < int(self._limit))
            self._in_flight += 1
        cuts_at_start = self._cuts
        try:
            yield
        except Refusal as refusal:
            if refusal.rate_limited and cuts_at_start == self._cuts:
                self._limit = max(1.0, min(self._limit, self._in_flight) * _CUT)
                self._cuts += 1
            raise
        else:
            self._limit = min(self._ceiling, self._limit + 1 / self._limit)
        finally:
            self._in_flight -= 1
            async with self._freed:
                self._freed.notify(max(0, int(self._limit) - self._in_flight))
