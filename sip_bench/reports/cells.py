"""Numbers as they are written in a report."""

from sip_bench.core.document import DASH as DASH


def number(value: float | None, spec: str = "z.2f") -> str:
    return DASH if value is None else format(value, spec)
