"""Calls that belong to no run: their model, their price, and their cap."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

from sip_bench.core.errors import InputError
from sip_bench.core.money import ROUNDING, dollars, total_cost
from sip_bench.core.records import Call, Prompt, Run, Usage
from sip_bench.llm.client import ModelClient, Quoter
from sip_bench.llm.pricing import BYTES_PER_TOKEN, context_tokens, price
from sip_bench.llm.providers import Model, default_model, usable_model
from sip_bench.llm.requests import Request
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.ledger import Ledger
from sip_bench.runs.options import check_cap
from sip_bench.runs.workspace import Workspace

Result = TypeVar("Result")
CALLS_AT_ONCE = 8
_MOST_BYTES = 60_000


def usual_model(ws: Workspace, run: Run | None) -> str | None:
    """A run's own come first, since those have been trusted with its cases already."""
    return (run and (run.judge.model or run.variant.model)) or default_model(ws.settings)


def chosen_model(ws: Workspace, name: str | None, run: Run | None) -> str:
    if not (name := name or usual_model(ws, run)):
        raise InputError(
            "This needs a model. Set a key such as OPENAI_API_KEY, "
            "or name a local model such as ollama:qwen3."
        )
    return usable_model(ws.settings, name)


def prompt_named(ws: Workspace, name: str) -> Prompt:
    return ws.prompts.resolve([name], optional_label=True)[name]


def room_in(ws: Workspace, model: str) -> int:
    """How many bytes of cases to show it at once. The rest is for instructions and the reply."""
    tokens = context_tokens(Model.named(model, ws.settings))
    return min(_MOST_BYTES, tokens * BYTES_PER_TOKEN // 2) if tokens else _MOST_BYTES


def price_of(ws: Workspace, requests: Sequence[Request], reply_tokens: int) -> Estimate:
    def cost(request: Request) -> float | None:
        sent = sum(len(message.text.encode()) for message in request.messages) // BYTES_PER_TOKEN
        usage = Usage(prompt_tokens=sent, completion_tokens=reply_tokens)
        return price(Model.named(request.model, ws.settings), usage)

    return Estimate(calls=len(requests), cost_usd=total_cost(map(cost, requests)))


def cost_is_told(ws: Workspace, name: str) -> bool:
    """By a price list beforehand, or by its provider afterwards."""
    model, some = Model.named(name, ws.settings), Usage(prompt_tokens=1, completion_tokens=1)
    return model.provider.reports_cost or price(model, some) is not None


def cap_warnings(estimate: Estimate, cap: float | None) -> list[str]:
    """Refuses a cap that the first call might pass."""
    check_cap(cap)
    if cap is None or not estimate.calls:
        return []
    if estimate.cost_usd is None:
        return ["The price is unknown, so only calls that report their cost count towards the cap."]
    if (each := estimate.cost_usd / estimate.calls) > cap:
        raise InputError(f"One call costs about {dollars(each)}, which is over the cap. Raise it.")
    return []


class CappedLedger(Ledger):
    """As in a run, the first call goes alone, and each later one reserves what the dearest cost."""

    def __init__(self, ws: Workspace, client: ModelClient, cap: float | None) -> None:
        super().__init__(ws.db, client)
        self.costs: list[float | None] = []
        """Of the calls that were paid for here, and not replayed."""
        self._counted: list[float] = []
        """Towards the cap: with what is assumed for a reply that gave no counts."""
        self._max_cost = cap
        self._in_flight = 0
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def paying(self, step: str, model: str, quote: Quoter) -> AsyncIterator[None]:
        async with self._changed:
            await self._changed.wait_for(lambda: self._has_room() or not self._in_flight)
            if not self._has_room():
                self.client.halt(
                    f"Going on could pass the cap of {dollars(self._max_cost)}. Start it again, "
                    "with a higher cap: no finished call is paid for twice."
                )
            self.client.raise_if_halted()
            self._in_flight += 1
        try:
            yield
        finally:
            async with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    async def store(self, call: Call) -> None:
        await super().store(call)
        self.costs.append(call.cost_usd)
        self._counted.append(call.cost_usd or call.assumed_usd or 0)

    def _has_room(self) -> bool:
        if self._max_cost is None:
            return self._in_flight < CALLS_AT_ONCE
        if not (known := self._counted):
            return not self._in_flight
        return sum(known) + (self._in_flight + 1) * max(known) <= self._max_cost + ROUNDING


def paid_for(
    ws: Workspace, cap: float | None, work: Callable[[Ledger], Awaitable[Result]]
) -> tuple[Result, float | None]:
    """What the work gives, and what its calls cost."""

    async def do() -> tuple[Result, float | None]:
        async with ModelClient(ws.settings, CALLS_AT_ONCE) as client:
            ledger = CappedLedger(ws, client, cap)
            return await work(ledger), total_cost(ledger.costs)

    return asyncio.run(do())
