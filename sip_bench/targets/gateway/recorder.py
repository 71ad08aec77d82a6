"""Recording a team's agent for the length of a run, and noticing when that does not work."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace

from sip_bench.core.errors import Outage, Stopped
from sip_bench.core.options import option
from sip_bench.core.project import TargetEntry
from sip_bench.core.records import Call, Json, Usage
from sip_bench.core.records.transcripts import UNWATCHED
from sip_bench.core.secrecy import Secrecy
from sip_bench.core.settings import Settings
from sip_bench.llm import ollama
from sip_bench.llm.bodies import objects
from sip_bench.llm.caller import Caller
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.replies import Reply
from sip_bench.targets.answers import reported_calls
from sip_bench.targets.gateway.inner_calls import BROKE_OFF, PaidCall
from sip_bench.targets.gateway.recording import Recording
from sip_bench.targets.gateway.rewriting import Rewriter
from sip_bench.targets.gateway.server import Gateway
from sip_bench.targets.gateway.upstreams import find_upstreams
from sip_bench.targets.gateway.watch import shells_in

FIRST_TRIALS = 8
_NOTICEABLE_WAIT_MS = 1000
_FROM_THE_ENVIRONMENT = (
    "take its address from OPENAI_BASE_URL or ANTHROPIC_BASE_URL: set no base_url in its code, "
    "and do not load .env with override=True"
)
_OR_UNRECORDED = f"Or run it unrecorded ({option('without', 'record')})."
_OWN_SYSTEM_MESSAGE = "own_system_message"
"""In the extra of an agent's call, so that a resumed conversation replaces the same text."""


class Recorder:
    def __init__(self, gateway: Gateway, entry: TargetEntry, secrecy: Secrecy, trials: int) -> None:
        self._gateway, self._entry, self._secrecy = gateway, entry, secrecy
        self._first = min(FIRST_TRIALS, trials)
        self._works = trials == 0
        self._started = self._unseen = 0
        self._blind_spots = shells_in(entry.arguments if entry.command else [])
        """Those of every turn so far, since a process is kept, with what it started."""

    async def ask(
        self,
        step: str,
        key: str,
        caller: Caller,
        rewriter: Rewriter,
        perform: Callable[[Recording], Awaitable[Reply]],
    ) -> Call:
        """Have the agent take a turn, unless it has. Its own call is free: the inner ones pay."""
        if earlier := await caller.ledger.replay(caller, key, reusable=False):
            call = earlier[0]
            rewriter.original = rewriter.original or call.extra.get(_OWN_SYSTEM_MESSAGE)
        else:
            recording = Recording(self._gateway, caller, step, rewriter, self._secrecy)
            async with caller.client.slot():
                try:
                    reply = await self._record(recording, rewriter, perform)
                except Stopped as error:
                    caller.client.halt(str(error))  # This comes before its slot goes to another.
                    raise
                name = rewriter.variant.target
                call = await caller.record(step, key, name, reply, token=recording.token)
            await caller.ledger.end_turn(caller.origin)
        extra = {name: item for name, item in call.extra.items() if name != _OWN_SYSTEM_MESSAGE}
        return call.model_copy(update={"extra": extra})

    async def _record(
        self,
        recording: Recording,
        rewriter: Rewriter,
        perform: Callable[[Recording], Awaitable[Reply]],
    ) -> Reply:
        self._started += 1
        is_among_first = self._started <= self._first
        try:
            reply = await perform(recording)
        finally:
            await recording.close()
            self._blind_spots.update(recording.watched.blind_spots)
            if recording.stop_reason:  # Whatever it made of our refusal is no answer of its own.
                raise Stopped(recording.stop_reason)
        if stray := next((h for h in recording.watched.hosts if h != self._gateway.host), None):
            raise Stopped(
                f"The agent called a model at {self._secrecy.error(stray)}, round the gateway, "
                f"where no cap or check could see it. Let that client {_FROM_THE_ENVIRONMENT}. "
                f"{_OR_UNRECORDED}"
            )
        if excuse := _excuse(recording, reply.flaw):
            raise excuse
        if problem := self._problem(recording, rewriter):
            self._unseen += is_among_first
            said = f" It failed with: {reply.flaw}" if reply.flaw else ""
            if self._unseen < self._first:
                raise Outage(f"{problem}{said}")
            raise Stopped(f"{problem}{said}")
        return replace(
            reply,
            flaw=await _cut_flaw(recording.calls) or reply.flaw,
            usage=Usage(prompt_tokens=0, completion_tokens=0),
            cost_usd=0.0,
            latency_ms=max(reply.latency_ms + recording.replayed_ms - recording.waited_ms, 0),
            extra=self._extra(reply, recording, rewriter),
        )

    def _problem(self, recording: Recording, rewriter: Rewriter) -> str | None:
        """Until some turn has shown that recording works, one that shows nothing is unscored."""
        has_chat = any(call.wire for call in recording.calls)
        if self._works or (has_chat and (rewriter.system is None or rewriter.original)):
            self._works = True
            return None
        if has_chat:
            return (
                "The agent's calls have no system message, so there is none for the prompt to "
                f"replace. Give it one in its code, or run without {option('prompt')}."
            )
        advice = f"Let its client {_FROM_THE_ENVIRONMENT}"
        if self._entry.url or self._entry.callable:
            advice = "Give its client the `base_url` that is in its input"
        return (
            f"The agent sent no chat through the gateway, so nothing was recorded. {advice}. "
            f"{_OR_UNRECORDED}"
        )

    def _extra(self, reply: Reply, recording: Recording, rewriter: Rewriter) -> Json:
        """The calls that were seen, and then those of other tools that the agent reports."""
        extra, seen = dict(reply.extra), _tool_calls(recording.calls)
        # A watcher that missed the calls which were recorded would have missed others too.
        missed = len(recording.watched.hosts) < len(recording.calls)
        if "tool_calls" not in extra and (missed or self._blind_spots):
            extra[UNWATCHED] = self._secrecy.answer(sorted(self._blind_spots))
        own = extra.get("tool_calls", [])
        if reported_calls(own) is not None:
            unseen = [call for call in own if not _is_among(call, seen)]
            extra["tool_calls"] = seen + unseen
        if reply.cost_usd is not None:
            extra["reported_cost_usd"] = reply.cost_usd
        if rewriter.original:
            extra[_OWN_SYSTEM_MESSAGE] = self._secrecy.answer(rewriter.original)
        return extra


def _excuse(recording: Recording, flaw: str | None) -> Stopped | Outage | None:
    """Why what the agent gave is no measure of it, if it is not.

    An apology for an outage would otherwise hand the other side a win.
    """
    last = recording.calls[-1] if recording.calls else None
    if flaw and recording.waited_ms > _NOTICEABLE_WAIT_MS and re.search(r"(?i)timed? ?out", flaw):
        return Outage("The agent timed out while its calls waited for room under the cap.")
    if last is None or not (last.error or last.received.broke_off):
        return None
    if last.error is None or last.error.transient:
        said = last.error.message if last.error else BROKE_OFF
        return Outage(f"The agent's last call failed at its provider: {said}")
    error, said = last.error, f"(HTTP {last.error.status}: {last.error.message})"
    if name := next((name for name in last.replaced if _is_about(error, name)), None):
        return Stopped(
            f"The agent's provider refused the {name} that was put into its call {said}. "
            "Start a new run with another value, or without it."
        )
    if isinstance(error.to_fault(last.model), Stopped):
        return Stopped(
            f"The agent's provider refused its call {said}. Check the agent's key and model."
        )
    return None


def _is_about(error: ProviderError, setting: str) -> bool:
    """An error that names the model or the prompt is most often about something else."""
    return setting not in ("model", "prompt") and setting.rpartition("_")[2] in error.message


async def _cut_flaw(calls: list[PaidCall]) -> str | None:
    for call in (each for each in calls if each.said and ollama.serves(each.model, each.url)):
        tools = objects(call.body.get("tools"))
        if flaw := await ollama.cut_flaw(call.model, call.url, call.sent, tools, call.usage):
            return flaw
    return None


def _tool_calls(calls: list[PaidCall]) -> list[Json]:
    """The calls that the model asked for, each with the result that the agent gave back."""
    found = []
    for place, call in enumerate(calls):
        later = [call.said[1:], *(each.sent[::-1] for each in calls[place + 1 :])]
        for asked in (call.said[0].tool_calls or []) if call.said else []:
            results = (m.text for sent in later for m in sent if m.tool_call_id == asked.id)
            result = next(results, None)
            found.append(asked.model_dump() | ({} if result is None else {"result": result}))
    return found


def _is_among(reported: Json, seen: list[Json]) -> bool:
    def described(calls: list[Json]) -> list[object]:
        made = (
            call for message in reported_calls(calls) or [] for call in message.tool_calls or []
        )
        return [(call.function.name, call.arguments) for call in made]

    return described([reported])[0] in described(seen)


@asynccontextmanager
async def open_recorder(
    entry: TargetEntry, settings: Settings, secrecy: Secrecy, unproven_trials: int
) -> AsyncIterator[Recorder]:
    """`unproven_trials` are the run's trials, or 0 if an earlier sitting has recorded one."""
    async with Gateway(find_upstreams(entry, settings), settings.environment) as gateway:
        yield Recorder(gateway, entry, secrecy, unproven_trials)
