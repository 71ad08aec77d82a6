"""The script that serves one Python function in a child process.

It answers each line of JSON with a line: `=` and the result, or `!` and what went wrong. Its first
line says whether the import worked. A team's own interpreter may run it, so it needs only the
standard library.
"""

from __future__ import annotations

import dataclasses
import functools
import importlib
import inspect
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any


def main(module: str, name: str) -> None:
    # The function gets an empty standard input, and what it prints goes to standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path[:] = [str(Path.cwd()), *(p for p in sys.path if Path(p) != Path(__file__).parent)]
    del sys.argv[1:]
    reply = functools.partial(print, file=replies, flush=True)
    try:
        function = _load(module, name)
    except BaseException as error:
        return reply(_fault(error))
    reply("=null")
    for line in requests:
        try:
            result = function(json.loads(line))
            if inspect.isawaitable(result):
                result = _loop().run_until_complete(result)
            reply("=" + json.dumps(result, default=_plain))
        except BaseException as error:
            reply(_fault(error))
    return None


def _load(module: str, name: str) -> Any:
    function: Any = functools.reduce(getattr, name.split("."), importlib.import_module(module))
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    if inspect.isfunction(function):
        try:
            inspect.signature(function, follow_wrapped=False).bind({})
        except TypeError:
            raise TypeError(f"{name} must take one argument") from None
    return function


@functools.cache
def _loop() -> Any:
    """One loop for every call, since a client that is kept between calls is tied to its loop."""
    import asyncio

    return asyncio.new_event_loop()


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):
        return value.tolist()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    raise TypeError(f"The result holds a {type(value).__name__}, which is not JSON")


def _fault(error: BaseException) -> str:
    """The error first, for places that show one line; then the frames of the team's own code."""
    ours = (__file__, importlib.__file__, "<frozen")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f[0].startswith(ours)]
    lines = traceback.format_exception_only(type(error), error) + traceback.format_list(frames[-5:])
    return "!" + json.dumps("".join(lines).strip())


if __name__ == "__main__":
    main(*sys.argv[1:])
