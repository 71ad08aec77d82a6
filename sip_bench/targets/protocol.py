"""What a target is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from sip_bench.llm.caller import Caller
from sip_bench.records import Json, Variant

Answer = Callable[[Json, Variant, Caller], Awaitable[Any]]
"""Turns a case's input into JSON. It raises `BadReply` for its own faults, `Outage` for others."""


@dataclass(frozen=True, kw_only=True)
class Target:
    name: str
    title: str
    answer: Answer
    prompts: tuple[str, ...] = ()
    """The prompts that it sends, each in one call per trial."""
    reference: bool = False
    """A yardstick that needs no key, and never becomes the baseline by itself."""
