"""Every paid call is stored as soon as it returns, and never paid for twice."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from pydantic import RootModel

from sip_bench.errors import BadReply, Outage
from sip_bench.llm import structured
from sip_bench.llm.client import ModelClient
from sip_bench.llm.replies import Reply
from sip_bench.llm.requests import Request
from sip_bench.llm.structured import Shape
from sip_bench.records import Call, Json, Run
from sip_bench.store import calls
from sip_bench.store.database import Database
from sip_bench.text import fingerprint

log = logging.getLogger(__name__)
Answer = TypeVar("Answer")
Vectors = RootModel[list[list[float]]]


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Makes the calls of one trial or, with no run, of one setup."""

    db: Database
    client: ModelClient
    run: Run | None = None
    case_id: str = ""
    repeat: int = 0
    keys: list[str] = field(default_factory=list)
    """Of the calls made or replayed so far."""

    async def ask(self, step: str, request: Request, shape: type[Shape]) -> Shape:
        """Get JSON of this shape. An invalid reply is shown to the model once, to be mended."""
        request = structured.with_shape(request, shape)
        read = partial(structured.read_shape, shape=shape)
        key = fingerprint(request.model, request.body())
        if earlier := await self._replay(key):
            return read(earlier.reply)
        reply = await self.client.complete(request)
        try:
            return await self._record(step, key, request.model, request.body(), reply, read)
        except BadReply as problem:
            if reply.flaw:
                raise
            request = structured.repair(request, reply.text, str(problem))
        reply = await self.client.complete(request)
        return await self._record(step, key, request.model, request.body(), reply, read)

    async def embed(self, step: str, model: str, texts: list[str]) -> list[list[float]]:
        def read(text: str) -> list[list[float]]:
            vectors = structured.read_shape(text, Vectors).root
            if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1:
                raise BadReply(f"{model} did not give one vector for each text.")
            return vectors

        key = fingerprint(model, texts)
        if earlier := await self._replay(key):
            return read(earlier.reply)
        reply = await self.client.embed(model, texts)
        return await self._record(step, key, model, {"input": texts}, reply, read)

    async def recall(self, step: str, shape: type[Shape]) -> Shape | None:
        """What this step answered for this case in an earlier run, whatever it was asked."""
        assert self.run
        earlier = await asyncio.to_thread(
            calls.earlier_draw, self.db, self.run, self.case_id, self.repeat, step
        )
        if earlier is None:
            return None
        if earlier.run_id != self.run.id:
            copy = {"run_id": self.run.id, "repeat": self.repeat, "reused": True}
            await self._store(earlier.model_copy(update=copy))
        return structured.read_shape(earlier.reply, shape)

    async def _replay(self, key: str) -> Call | None:
        self.keys.append(key)
        run_id = self.run.id if self.run else None
        return await asyncio.to_thread(
            calls.replayable, self.db, run_id, self.case_id, self.repeat, key
        )

    async def _record(
        self, step: str, key: str, model: str, sent: Json, reply: Reply, read: Callable[[str], Answer]
    ) -> Answer:
        call = Call(
            run_id=self.run.id if self.run else None,
            case_id=self.case_id,
            repeat=self.repeat,
            step=step,
            model=model,
            key=key,
            request=sent,
            reply=reply.text,
            cost_usd=reply.cost_usd,
            latency_ms=reply.latency_ms,
            adjustments=reply.adjustments,
            **dict(reply.usage),
        )
        try:
            if reply.flaw:
                raise BadReply(reply.flaw)
            answer = read(reply.text)
        except BadReply as problem:
            await self._store(call.model_copy(update={"error": str(problem)}))
            raise BadReply(f"{step}: {problem}") from None
        await self._store(call)
        return answer

    async def _store(self, call: Call) -> None:
        await asyncio.to_thread(calls.add, self.db, call)
        log.info(
            "%s %s %s: %.0f ms, %s + %s tokens, %s",
            *(call.case_id, call.step, call.model, call.latency_ms),
            *(call.prompt_tokens, call.completion_tokens),
            call.error or ("reused" if call.reused else "valid"),
        )


async def together(*work: Awaitable[Any]) -> list[Any]:
    """Like `gather`, but one failure lets the other calls finish and reach the ledger."""
    results = await asyncio.gather(*work, return_exceptions=True)
    errors = [result for result in results if isinstance(result, BaseException)]
    if errors:
        # What stops everything outranks a bad reply, which fails a trial whatever else happened.
        raise min(errors, key=lambda error: (isinstance(error, Outage), isinstance(error, BadReply)))
    return results
