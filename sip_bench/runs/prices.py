"""What a call is likely to cost, and what it can cost at most, going by the calls before it."""

from collections.abc import Mapping

from sip_bench.core.records import Call
from sip_bench.llm.quotes import PriceQuote
from sip_bench.store.balances import Kind


class Prices:
    def __init__(self, in_this_run: dict[Kind, float]) -> None:
        self.in_this_run = in_this_run
        """The highest price of each kind of call. Their sum is what a trial may need."""
        self._costliest: dict[Kind, Call] = {}
        self._longest: dict[Kind, float] = {}
        """The highest price of a request alone, without its reply."""

    def note_request(self, kind: Kind, quote: PriceQuote) -> None:
        self._longest[kind] = max(self._longest.get(kind, 0), quote.least)

    def note_call(self, kind: Kind, cost: float, call: Call) -> None:
        if cost >= self.in_this_run.get(kind, 0):
            self.in_this_run[kind], self._costliest[kind] = cost, call

    def likely(self, seen: Mapping[Kind, float], kind: Kind, quote: PriceQuote) -> float:
        """Give the highest price seen, plus that of the further length of a longer request."""
        if kind not in seen:
            other_steps = (usd for (_, model), usd in seen.items() if model == kind[1])
            return max(quote.least, min(other_steps, default=0))
        return seen[kind] + max(0, quote.least - self._longest.get(kind, quote.least))

    def most(self, seen: Mapping[Kind, float], kind: Kind, quote: PriceQuote) -> float | None:
        most, costliest = quote.most, self._costliest.get(kind)
        if most is None and costliest:
            most = quote.most_going_by(costliest)
        return None if most is None else max(most, self.likely(seen, kind, quote))
