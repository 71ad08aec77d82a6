"""Doing a Python call's work in a thread, since the caller's may have an event loop running."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from sip_bench.api.workspace import opened
from sip_bench.runs.workspace import Workspace

Result = TypeVar("Result")
Work = Callable[[Workspace, threading.Event], Result]
"""The event is set when the caller gives up. The work then stores its calls in flight, and ends."""


def in_thread(work: Work[Result]) -> Result:
    stop_event = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_in_workspace, work, stop_event).result()
        finally:
            stop_event.set()


async def in_thread_async(work: Work[Result]) -> Result:
    stop_event = threading.Event()
    # The loop's own pool has few threads, and the caller's callables may need them.
    thread = ThreadPoolExecutor(1)
    working = asyncio.wrap_future(thread.submit(_in_workspace, work, stop_event))
    thread.shutdown(wait=False)
    try:
        return await asyncio.shield(working)
    except asyncio.CancelledError:
        stop_event.set()
        await asyncio.wait([working])
        raise


def _in_workspace(work: Work[Result], stop_event: threading.Event) -> Result:
    with opened() as ws:
        return work(ws, stop_event)
