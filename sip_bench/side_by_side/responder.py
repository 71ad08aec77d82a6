"""One model's part in a side-by-side."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sip_bench.core.errors import BadReply, CallError, InputError, Stopped
from sip_bench.core.money import total_cost
from sip_bench.core.records import Message, Usage
from sip_bench.core.text import fingerprint
from sip_bench.llm.caller import Caller
from sip_bench.llm.client import Account
from sip_bench.llm.pricing import context_tokens
from sip_bench.llm.providers import usable_model
from sip_bench.llm.replies import Reply
from sip_bench.llm.requests import Request
from sip_bench.llm.streams import Stream
from sip_bench.side_by_side.phone import Phone
from sip_bench.store.side_by_side import ModelAnswer, SideBySide
from sip_bench.targets.tool_loop import Toolbox, last_words

STEP = "side-by-side"
_STOPPED = "Stopped before the answer was complete."


class Responder:
    """Whatever goes wrong in it becomes that model's error, and no other's."""

    def __init__(
        self, name: str, sent: SideBySide, caller: Caller, toolbox: Toolbox, phone: Phone
    ) -> None:
        self._sent, self._caller, self._toolbox, self._phone = sent, caller, toolbox, phone
        self._stream: Stream | None = None
        self._reading: asyncio.Task[Reply] | None = None
        self._replies: list[Reply] = []
        self._stopped = False
        self._answer = ModelAnswer(model=name)

    def prepare(self) -> None:
        """This loads the price list and the SDK, which must not count as any model's latency."""
        client, name = self._caller.client, self._answer.model
        with suppress(InputError):  # a missing key is met again in `run`
            context_tokens(model := client.model(name))
            client.endpoint(model.provider)

    def answer(self) -> ModelAnswer:
        stream, so_far = self._stream, self._answer
        if so_far.ended or stream is None:
            return so_far
        if text := stream.text:
            shown = self._phone.mask_unfinished(text)
            return so_far.model_copy(update={"status": "writing", "response": shown})
        waiting = "retrying" if stream.attempts > 1 else "waiting"
        begun = stream.begun or so_far.transcript
        return so_far.model_copy(update={"status": "thinking" if begun else waiting})

    def stop(self) -> None:
        self._stopped = True
        if self._reading:
            self._reading.cancel()

    async def run(self, turns: asyncio.Semaphore) -> None:
        sent, caller = self._sent, self._caller
        try:
            usable_model(caller.client.settings, self._answer.model)
            async with turns:
                added = await self._toolbox.work(
                    sent.messages, sent.tools, sent.max_steps, self._ask, caller
                )
        except (CallError, InputError, Stopped) as error:
            if isinstance(error, CallError):
                self._show(list(error.transcript))
            response = self._phone.mask_unfinished(self._stream.text) if self._stream else ""
            self._update(status="error", error=self._phone.mask(str(error)), response=response)
        else:
            self._show(added if added[-1].tool_calls else added[:-1])
            self._update(status="ok", response=self._phone.mask(last_words(added)))

    async def _ask(self, _step: int, messages: list[Message]) -> Message:
        self._show(messages[len(self._sent.messages) :])
        if self._stopped:
            raise Stopped(_STOPPED)
        client, name, sent = self._caller.client, self._answer.model, self._sent
        request = Request(
            model=name, messages=messages, temperature=sent.temperature, tools=sent.tools
        )
        stream = self._stream = Stream(request, client.model(name))
        account = Account(partial(self._caller.ledger.paying, STEP, name), self._keep_whole)
        self._reading = asyncio.create_task(stream.read(client, account))
        try:
            reply = await self._reading
        except asyncio.CancelledError:
            if stream.attempts == 0:
                raise Stopped(_STOPPED) from None
            await self._keep(reply := stream.stopped(_STOPPED))
        self._update(first_token_ms=stream.first_token_ms)
        if reply.flaw:
            raise BadReply(reply.flaw)
        return Message(**reply.extra.get("message", {"role": "assistant", "content": stream.text}))

    async def _keep_whole(self, reply: Reply) -> None:
        if not reply.outage:
            self._reading = None  # A stop must no longer cut it short.
        await self._keep(reply)

    async def _keep(self, reply: Reply) -> None:
        phone, name = self._phone, str(self._caller.client.model(self._answer.model))
        masked = replace(
            reply,
            text=(phone.mask_unfinished if reply.flaw else phone.mask)(reply.text),
            flaw=reply.flaw and phone.mask(reply.flaw),
            extra=phone.mask_within(reply.extra),
            sent=phone.mask_within(reply.sent),
        )
        await self._caller.record(STEP, fingerprint(name, reply.sent), name, masked)
        self._replies.append(reply)
        counts = {n: [getattr(each.usage, n) for each in self._replies] for n in Usage.model_fields}
        notes = [*self._answer.notes, *(each.note(name) for each in reply.adjustments)]
        self._update(
            latency_ms=sum(each.latency_ms for each in self._replies),
            cost_usd=total_cost(each.cost_usd for each in self._replies),
            notes=list(dict.fromkeys(notes)),
            **{n: None if None in parts else sum(parts) for n, parts in counts.items()},
        )

    def _show(self, added: list[Message]) -> None:
        kept = {"role", "content", "tool_calls", "tool_call_id"}
        masked = [Message(**self._phone.mask_within(m.model_dump(include=kept))) for m in added]
        self._update(transcript=masked)

    def _update(self, **changes: object) -> None:
        self._answer = self._answer.model_copy(update=changes)
