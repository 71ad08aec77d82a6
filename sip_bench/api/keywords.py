"""The errors of a public function name its keywords, where the terminal's would name flags."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from sip_bench.core.errors import SipBenchError
from sip_bench.core.options import as_keywords


def naming_keywords(function: Callable[..., Any]) -> Callable[..., Any]:
    if not inspect.iscoroutinefunction(function):
        return _errors_reworded()(function)

    @wraps(function)
    async def awaited(*arguments: Any, **keywords: Any) -> Any:
        with _errors_reworded():
            return await function(*arguments, **keywords)

    return awaited


@contextmanager
def _errors_reworded() -> Iterator[None]:
    try:
        yield
    except SipBenchError as error:
        error.args = (as_keywords(str(error)),)
        raise
