"""What a suite holds every variant to, beside its goal."""

from sip_bench.core.records.base import Record
from sip_bench.core.records.metrics import Metric


class Safeguards(Record):
    metrics: list[Metric] = []
    """The guards and the musts."""
    allowances: dict[str, float] = {}
    """For cost and latency, where they are guards: the share by which each may rise."""
