"""A provider's limit on calls in flight, which is found by meeting it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio import CapacityLimiter

from sip_bench.llm.provider_errors import ProviderError

_CUT = 0.8


class Throttle:
    """Finds a provider's limit: additive increase, and one cut for each burst of 429s."""

    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._limit = float(ceiling)
        self._slots = CapacityLimiter(ceiling)
        self._cuts = 0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._slots:
            cuts_at_start = self._cuts
            try:
                yield
            except ProviderError as error:
                if error.rate_limited and cuts_at_start == self._cuts:
                    self._set(min(self._limit, self._slots.borrowed_tokens) * _CUT)
                    self._cuts += 1
                raise
            self._set(self._limit + 1 / self._limit)

    def _set(self, limit: float) -> None:
        self._limit = max(1, min(self._ceiling, limit))
        self._slots.total_tokens = int(self._limit)
