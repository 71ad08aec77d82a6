"""Every paid call is stored as soon as it returns, and never paid for twice."""

import asyncio
import logging
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import Any
from uuid import uuid4

from sip_bench.core.errors import Stopped
from sip_bench.core.records import Call, CallOrigin, CallRole, Run
from sip_bench.llm.caller import Caller, Probe
from sip_bench.llm.client import ModelClient, Quoter
from sip_bench.runs.cap import Cap
from sip_bench.runs.snapshots import Snapshots
from sip_bench.store import calls
from sip_bench.store.batches import Batcher
from sip_bench.store.database import Database

log = logging.getLogger(__name__)


class Ledger:
    """The calls that one client makes for a job, in one of its runs or outside them."""

    def __init__(
        self,
        db: Database,
        client: ModelClient,
        run: Run | None = None,
        cap: Cap | None = None,
    ) -> None:
        self.client = client
        self.setup_keys: list[str] = []
        """The keys of the calls that a setup made or replayed, for its suite to adopt."""
        self._db, self._run, self._cap = db, run, cap
        self._snapshots = Snapshots(db, run.job_id) if run and run.job_id else None
        self._writer = Batcher[Call](lambda new: calls.add(db, new))

    def caller(self, role: CallRole, *, fresh: bool = False, **origin: Any) -> Caller:
        origin["run_id"] = self._run.id if self._run else None
        origin["job_id"] = self._cap.job_id if self._cap else None
        return Caller(self.client, self, CallOrigin(role=role, **origin), fresh)

    def paying(self, step: str, model: str, quote: Quoter) -> AbstractAsyncContextManager[None]:
        """Surround one try at a call, and its storing."""
        return self._cap.paying(self.client, step, model, quote) if self._cap else nullcontext()

    async def replay(
        self, caller: Caller, key: str, *, reusable: bool, probe: Probe | None = None
    ) -> list[Call]:
        origin = caller.origin
        if origin.role is CallRole.SETUP:
            self.setup_keys.append(key)
        # Each candidate may need the same answer of the baseline judged again; the first pays.
        reuse = origin.role is CallRole.BASELINE_JUDGE or bool(self._run and self._run.reuse)
        if caller.fresh and not (reusable and reuse):
            return []
        find = partial(calls.replayable, self._db, origin, key, any_run=reusable and reuse)
        earlier = await asyncio.to_thread(find)
        borrowed = earlier and earlier[0].run_id != origin.run_id
        if borrowed and probe and self._snapshots:
            served = await self._snapshots.replacing(earlier[0], probe)
            earlier = await asyncio.to_thread(find, served=served) if served else earlier
        return [await self._adopt(call, origin) for call in earlier]

    async def recall(self, origin: CallOrigin, step: str) -> Call | None:
        assert self._run
        earlier = await asyncio.to_thread(
            calls.earlier_draw, self._db, self._run, origin.case_id, origin.repeat, step
        )
        return earlier and await self._adopt(earlier, origin)

    async def store(self, call: Call) -> None:
        try:
            await self._writer.add(call)
        except Stopped as error:
            self.client.halt(str(error))  # before its slot goes to another call, also to be lost
            raise
        if self._cap and not call.reused:
            self._cap.learn(self.client, call)
        log.info(
            "%s %s %s: %.0f ms, %s + %s tokens, %s",
            *(call.case_id, call.step, call.model, call.latency_ms),
            *(call.prompt_tokens, call.completion_tokens),
            call.error or ("reused" if call.reused else "valid"),
        )

    async def end_turn(self, origin: CallOrigin) -> None:
        await asyncio.to_thread(calls.drop_replies, self._db, origin)

    async def _adopt(self, call: Call, origin: CallOrigin) -> Call:
        """Another run's call is copied, so that each run's ledger is whole by itself."""
        if call.run_id != origin.run_id:
            await self.store(
                call.model_copy(update={**dict(origin), "token": uuid4(), "reused": True})
            )
        return call
