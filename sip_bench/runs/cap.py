"""The one limit on what a job spends, held across its runs and its workers.

A cap that was given is strict. Each call sets aside the most that it could cost, in the database,
before it is sent. Only one call at a time may go without that, so only one can pass the cap.

A default cap is there to stop a runaway. Each call sets aside the highest price seen, in memory,
and the database hears of it a moment later, so that nothing is slowed.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Self, TypeVar

from sip_bench.core.errors import Stopped
from sip_bench.core.money import ROUNDING, dollars
from sip_bench.core.options import option
from sip_bench.core.records import Call
from sip_bench.llm.client import ModelClient, Quoter
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.quotes import UNKNOWN, PriceQuote
from sip_bench.store import balances, calls, jobs
from sip_bench.store.balances import Balance, Hold, Kind
from sip_bench.store.leases import Lease

Result = TypeVar("Result")
_WAIT_SECONDS = 0.02
_SYNC_SECONDS = 0.25
_INNER_CALLS = 4
"""A guess at how often a recorded agent calls its model in one trial."""
_GIVE_MORE = "To go on, give a higher cap."
_CALLS_REACHED = f"The limit on calls has been reached. {_GIVE_MORE}"


class Cap:
    """One worker's view of its job's cap. It halts a client whose next call cannot fit."""

    def __init__(self, lease: Lease) -> None:
        self._lease, self.job_id = lease, lease.job_id
        self._balance = balances.read(lease.db, lease.job_id, lease.token)
        self._holds: list[Hold] = []
        self._changed = self._waiting = False
        self._paid_kinds: set[Kind] = set()
        self._costliest: dict[Kind, Call] = {}
        self._longest: dict[Kind, float] = {}
        """The highest price of a request alone, without its reply."""
        self._turn = asyncio.Lock()
        # With one thread, what the database is told arrives in order.
        self._thread = ThreadPoolExecutor(1)
        self._trial_prices = calls.max_prices(lease.db, lease.run_id) if lease.run_id else {}
        self._door = asyncio.Lock()
        self._started = self._ended = 0
        self.knows_trials = bool(self._trial_prices)
        """A trial has gone all the way, so that every kind of call has shown its price."""

    async def __aenter__(self) -> Self:
        self._syncing = asyncio.create_task(self._keep_in_sync())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._syncing.cancel()
        with self._thread, suppress(Stopped):
            if self._changed:
                await self._sync()

    @property
    def strict(self) -> bool:
        job = self._balance.job
        return job.max_cost is not None or job.max_calls is not None

    @asynccontextmanager
    async def paying(
        self, client: ModelClient, step: str, model: str, quoter: Quoter
    ) -> AsyncIterator[None]:
        """Surround one try at a call, and its storing."""
        kind, lease = (step, model), self._lease
        seen = self._balance.max_prices.get(kind)
        quote = UNKNOWN if seen and not self.strict else quoter()
        if quote.most == 0 and not seen and self._balance.job.max_calls is None:
            yield
            return
        if quote.most != 0:
            self._paid_kinds.add(kind)
        async with self._turn:
            while (hold := await self._try_to_hold(client, kind, quote)) is None:
                await client.pause(_WAIT_SECONDS)
        try:
            client.raise_if_halted()
            yield
            self._longest[kind] = max(self._longest.get(kind, 0), quote.least)
        except ProviderError as error:
            if error.possibly_billed:
                await self._aside(partial(balances.hold, lease.db, lease.job_id, None, [hold]))
            raise
        finally:
            self._holds.remove(hold)
            self._changed = True
            if self.strict:
                with suppress(Stopped):  # It stays due, and the next call meets the same fault.
                    await self._aside(self._publish)

    def learn(self, client: ModelClient, call: Call) -> None:
        """Count a call that has just been stored."""
        kind, cost = (call.step, call.model), call.cost_usd or call.assumed_usd or 0
        if cost >= self._trial_prices.get(kind, 0):
            self._trial_prices[kind], self._costliest[kind] = cost, call
        balance = self._balance
        balance.max_prices[kind] = max(balance.max_prices.get(kind, 0), cost)
        balance.spent_usd += cost
        tokens = (call.prompt_tokens or 0) + (call.completion_tokens or 0)
        is_unpriced = call.cost_usd is None and call.assumed_usd is None and not call.error
        if call.model in balance.job.unpriced_models:
            balance.unpriced_tokens += tokens
        elif is_unpriced and call.parent:
            expected = tokens * _INNER_CALLS * balance.job.expected_calls
            self._thread.submit(
                jobs.add_unpriced, self._lease.db, self.job_id, call.model, expected
            )
        if is_unpriced and kind in self._paid_kinds and balance.job.max_cost is not None:
            client.halt(
                f"{call.model} reported no cost and has no known price, so the cap cannot be kept. "
                f"Have it report or declare one, or start afresh without {option('max_cost')}."
            )

    @asynccontextmanager
    async def admit(self, client: ModelClient) -> AsyncIterator[None]:
        """Start a trial only if it and those under way can all finish under the cap."""
        if self._balance.job.max_cost is not None:
            async with self._door:
                while not await self._has_room_for_trial(client):
                    await client.pause(_WAIT_SECONDS)
        self._started += 1
        try:
            yield
        finally:
            self._ended += 1

    async def _has_room_for_trial(self, client: ModelClient) -> bool:
        client.raise_if_halted()
        under_way = self._started - self._ended
        if not self.knows_trials:
            return under_way <= self._ended
        balance = await self._aside(self._read)
        wanted = (under_way + 1) * sum(self._trial_prices.values())
        fits = balance.spent_usd + wanted <= _limit(balance) + ROUNDING
        if not (fits or under_way):
            client.halt(_cost_reached(balance))
        return fits

    async def _try_to_hold(self, client: ModelClient, kind: Kind, quote: PriceQuote) -> Hold | None:
        """Give None while the call must wait, and halt the client if waiting cannot help."""
        client.raise_if_halted()
        if self.strict:
            answer = await self._aside(partial(self._hold_in_database, kind, quote))
        else:
            answer = self._decide(kind, quote, self._holds)
            if not isinstance(answer, Hold) and self._lacks_estimate:
                self._balance = await self._aside(self._adopt_first_prices)
                answer = self._decide(kind, quote, self._holds)
            if isinstance(answer, Hold):
                self._holds.append(answer)
                self._changed = True
        if isinstance(answer, str):
            client.halt(answer)
        return answer if isinstance(answer, Hold) else None

    @property
    def _lacks_estimate(self) -> bool:
        return self._balance.job.expected_usd is None and self._balance.spent_usd > 0

    def _adopt_first_prices(self) -> Balance:
        """Where no price was known beforehand, the first calls give the first estimate."""
        balance, db = self._read(), self._lease.db
        if balance.job.expected_usd is None:
            by_calls = balance.spent_usd / max(balance.calls, 1) * balance.job.expected_calls
            expected = max(by_calls, jobs.projection(db, self.job_id) or 0)
            jobs.expect(db, self.job_id, expected, balance.job.expected_tokens)
        return self._read()

    def _hold_in_database(self, kind: Kind, quote: PriceQuote) -> Hold | str | None:
        lease = self._lease
        # Taken before the balance is read, so that a call which ends between them is not missed.
        held = list(self._holds)
        with lease.db.transaction():
            balances.lock(lease.db, lease.job_id)
            self._balance = self._read()
            if isinstance(answer := self._decide(kind, quote, held), Hold):
                balances.hold(lease.db, lease.job_id, lease.token, [*self._holds, answer])
            if self._waiting != (answer is None):
                self._waiting = answer is None
                balances.set_waiting(lease.db, lease.token, waiting=self._waiting)
        if isinstance(answer, Hold):
            self._holds.append(answer)
        return answer

    def _decide(self, kind: Kind, quote: PriceQuote, held: list[Hold]) -> Hold | str | None:
        """Give the call's hold, or the reason to stop, or None if it is to wait."""
        balance, job = self._balance, self._balance.job
        in_flight = len(held) + balance.others_calls
        if job.max_calls is not None and balance.calls + in_flight >= job.max_calls:
            return None if in_flight else _CALLS_REACHED
        if not self.strict and balance.unpriced_tokens >= job.default_tokens:
            return _tokens_reached(balance)
        left = _limit(balance) + ROUNDING - balance.spent_usd - balance.others_usd
        left -= sum(hold.reserved_usd for hold in held)
        likely, most = self._likely_price(kind, quote), self._max_price(kind, quote)
        if job.max_cost is None and likely <= left:
            return Hold(*kind, likely, quote.guess, may_pass_cap=False)
        if most is not None and most <= left:
            return Hold(*kind, most, quote.guess, may_pass_cap=False)
        if likely > left:
            return None if in_flight else _cost_reached(balance)
        taken = balance.others_may_pass_cap or any(hold.may_pass_cap for hold in held)
        if taken or not balance.is_my_turn:
            return None
        return Hold(*kind, likely, quote.guess, may_pass_cap=True)

    def _likely_price(self, kind: Kind, quote: PriceQuote) -> float:
        """Give the highest price seen, plus that of the further length of a longer request."""
        prices = self._balance.max_prices
        if (seen := prices.get(kind)) is None:
            other_steps = (usd for (_, model), usd in prices.items() if model == kind[1])
            return max(quote.least, min(other_steps, default=0))
        return seen + max(0, quote.least - self._longest.get(kind, quote.least))

    def _max_price(self, kind: Kind, quote: PriceQuote) -> float | None:
        most = quote.most
        if most is None and kind in self._costliest:
            most = quote.most_going_by(self._costliest[kind])
        return None if most is None else max(most, self._likely_price(kind, quote))

    async def _keep_in_sync(self) -> None:
        while True:
            await asyncio.sleep(_SYNC_SECONDS)
            if self._changed:
                with suppress(Stopped):  # Storing a call deals with a lost database.
                    await self._sync()

    async def _sync(self) -> None:
        await self._aside(self._publish)
        if not self.strict:
            self._balance = await self._aside(self._read)

    def _publish(self) -> None:
        lease, self._changed = self._lease, False
        try:
            balances.hold(lease.db, lease.job_id, lease.token, list(self._holds))
        except Stopped:
            self._changed = True
            raise

    def _read(self) -> Balance:
        return balances.read(self._lease.db, self._lease.job_id, self._lease.token)

    async def _aside(self, call: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)


def is_limit_reached(cause: str | None) -> bool:
    """Say whether work stopped because its cap on cost or on calls left no room."""
    return cause is not None and cause.endswith(_GIVE_MORE)


def _limit(balance: Balance) -> float:
    job = balance.job
    return job.default_usd if job.max_cost is None else job.max_cost


def _cost_reached(balance: Balance) -> str:
    cap = "default cap" if balance.job.max_cost is None else "cap"
    return (
        f"{dollars(balance.spent_usd)} is spent, and going on could pass the {cap} of "
        f"${_limit(balance):,.6g}. {_GIVE_MORE}"
    )


def _tokens_reached(balance: Balance) -> str:
    return (
        f"Calls of unknown price have used {balance.unpriced_tokens:,} tokens, which is past the "
        f"default cap of {balance.job.default_tokens:,}. Going on allows as many again."
    )
