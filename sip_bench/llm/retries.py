"""How long to wait before trying again, for a provider and for a team's own endpoint."""

from collections import Counter
from collections.abc import Awaitable, Callable
from random import uniform
from typing import TypeVar

from sip_bench.llm.provider_errors import ProviderError

Result = TypeVar("Result")
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 120
_MOST_DOUBLINGS = 4


async def with_retries(
    attempt: Callable[[], Awaitable[Result]],
    worth_trying: Callable[[ProviderError, int], bool],
    sleep: Callable[[float], Awaitable[None]],
) -> Result:
    """`worth_trying` is told the retries so far, with rate limits counted apart from the rest."""
    retries: Counter[bool] = Counter()
    while True:
        try:
            return await attempt()
        except ProviderError as error:
            so_far = retries[error.rate_limited]
            backoff = FIRST_PAUSE_SECONDS * 2 ** min(so_far, _MOST_DOUBLINGS) * uniform(1, 1.5)
            pause = backoff if error.retry_after is None else error.retry_after
            if not worth_trying(error, so_far) or pause > LONGEST_PAUSE_SECONDS:
                raise
            retries[error.rate_limited] += 1
        await sleep(pause)
