"""Numbers and lists as they are written in a report."""

from collections.abc import Sequence
from decimal import Decimal

from sip_bench.core.document import DASH as DASH
from sip_bench.core.money import dollars
from sip_bench.core.text import count

_MOST_LISTED = 10


def number(value: float | None, spec: str = ".2f") -> str:
    return DASH if value is None else format(value, spec)


def unit_cost(value: float | None) -> str:
    """Write the cost of one trial, which is often too small for `dollars` to show."""
    if value is None or not 1e-9 < abs(value) < 0.001:
        return dollars(value and round(value, 8))
    return f"{'-' if value < 0 else ''}${Decimal(f'{abs(value):.2g}'):f}"


def listed(cases: Sequence[str]) -> str:
    shown = ", ".join(cases[:_MOST_LISTED])
    if len(cases) > _MOST_LISTED:
        shown += ", …"
    return f"{count(len(cases), 'case')} ({shown})"
