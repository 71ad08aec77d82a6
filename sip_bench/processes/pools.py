"""A command, started for each call; a function, whose processes are kept; and a callable."""

import asyncio
import itertools
import json
import os
import secrets
import shutil
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any
from weakref import WeakKeyDictionary

from sip_bench.core.durations import ms_since
from sip_bench.core.errors import InputError
from sip_bench.core.project import Entry
from sip_bench.core.settings import Settings
from sip_bench.processes import host
from sip_bench.processes.child import MOST_ANSWER_BYTES, TOO_LONG, Child, Invocation, too_slow
from sip_bench.processes.supervisor import Supervisor

IMPORT_SECONDS = 120

Attach = Callable[[str], AbstractContextManager[Mapping[str, str]]]
"""It surrounds a call. Given the secret of the process, it gives the variables for a new one."""


def _unrecorded(_: str) -> AbstractContextManager[Mapping[str, str]]:
    return nullcontext({})


class Pool(AbstractAsyncContextManager["Pool"]):
    def __init__(self, arguments: list[str], settings: Settings, timeout: float, size: int) -> None:
        self._arguments = [find_program(arguments[0], settings), *arguments[1:]]
        self._timeout = timeout
        self._threads = ThreadPoolExecutor(size)
        self._supervisor = Supervisor(settings)

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    async def call(self, argument: Any, attach: Attach = _unrecorded) -> Invocation:
        request = json.dumps(argument).encode() + b"\n"
        return await asyncio.wrap_future(self._threads.submit(self._call, request, attach))

    def close(self) -> None:
        self._supervisor.close()
        self._threads.shutdown(cancel_futures=True)

    @abstractmethod
    def _call(self, request: bytes, attach: Attach) -> Invocation: ...


class CommandPool(Pool):
    def _call(self, request: bytes, attach: Attach) -> Invocation:
        with attach(secrets.token_urlsafe()) as variables:
            child = self._supervisor.start(self._arguments, variables)
            return child.ask(request, self._timeout, last=True)


class FunctionPool(Pool):
    def __init__(self, entry: Entry, settings: Settings, size: int) -> None:
        arguments = [entry.python, "-u", host.__file__, *str(entry.function).split(":")]
        if entry.by_keywords:
            arguments.append("keywords")
        super().__init__(arguments, settings, entry.seconds(settings), size)
        self._idle: SimpleQueue[Child] = SimpleQueue()
        self._secrets: WeakKeyDictionary[Child, str] = WeakKeyDictionary()
        self._numbers = itertools.count(1)

    def start(self, variables: Mapping[str, str]) -> tuple[Child, Invocation]:
        """The import has its own time limit, and is no part of a call's latency."""
        child = self._supervisor.start(self._arguments, variables)
        return child, _unwrap(child, 0, child.ask(b"", IMPORT_SECONDS))

    def close(self) -> None:
        with ThreadPoolExecutor() as finishing:
            finishing.map(Child.finish, iter(self._take_idle, None))
        super().close()

    def _call(self, request: bytes, attach: Attach) -> Invocation:
        child, number = self._take_idle(), next(self._numbers)
        secret = self._secrets[child] if child else secrets.token_urlsafe()
        with attach(secret) as variables:
            if child is None:
                child, imported = self.start(variables)
                if imported.fault:
                    child.kill()
                    return imported
                self._secrets[child] = secret
            exchange = _unwrap(
                child, number, child.ask(b"%d %b" % (number, request), self._timeout)
            )
        self._idle.put(child)
        return exchange

    def _take_idle(self) -> Child | None:
        try:
            while (child := self._idle.get_nowait()).ended:
                pass
        except Empty:
            return None
        return child


@dataclass(frozen=True)
class CallablePool(AbstractAsyncContextManager["CallablePool"]):
    """Each call has a daemon thread: one that hangs cannot be ended, but holds nothing up."""

    function: Callable[[Any], Any]
    timeout: float

    async def __aexit__(self, *_: object) -> None:
        pass

    async def call(self, argument: Any) -> Invocation:
        result: Future[tuple[str, str | None]] = Future()
        result.set_running_or_notify_cancel()
        request, started = json.dumps(argument), time.perf_counter()
        threading.Thread(target=lambda: result.set_result(self._call(request)), daemon=True).start()
        try:
            text, fault = await asyncio.wait_for(asyncio.wrap_future(result), self.timeout)
        except TimeoutError:
            text, fault = "", too_slow(self.timeout)
        return Invocation(text=text, fault=fault, latency_ms=ms_since(started))

    def _call(self, request: str) -> tuple[str, str | None]:
        ours = os.getpid()
        try:
            text = host.encode(self.function(json.loads(request)))
        except BaseException as error:
            return "", host.describe(error)
        finally:
            if os.getpid() != ours:
                os._exit(0)  # the function forked
        return ("", TOO_LONG) if len(text) > MOST_ANSWER_BYTES else (text, None)


def function_pool(entry: Entry, settings: Settings, size: int) -> FunctionPool | CallablePool:
    if entry.callable:
        return CallablePool(entry.callable, entry.seconds(settings))
    return FunctionPool(entry, settings, size)


def own_function_pool(function: str, timeout: float, size: int) -> FunctionPool:
    """Make a pool for a function of ours that may hang. It sees nothing of the team's folder."""
    settings = Settings.load(Path(__file__).parents[2], os.environ)
    return FunctionPool(Entry(function=function, timeout=timeout), settings, size)


def find_program(name: str, settings: Settings) -> str:
    placed = str(settings.folder / name) if Path(name).name != name else name
    if path := shutil.which(placed, path=settings.environment.get("PATH")):
        return path
    raise InputError(f'There is no program "{name}" to run. Check its name, PATH and permissions.')


def _unwrap(child: Child, number: int, exchange: Invocation) -> Invocation:
    if exchange.fault:
        return replace(exchange, text="")
    answered, _, reply = exchange.text.partition(" ")
    if answered != str(number):
        child.kill()
        return replace(exchange, text="", fault="Its process answered another request.")
    if reply.startswith("!"):
        return Invocation(fault=json.loads(reply[1:]), latency_ms=exchange.latency_ms)
    return Invocation(text=reply[1:], latency_ms=exchange.latency_ms)
