"""Regular expressions from a case file, none of which can hang a run."""

import asyncio
import math
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from sip_bench.core.errors import CallError

if TYPE_CHECKING:
    import regex

SECONDS = 1.0
_MOST_REPEATS = 100_000
_REPEAT = re.compile(r"(\)\s*)?\{(\d{1,12})")

# The timeout counts the whole process's CPU, so searches at once would use up each other's.
_searcher = ThreadPoolExecutor(1)


def compiled(pattern: str, *, ignore_case: bool = False) -> "regex.Pattern[str]":
    """Compile the pattern, or raise a `ValueError` that says what is wrong with it."""
    import regex  # slow to import, and most runs have no pattern

    # Compiling has no timeout, and writes out every counted repeat in memory.
    repeats = [(bool(group), max(1, int(times))) for group, times in _REPEAT.findall(pattern)]
    innermost = max((times for of_group, times in repeats if not of_group), default=1)
    if innermost * math.prod(times for of_group, times in repeats if of_group) > _MOST_REPEATS:
        raise ValueError(f"its counted repeats multiply to more than {_MOST_REPEATS:,}")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from None


async def matches(pattern: str, text: str, *, ignore_case: bool) -> bool:
    expression = compiled(pattern, ignore_case=ignore_case)
    search = partial(expression.search, text, concurrent=True, timeout=SECONDS)
    try:
        return await asyncio.wrap_future(_searcher.submit(search)) is not None
    except (TimeoutError, MemoryError):
        raise CallError(
            f"The pattern was stopped after {SECONDS:g} s without a result. Simplify it: {pattern}"
        ) from None
