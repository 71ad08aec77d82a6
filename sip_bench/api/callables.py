"""Callables from Python, entered in a copy of the project, where a run finds them by name."""

import asyncio
import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.project import Entry, JudgeEntry, TargetEntry, ToolEntry
from sip_bench.core.records import Scale
from sip_bench.runs.workspace import Workspace

Function = Callable[[Any], Any]
Upstream = str | Mapping[str, str] | None


class Callables:
    def __init__(
        self, ws: Workspace, loop: asyncio.AbstractEventLoop, upstream: Upstream = None
    ) -> None:
        self._upstream = TargetEntry.checked_upstream(upstream)
        self._ws, self._loop = ws, loop
        self._tools = dict(ws.settings.project.tools)
        self._targets = dict(ws.settings.project.targets)
        self._judges = dict(ws.settings.project.judges)

    @property
    def workspace(self) -> Workspace:
        project = self._ws.settings.project.model_copy(
            update={"targets": self._targets, "judges": self._judges, "tools": self._tools}
        )
        return replace(self._ws, settings=replace(self._ws.settings, given_project=project))

    def target(self, given: Any, if_taken: str = "") -> str:
        return self._enter(
            given, self._targets, TargetEntry, if_taken=if_taken, upstream=self._upstream
        )

    def tool(self, name: str, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise InputError(f"The function of the tool {name} is not callable.")
        call = partial(self._call, lambda arguments: function(**arguments))
        self._tools[name] = ToolEntry.model_construct(function=name, callable=call)

    def judge(self, given: Function | str, scale: Scale) -> str:
        if not scale[0] < scale[1]:
            raise InputError("A scale is the lowest score and then the highest, as in (1, 5).")
        return self._enter(given, self._judges, JudgeEntry, scale=tuple(scale))

    def safeguards(self, given: Mapping[str | int, Function | str], scale: Scale) -> list[str]:
        """As the flags spell them. A callable is taken to score on the judge's scale."""
        spelled = []
        for name, each in given.items():
            if isinstance(name, int) and not isinstance(each, str):
                raise InputError("Give guards and musts by name, as in {'polite': is_polite}.")
            if isinstance(name, int) or (isinstance(each, str) and each.split(":")[0] == name):
                spelled.append(str(each))
            elif not re.fullmatch(r"\w[\w .-]*", name):
                raise InputError(
                    f"A metric's name has letters, digits, spaces or _.-, not {name!r}."
                )
            else:
                judge = self._enter(
                    each, self._judges, JudgeEntry, f" for {name}", scale=tuple(scale)
                )
                spelled.append(f"{name}={judge}")
        return spelled

    def _enter(
        self,
        given: Any,
        entries: dict[str, Any],
        kind: Any,
        mark: str = "",
        if_taken: str = "",
        **fields: Any,
    ) -> str:
        if isinstance(given, str):
            return given
        if not callable(given):
            raise InputError(
                f"A target or judge is a callable or a name, not {type(given).__name__}."
            )
        own_name = getattr(getattr(given, "func", given), "__name__", type(given).__name__)
        name = f"{own_name}(){mark}"
        if name in entries:
            name += if_taken or f" ({sum(each.startswith(name) for each in entries) + 1})"
        entries[name] = kind.model_construct(
            function=own_name, callable=partial(self._call, given), **fields
        )
        return name

    def _call(self, function: Function, argument: Any) -> Any:
        async def awaited(pending: Awaitable[Any]) -> Any:
            return await asyncio.wait_for(pending, Entry().seconds(self._ws.settings) + 1)

        result = function(argument)
        if inspect.isawaitable(result):
            return asyncio.run_coroutine_threadsafe(awaited(result), self._loop).result()
        return result
