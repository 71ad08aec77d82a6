"""The script that serves one Python function in a child process.

Each request is a line: its number, a space, and JSON. Each reply is a line: that number, a space,
and `=` with the result or `!` with what went wrong. Reply 0 says whether the import worked, and
what it loaded. A team's own interpreter may run this, so it needs only the standard library.
"""

from __future__ import annotations

import dataclasses
import functools
import importlib
import inspect
import json
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Mapping, Set
from decimal import Decimal
from enum import Enum
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

_INSTALLED = re.compile(r"(^|[\\/])(site|dist)-packages($|[\\/])")


def main(module: str, name: str, keywords: str = "") -> None:
    # The function gets an empty standard input, and what it prints goes to standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path[:] = [str(Path.cwd()), *(p for p in sys.path if Path(p) != Path(__file__).parent)]
    del sys.argv[1:]
    host = os.getpid()

    def reply(number: str, text: str) -> None:
        if os.getpid() != host:
            os._exit(0)  # the function forked, and only the parent may answer
        print(number, text, file=replies, flush=True)

    read_files: set[str] = set()
    sys.addaudithook(functools.partial(_note_reading, read_files))
    try:
        function = _load(module, name, by_keywords=bool(keywords))
    except BaseException as error:
        return reply("0", "!" + json.dumps(describe(error)))
    reply("0", "=" + json.dumps(_own_files(module, list(read_files))))
    for line in requests:
        number, _, argument = line.decode().partition(" ")
        try:
            result = function(json.loads(argument))
            if inspect.isawaitable(result):
                result = _loop().run_until_complete(result)
            reply(number, "=" + encode(result))
        except BaseException as error:
            reply(number, "!" + json.dumps(describe(error)))
    return None


def encode(result: Any) -> str:
    return json.dumps(result, default=_plain)


def describe(error: BaseException) -> str:
    """The error first, for places that show one line; then the frames of the team's own code."""
    ours = (str(Path(__file__).parents[1]) + os.sep, importlib.__file__, "<frozen")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f[0].startswith(ours)]
    lines = traceback.format_exception_only(type(error), error) + traceback.format_list(frames[-5:])
    return "".join(lines).strip()


def _note_reading(files: set[str], event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and details[1] == "r" and not isinstance(details[0], int):
        files.add(os.fsdecode(details[0]))


def _own_files(module: str, read_files: list[str]) -> dict[str, list[str]]:
    """The team's modules, the data that they read, and the folders that it imports from."""
    libraries = (sysconfig.get_path("stdlib"), __file__)

    def own(path: str) -> bool:
        return not (path.startswith(libraries) or _INSTALLED.search(path))

    package = module.partition(".")[0]
    loaded = {
        name: inspect.getattr_static(each, "__file__", None)
        for name, each in dict(sys.modules).items()
    }
    code = [f for name, f in loaded.items() if f and (own(f) or name.partition(".")[0] == package)]
    beside = [Path(f).absolute() for f in read_files if own(f) and not f.endswith((".pyc", ".env"))]
    data = [str(path) for path in beside if Path.cwd() in path.parents]
    return {"files": code + data, "roots": list(filter(own, sys.path))}


def _load(module: str, name: str, *, by_keywords: bool) -> Any:
    function: Any = functools.reduce(getattr, name.split("."), importlib.import_module(module))
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    if by_keywords:
        return lambda arguments: function(**arguments)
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
    if hasattr(value, "isoformat"):
        return value.isoformat()
    plain_forms: dict[type, Any] = {
        Decimal: float,
        Enum: lambda member: member.value,
        UUID: str,
        PurePath: str,
        Mapping: dict,
        Set: lambda items: sorted(items, key=repr),
    }
    for kind, convert in plain_forms.items():
        if isinstance(value, kind):
            return convert(value)
    raise TypeError(f"The result holds a value of type {type(value).__name__}, which is not JSON")


if __name__ == "__main__":
    main(*sys.argv[1:])
