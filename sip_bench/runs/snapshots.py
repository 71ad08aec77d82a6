"""Learning which snapshot serves a model today, before replaying what it once answered."""

import asyncio
import threading
from weakref import WeakValueDictionary

from sip_bench.core.records import Call
from sip_bench.llm.caller import Probe
from sip_bench.store import calls
from sip_bench.store.database import Database

_WAIT_SECONDS = 0.02
_locks: "WeakValueDictionary[str, threading.Lock]" = WeakValueDictionary()
"""By job. Its runs have a thread each, and one live call is enough for them all."""


class Snapshots:
    def __init__(self, db: Database, job_id: str) -> None:
        self._db, self._job_id = db, job_id
        self._known: dict[str, str | None] = {}
        self._across_runs = _locks.setdefault(job_id, threading.Lock())
        self._within_run = asyncio.Lock()

    async def replacing(self, call: Call, probe: Probe) -> str | None:
        """Name the snapshot that has taken the place of this call's, if one has."""
        if call.served_model is None or call.model.endswith(call.served_model):
            return None  # A reply that only repeats the name tells nothing, now or later.
        async with self._within_run:
            if call.model not in self._known:
                self._known[call.model] = await self._learn(call.model, probe)
        today = self._known[call.model]
        return None if today == call.served_model else today

    async def _learn(self, model: str, probe: Probe) -> str | None:
        while not self._across_runs.acquire(blocking=False):
            await asyncio.sleep(_WAIT_SECONDS)
        try:
            seen = await asyncio.to_thread(calls.last_served, self._db, model, self._job_id)
            return seen or (await probe()).served_model
        finally:
            self._across_runs.release()
