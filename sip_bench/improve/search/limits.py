"""A search's limits on dollars and calls, and sums in both."""

import math
from dataclasses import dataclass
from typing import Self

from sip_bench.core.errors import InputError
from sip_bench.core.money import dollars
from sip_bench.core.records import Record
from sip_bench.core.text import count
from sip_bench.runs.estimate import Estimate, check_cap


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
            raise InputError("A search needs a limit, on its cost or on its calls.")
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
