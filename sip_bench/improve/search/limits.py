"""A search's limits on dollars and calls, and sums in both."""

import math
from dataclasses import dataclass
from typing import Self

from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.money import dollars
from sip_bench.core.options import option
from sip_bench.core.records import Record
from sip_bench.core.text import count
from sip_bench.runs.estimate import Estimate, check_cap
from sip_bench.runs.jobs import ActiveJob
from sip_bench.runs.workspace import Workspace
from sip_bench.store import balances

GO_ON = "Start the same search again to go on: no finished call is paid for twice."


class OutOfRoom(Exception):
    """The limits leave only enough to test the best so far."""


@dataclass(frozen=True)
class Amount:
    calls: float = 0
    usd: float = 0
    """Calls with no known price count as nothing here."""

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        return cls(estimate.calls, estimate.cost_usd or 0)

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.calls + other.calls, self.usd + other.usd)

    def __sub__(self, other: "Amount") -> "Amount":
        return self + other * -1

    def __mul__(self, times: float) -> "Amount":
        return Amount(self.calls * times, self.usd * times)

    def holds(self, other: "Amount") -> float:
        """Return how many times the other amount fits into this one."""
        pairs = ((self.calls, other.calls), (self.usd, other.usd))
        return round(min((ours / its for ours, its in pairs if its), default=math.inf), 9)


class Limits(Record):
    """The limits on a search, its rewrites and its confirmation together."""

    max_cost: float | None = None
    max_calls: int | None = None

    @property
    def amount(self) -> Amount:
        return Amount(self.max_calls or math.inf, self.max_cost or math.inf)

    def check(self) -> None:
        check_cap(self.max_cost)
        if self.max_cost is None and self.max_calls is None:
            ways = f"{option('max_cost', 'USD')} or {option('max_calls', 'N')}"
            raise InputError(f"Give the search a limit: {ways}.")
        if self.max_calls is not None and self.max_calls < 1:
            raise InputError(f"The limit on calls must be 1 or more, not {self.max_calls}.")

    def in_like_terms(self, amount: Amount) -> str:
        """Word an amount in dollars, calls or both, as the limits are."""
        terms = [
            self.max_cost and dollars(amount.usd),
            self.max_calls and count(math.ceil(amount.calls), "call"),
        ]
        return " and ".join(str(term) for term in terms if term)

    def __str__(self) -> str:
        return self.in_like_terms(self.amount)


@dataclass
class Budget:
    """A search's limits, held against what its job has spent."""

    ws: Workspace
    job: ActiveJob
    limits: Limits
    cut_short: bool = False

    @property
    def spent(self) -> Amount:
        balance = balances.read(self.ws.db, self.job.id)
        return Amount(balance.calls, balance.spent_usd)

    def room_for(self, next_step: Amount, last_test: Amount) -> Amount:
        """Return what the limits leave beside the last test, or raise `OutOfRoom`."""
        limit, spent = self.limits.amount, self.spent
        used = round(100 / limit.holds(spent))
        self.job.progress("Per cent of the limit used", min(used, 100), 100)
        if not spent.calls:  # Until something has been paid, the prices may be guesses.
            return limit
        if (room := limit - spent - last_test).holds(next_step) < 1:
            self.cut_short = True
            raise OutOfRoom
        return room

    def check_rewrites(self, rewrites: int) -> None:
        if self.cut_short and not rewrites:
            raise Stopped(f"The limit of {self.limits} left room for no rewrite. Raise it. {GO_ON}")
