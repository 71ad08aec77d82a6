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
from dataclasses import dataclass, field
from functools import partial
from typing import Self, TypeVar

from sip_bench.core.errors import Stopped
from sip_bench.core.money import ROUNDING, dollars
from sip_bench.core.options import option
from sip_bench.core.records import Adjustment, Call
from sip_bench.llm.client import ModelClient, Quoter
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.quotes import UNKNOWN, PriceQuote
from sip_bench.runs.prices import Prices
from sip_bench.store import balances, calls, jobs
from sip_bench.store.balances import Balance, Hold, Kind
from sip_bench.store.leases import Lease

Result = TypeVar("Result")
_WAIT_SECONDS = 0.02
_SYNC_SECONDS = 0.25
_CROWD = 16
"""With so many calls under way, a moment's wait lets several share one transaction."""
_MOST_UNSEEN_ESTIMATE_USD = 25
"""Nobody was asked about an estimate that the first calls gave, so it counts for no more."""
_INNER_CALLS = 4
"""A guess at how often a recorded agent calls its model in one trial."""
_GIVE_MORE = "To go on, give a higher cap."
_CALLS_REACHED = f"The limit on calls has been reached. {_GIVE_MORE}"


@dataclass(eq=False)
class _Ticket:
    """One call, from when it asks for room until it is stored."""

    client: ModelClient
    kind: Kind
    quote: PriceQuote
    hold: Hold | None = None
    answered: asyncio.Future[None] = field(default_factory=asyncio.Future)


class Cap:
    """One worker's view of its job's cap. It halts a client whose next call cannot fit."""

    def __init__(self, lease: Lease) -> None:
        self._lease, self.job_id = lease, lease.job_id
        self._balance = self._read()
        self._prices = Prices(calls.max_prices(lease.db, lease.run_id) if lease.run_id else {})
        self._tickets: list[_Ticket] = []
        self._changed = asyncio.Event()
        self._has_held = self._is_waiting = False
        self._paid_kinds: set[Kind] = set()
        # With one thread, what the database is told arrives in order.
        self._thread = ThreadPoolExecutor(1)
        self._door = asyncio.Lock()
        self._started = self._ended = 0
        self.knows_trials = bool(self._prices.in_this_run)
        """A trial has gone all the way, so that every kind of call has shown its price."""

    async def __aenter__(self) -> Self:
        self._syncing = asyncio.create_task(self._keep_in_sync())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._syncing.cancel()
        with self._thread, suppress(Stopped):
            if self._has_held:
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
        ticket, self._has_held = _Ticket(client, kind, quote), True
        if not self.strict:
            answer = self._decide(self._balance, ticket, self._holds())
            ticket.hold = answer if isinstance(answer, Hold) else None
        self._tickets.append(ticket)
        self._changed.set()
        try:
            if ticket.hold is None:
                await ticket.answered
            client.raise_if_halted()
            yield
            self._prices.note_request(kind, quote)
        except ProviderError as error:
            if error.possibly_billed and ticket.hold:
                await self._aside(
                    partial(balances.hold, lease.db, self.job_id, None, [ticket.hold])
                )
            raise
        finally:
            self._tickets.remove(ticket)
            self._changed.set()

    def learn(self, client: ModelClient, call: Call) -> None:
        """Count a call that has just been stored."""
        kind, cost = (call.step, call.model), call.cost_usd or call.assumed_usd or 0
        self._prices.note_call(kind, cost, call)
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
        is_unknown = is_unpriced or Adjustment.UNPRICED_FEE in call.adjustments
        if is_unknown and kind in self._paid_kinds and balance.job.max_cost is not None:
            client.halt(_cannot_be_kept(call.model))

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
        wanted = (under_way + 1) * sum(self._prices.in_this_run.values())
        balance = self._balance
        if wanted > _left(balance):  # The figure in memory may count a call twice.
            balance = await self._aside(self._read)
        if wanted > _left(balance) and not under_way:
            client.halt(_cost_reached(balance))
        return wanted <= _left(balance)

    def _holds(self) -> list[Hold]:
        return [ticket.hold for ticket in self._tickets if ticket.hold]

    async def _keep_in_sync(self) -> None:
        while True:
            await self._changed.wait()
            if not self.strict:
                await asyncio.sleep(_SYNC_SECONDS)
            elif self._is_waiting or len(self._tickets) >= _CROWD:
                await asyncio.sleep(_WAIT_SECONDS)
            with suppress(Stopped):  # Storing a call deals with a lost database.
                await self._sync()

    async def _sync(self) -> None:
        """Tell the database what is in flight, and answer the calls that wait for room."""
        self._changed.clear()
        waiting = [t for t in self._tickets if not (t.hold or t.answered.done())]
        # Taken before the balance is read, so that a call which ends between them is not missed.
        held, old = self._holds(), self._balance
        usd, tokens = old.spent_usd, old.unpriced_tokens
        try:
            self._balance, answers = await self._aside(partial(self._settle, held, waiting))
        except Exception as error:
            for ticket in (each for each in waiting if not each.answered.done()):
                ticket.answered.set_exception(error)
            raise Stopped(str(error)) from error
        # Calls that were stored meanwhile may be missing from what was read.
        self._balance.spent_usd += old.spent_usd - usd
        self._balance.unpriced_tokens += old.unpriced_tokens - tokens
        for ticket in waiting:
            if isinstance(answer := answers.get(ticket), str):
                ticket.client.halt(answer)
            else:
                ticket.hold = answer
            if (answer or ticket.client.halt_reason) and not ticket.answered.done():
                ticket.answered.set_result(None)
        if self._is_waiting:
            self._changed.set()  # Room may be made by another worker.

    def _settle(
        self, held: list[Hold], waiting: list[_Ticket]
    ) -> tuple[Balance, dict[_Ticket, Hold | str]]:
        """Decide on the waiting calls in their order, in one transaction."""
        db, lease, answers = self._lease.db, self._lease.token, {}
        with db.transaction():
            balances.lock(db, self.job_id)
            balance = self._read()
            if waiting and not self.strict and balance.job.expected_usd is None:
                balance = self._adopt_first_prices(balance)
            for ticket in waiting:
                if (
                    answer := ticket.client.halt_reason or self._decide(balance, ticket, held)
                ) is None:
                    break
                answers[ticket] = answer
                if isinstance(answer, Hold):
                    held.append(answer)
            balances.hold(db, self.job_id, lease, held)
            if self._is_waiting != (len(answers) < len(waiting)):
                self._is_waiting = not self._is_waiting
                balances.set_waiting(db, lease, waiting=self._is_waiting)
        return balance, answers

    def _adopt_first_prices(self, balance: Balance) -> Balance:
        """Where no price was known beforehand, the first calls give the first estimate."""
        db, job = self._lease.db, balance.job
        by_calls = balance.spent_usd / max(balance.calls, 1) * job.expected_calls
        if expected := max(by_calls, jobs.projection(db, job.id) or 0):
            jobs.expect(db, job.id, min(expected, _MOST_UNSEEN_ESTIMATE_USD), job.expected_tokens)
        return self._read()

    def _decide(self, balance: Balance, ticket: _Ticket, held: list[Hold]) -> Hold | str | None:
        """Give the call's hold, or the reason to stop, or None if it is to wait."""
        job, kind, quote = balance.job, ticket.kind, ticket.quote
        in_flight = len(held) + balance.others_calls
        if job.max_calls is not None and balance.calls + in_flight >= job.max_calls:
            return None if in_flight else _CALLS_REACHED
        if job.max_cost is not None and not quote.can_be_priced:
            return _cannot_be_kept(kind[1])
        if not self.strict and balance.unpriced_tokens >= job.default_tokens:
            return _tokens_reached(balance)
        left = _left(balance) - balance.others_usd - sum(hold.reserved_usd for hold in held)
        likely = self._prices.likely(balance.max_prices, kind, quote)
        if job.max_cost is None and likely <= left:
            return Hold(*kind, likely, quote.guess, may_pass_cap=False)
        most = self._prices.most(balance.max_prices, kind, quote)
        if most is not None and most <= left:
            return Hold(*kind, most, quote.guess, may_pass_cap=False)
        if likely > left:
            return None if in_flight else _cost_reached(balance)
        taken = balance.others_may_pass_cap or any(hold.may_pass_cap for hold in held)
        if taken or not balance.is_my_turn:
            return None
        return Hold(*kind, likely, quote.guess, may_pass_cap=True)

    def _read(self) -> Balance:
        return balances.read(self._lease.db, self.job_id, self._lease.token)

    async def _aside(self, call: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call)


def is_limit_reached(cause: str | None) -> bool:
    """Say whether work stopped because its cap on cost or on calls left no room."""
    return cause is not None and cause.endswith(_GIVE_MORE)


def _left(balance: Balance) -> float:
    return (balance.job.max_cost or balance.job.default_usd) + ROUNDING - balance.spent_usd


def _cannot_be_kept(model: str) -> str:
    return (
        f"{model} reported no cost, and its price is not wholly known, so the cap cannot be kept. "
        f"Have it report or declare one, or start afresh without {option('max_cost')}."
    )


def _cost_reached(balance: Balance) -> str:
    job = balance.job
    cap = "default cap" if job.max_cost is None else "cap"
    return (
        f"{dollars(balance.spent_usd)} is spent, and going on could pass the {cap} of "
        f"${job.max_cost or job.default_usd:,.6g}. {_GIVE_MORE}"
    )


def _tokens_reached(balance: Balance) -> str:
    return (
        f"Calls of unknown price have used {balance.unpriced_tokens:,} tokens, which is past the "
        f"default cap of {balance.job.default_tokens:,}. Going on allows as many again."
    )
