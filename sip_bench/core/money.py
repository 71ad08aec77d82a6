"""Dollars, which may be unknown."""

import re
from collections.abc import Iterable
from decimal import Decimal

ROUNDING = 1e-9
"""The slack for comparing sums of floats with a cap."""


def total_cost(costs: Iterable[float | None]) -> float | None:
    """A total with an unknown part is unknown."""
    parts = list(costs)
    return None if None in parts else round(sum(part or 0.0 for part in parts), 10)


def dollars(value: float | None) -> str:
    """Write it as people say it: in cents, and below ten cents with two digits that count."""
    if value is None:
        return "unknown"
    if ROUNDING < (size := abs(value)) < 0.00005:
        return unit_cost(value)
    places = 0 if size >= 1000 else 2 if size >= 0.1 else 3 if size >= 0.01 else 4
    amount = re.sub(r"(\.\d\d\d*?)0+$", r"\1", f"{size:,.{places}f}")
    return f"-${amount}" if value < -ROUNDING else f"${amount}"


def unit_cost(value: float | None) -> str:
    """Write the cost of one trial, with two digits that count however small it is."""
    if value is None or not ROUNDING < abs(value) < 0.001:
        return dollars(value and round(value, 8))
    sign = "-" if value < 0 else ""
    return f"{sign}${Decimal(f'{abs(value):.2g}'):f}"
