"""The calls and the cost of any job, before it starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from sip_bench.core.errors import InputError
from sip_bench.core.money import dollars, total_cost
from sip_bench.core.options import option
from sip_bench.core.records import Message, Usage
from sip_bench.core.settings import Settings
from sip_bench.core.text import count
from sip_bench.llm.pricing import billed_bytes, context_tokens, price
from sip_bench.llm.providers import Model
from sip_bench.llm.quotes import USUAL_REPLY_TOKENS
from sip_bench.targets.protocol import TrialStep

_BYTES_PER_TOKEN = 3.5
_EXCHANGE_TOKENS = 250
"""What a turn, or a call of a tool with its result, adds to the requests after it."""


class Planned(NamedTuple):
    """Calls of one model and of about one size."""

    model: str | None
    """None for a team's own code."""
    prompt_tokens: int
    reply_tokens: int = USUAL_REPLY_TOKENS
    calls: int = 1
    optional: bool = False
    """They are part of a loop, which may end before them."""
    measured_usd: float | None = None
    """What one such call has cost before, which beats any guess."""

    @classmethod
    def sending(
        cls, model: str, messages: Sequence[Message], reply_tokens: int, calls: int = 1
    ) -> Self:
        size = billed_bytes([message.text for message in messages])
        return cls(model, round(size / _BYTES_PER_TOKEN), reply_tokens, calls)

    @classmethod
    def of_step(cls, step: TrialStep, input_bytes: float, calls: int = 1) -> Self:
        template = len(step.prompt.text.encode()) if step.prompt else 0
        tokens = round((template + input_bytes) / _BYTES_PER_TOKEN)
        tokens += step.earlier_replies * _EXCHANGE_TOKENS
        return cls(step.model, tokens, calls=calls, optional=step.optional)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    calls: int
    """With loops of unknown length, the most that there can be. So too the cost and the time."""
    cost_usd: float | None
    unpriced: tuple[str, ...] = ()
    """The models whose price is not known beforehand."""
    tokens: int = 0
    """The tokens of those models."""
    uncappable: tuple[str, ...] = ()
    """Why a cap on cost could not be kept, if it could not."""
    seconds: float | None = None
    fewest_calls: int | None = None
    """The calls if every loop ends at once. It is None where there is no loop."""
    least_cost_usd: float | None = None
    measured: bool = False
    """It comes from earlier calls of the same kinds, and not from guesses."""
    at_most: bool = False
    """Reuse or an early stop may save some of it."""
    warnings: list[str] = field(default_factory=list)

    def check_cap(self, max_cost: float | None) -> None:
        """Refuse a cap that could not be kept."""
        check_cap(max_cost)
        if max_cost is not None and self.uncappable:
            raise InputError(f"{self.uncappable[0]} Or go without {option('max_cost')}.")

    def __add__(self, other: "Estimate") -> "Estimate":
        both = self, other
        loops = any(each.fewest_calls is not None for each in both)
        least = [e.cost_usd if e.fewest_calls is None else e.least_cost_usd for e in both]
        return Estimate(
            calls=self.calls + other.calls,
            cost_usd=total_cost(each.cost_usd for each in both),
            unpriced=tuple(dict.fromkeys(self.unpriced + other.unpriced)),
            tokens=self.tokens + other.tokens,
            uncappable=self.uncappable + other.uncappable,
            fewest_calls=sum(each.fewest_calls or each.calls for each in both) if loops else None,
            least_cost_usd=total_cost(least) if loops else None,
            measured=self.measured and other.measured,
            at_most=self.at_most or other.at_most,
        )

    def __str__(self) -> str:
        if not self.calls:
            return "No calls are made, so it costs nothing."
        calls, cost, time = count(self.calls, "call"), dollars(self.cost_usd), ""
        if self.seconds is not None:
            time = _duration(self.seconds)
        if self.fewest_calls is not None:
            calls = f"{self.fewest_calls:,} to {calls}"
            cost = f"{dollars(self.least_cost_usd)} to {cost}"
            time = time and f"up to {time}"
        elif self.at_most:
            calls = f"Up to {calls}"
        if self.cost_usd is None:
            cost = "an unknown cost"
        elif self.cost_usd == 0:
            cost = "no cost"
        elif not cost.startswith("under"):
            cost = f"about {cost}"
        basis = "from earlier runs" if self.measured else "a rough guess"
        return f"{calls}: {' and '.join(filter(None, [cost, time]))} ({basis})."


def estimate_calls(settings: Settings, planned: Sequence[Planned]) -> Estimate:
    """Price these calls by what was measured, or else by the models' listed prices."""
    listed = {each: _listed_price(settings, each) for each in planned}

    def cost_of(chosen: Sequence[Planned]) -> float | None:
        prices = [listed[p] if p.measured_usd is None else p.measured_usd for p in chosen]
        return total_cost(usd and usd * p.calls for usd, p in zip(prices, chosen, strict=True))

    unpriced = [p for p in planned if p.model and listed[p] is None and p.measured_usd is None]
    names = tuple(dict.fromkeys(str(each.model) for each in unpriced))
    certain = [each for each in planned if not each.optional]
    loops = len(certain) < len(planned)
    return Estimate(
        calls=sum(each.calls for each in planned),
        cost_usd=cost_of(planned),
        unpriced=names,
        tokens=sum(p.calls * (p.prompt_tokens + p.reply_tokens) for p in unpriced),
        uncappable=tuple(
            f"The price of {name} is unknown, so a cap on cost cannot be kept. "
            "Declare its price in the project file."
            for name in names
            if not Model.named(name, settings).provider.reports_cost
        ),
        fewest_calls=sum(each.calls for each in certain) if loops else None,
        least_cost_usd=cost_of(certain) if loops else None,
    )


def too_long(planned: Planned, settings: Settings) -> list[str]:
    """Give a warning if a request seems not to fit its model's context."""
    limit = context_tokens(Model.named(planned.model, settings)) if planned.model else None
    if limit is None or planned.prompt_tokens <= limit:
        return []
    return [
        f"The longest request has about {planned.prompt_tokens:,} tokens, and {planned.model} "
        f"takes {limit:,}. A request that does not fit will fail."
    ]


def check_cap(max_cost: float | None) -> None:
    if max_cost is not None and not 0 < max_cost < math.inf:
        raise InputError(f"The cap on cost must be above 0 dollars, not {max_cost}.")


def _listed_price(settings: Settings, planned: Planned) -> float | None:
    usage = Usage(prompt_tokens=planned.prompt_tokens, completion_tokens=planned.reply_tokens)
    return price(Model.named(planned.model, settings), usage) if planned.model else None


def _duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60):,} min"
