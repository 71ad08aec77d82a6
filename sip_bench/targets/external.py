"""A team's own agent: an HTTP endpoint, a Python function or a command."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sip_bench.core.errors import BadReply, InputError, Outage
from sip_bench.core.json_values import as_text
from sip_bench.core.project import FILE, TargetEntry, unchanged
from sip_bench.core.records import Answer, Call, Case, Json, Message, Variant
from sip_bench.core.records.targets import spells_out_code
from sip_bench.core.secrecy import Secrecy
from sip_bench.core.settings import Settings
from sip_bench.core.text import fingerprint
from sip_bench.llm.caller import Caller, valid
from sip_bench.llm.provider_errors import Dropped, ProviderError, Untrusted
from sip_bench.llm.quotes import UNKNOWN
from sip_bench.llm.replies import Reply
from sip_bench.llm.retries import with_retries
from sip_bench.llm.throttle import Throttle
from sip_bench.processes.child import Invocation
from sip_bench.processes.code_hash import load_function, own_files
from sip_bench.processes.pools import CommandPool, find_program, function_pool
from sip_bench.targets import mapping
from sip_bench.targets.answers import read_exchange, reported_calls
from sip_bench.targets.conversation import converse, own_opening
from sip_bench.targets.gateway.rewriting import Rewriter, models_named
from sip_bench.targets.gateway.upstreams import find_upstreams, refuse_proxied_loopback
from sip_bench.targets.prompt import system_message
from sip_bench.targets.protocol import OutputShape, Respond

if TYPE_CHECKING:
    from sip_bench.targets.gateway.recorder import Recorder
    from sip_bench.targets.gateway.recording import Recording

RETRIES = 4
_MOST_IN_FLIGHT = 1000


def entry_of(variant: Variant, settings: Settings) -> TargetEntry:
    assert variant.agent
    if spells_out_code(variant.target):
        return TargetEntry.spelled(variant.target)
    entry = unchanged(settings.project.targets, variant.target, variant.agent.definition)
    if entry.spec != variant.spec:
        raise InputError(
            f'The settings of "{variant.target}" in {FILE} have changed since the run '
            "began. Change them back, or start a new run."
        )
    return entry


def check_entry(
    entry: TargetEntry,
    settings: Settings,
    cases: Sequence[Case] = (),
    variant: Variant | None = None,
) -> None:
    """Find what can be found wrong without making a call."""
    if Secrecy(settings, entry.variables(settings).values()).holds_key(
        f"{entry.definition} {entry.body}"
    ):
        raise InputError(
            "The target holds one of your keys, which would be stored with the run. "
            f"Pass it in a header of {FILE}, or read it from the environment."
        )
    entry.seconds(settings)
    mapping.check(entry, cases, recorded=bool(variant and variant.record))
    if variant and variant.record:
        refuse_proxied_loopback(entry, settings)
        upstreams = find_upstreams(entry, settings)
        if variant.model:
            models_named(variant.model, upstreams.values(), settings)  # It refuses a foreign one.
    if entry.command:
        find_program(entry.arguments[0], settings)
    elif entry.function and not entry.callable:
        load_function(entry, settings)


def may_report_cost(entry: TargetEntry, settings: Settings) -> bool | None:
    """Whether an agent could say what it spent, or None if only its answers can show that."""
    if entry.cost or entry.answer:
        return entry.cost is not None
    files = own_files(entry, settings)
    return any(b"cost_usd" in file.read_bytes() for file in files) if files else None


@asynccontextmanager
async def open_agent(
    variant: Variant, shape: OutputShape, settings: Settings, unproven_trials: int
) -> AsyncIterator[Respond]:
    entry, recorder = entry_of(variant, settings), None
    secrecy = Secrecy(settings, entry.variables(settings).values())
    in_flight = entry.concurrency or _MOST_IN_FLIGHT
    async with AsyncExitStack() as stack:
        if variant.record:
            from sip_bench.targets.gateway.recorder import open_recorder  # It loads aiohttp.

            opening = open_recorder(entry, settings, secrecy, unproven_trials)
            recorder = await stack.enter_async_context(opening)
        service = await stack.enter_async_context(_service(entry, in_flight, settings))
        yield _Agent(entry, service.call, shape, secrecy, Throttle(in_flight), recorder).answer


def _service(entry: TargetEntry, in_flight: int, settings: Settings) -> Any:
    if entry.url:
        from sip_bench.targets.endpoint import AgentEndpoint  # aiohttp is slow to import

        return AgentEndpoint(entry.url, entry.filled_headers(settings), entry.seconds(settings))
    if entry.command:
        return CommandPool(entry.arguments, settings, entry.seconds(settings), in_flight)
    return function_pool(entry, settings, in_flight)


@dataclass(frozen=True)
class _Agent:
    entry: TargetEntry
    call: Callable[..., Awaitable[Invocation]]
    shape: OutputShape
    secrecy: Secrecy
    throttle: Throttle
    recorder: "Recorder | None"

    async def answer(self, case_input: Json, variant: Variant, caller: Caller) -> Answer:
        spoken: list[Message] = []
        rewriter = Rewriter(variant, caller.client.settings, system_message(case_input, variant))

        async def say(step: str, told: Json, messages: list[Message]) -> Answer:
            # It is not sent back the calls that it reported.
            spoken.extend(messages[-2:] if spoken else messages)
            sent = _so_far(told, spoken) if variant.user or "turns" in told else told
            try:
                call = await self._ask(step, sent, caller, rewriter)
            except BadReply as error:
                acted = reported_calls((error.extra or {}).get("tool_calls")) or []
                error.transcript = [*acted, *error.transcript]
                raise
            return _with_its_calls(json.loads(call.reply), dict(call.extra))

        return await converse(case_input, variant, caller, own_opening, say)

    async def _ask(self, step: str, told: Json, caller: Caller, rewriter: Rewriter) -> Call:
        name, errors = rewriter.variant.target, list[ProviderError]()
        sent = self._request(told, caller)
        # A body of the team's own may leave the history out, so that two turns look alike.
        key = fingerprint(name, sent) if self.entry.body is None else fingerprint(name, sent, step)

        async def perform(recording: "Recording | None" = None) -> Reply:
            if recording is None:
                exchange = await self.call(sent)
            elif self.entry.url or self.entry.callable:
                with recording.base_url() as address:
                    addressed = self._request(told | {mapping.BASE_URL: address}, caller)
                    exchange = recording.without_address(await self.call(addressed))
            else:
                exchange = recording.without_address(await self.call(sent, recording.attached))
            paths = mapping.paths_of(self.entry)
            return read_exchange(exchange, sent, self.shape, self.secrecy, paths)

        async def attempt() -> Call:
            async with self.throttle.slot():
                if self.recorder is None:
                    return await caller.external(step, name, key, perform, str, UNKNOWN)
                asker = replace(caller, fresh=False) if errors else caller  # A try may have paid.
                return valid(await self.recorder.ask(step, key, asker, rewriter, perform))

        def worth_trying(error: ProviderError, _: int) -> bool:
            errors.append(error)
            return len(errors) <= RETRIES and not isinstance(error, Untrusted)

        try:
            return await with_retries(attempt, worth_trying, caller.client.pause)
        except ProviderError as last:
            # An agent that this request brought down turns the later tries away.
            if dropped := next((e for e in errors if isinstance(e, Dropped)), None):
                raise BadReply(self.secrecy.error(f"{step}: {dropped.message}")) from None
            raise Outage(self.secrecy.error(_unanswered(name, last))) from None

    def _request(self, told: Json, caller: Caller) -> Any:
        if self.entry.body is None:
            return told
        return mapping.request_body(self.entry.body, told, fingerprint(dict(caller.origin))[:32])


def _with_its_calls(output: Any, extra: Json) -> Answer:
    """Calls that cannot be read stay among the extras, where a check of tools will find them."""
    beside = extra if "tool_calls" in extra or not isinstance(output, dict) else dict(output)
    if acted := reported_calls(beside.get("tool_calls")):
        del beside["tool_calls"]
    said = [*acted, Message(role="assistant", content=as_text(output))] if acted else []
    return Answer(output=output, transcript=said, extra=extra)


def _so_far(case_input: Json, messages: list[Message]) -> Json:
    """What the agent is sent: the case's input, without the turns that are still to come."""
    variables = case_input.get("variables", {})
    chat = [message.model_dump() for message in messages]
    return {"input": messages[-1].text, "messages": chat, "variables": variables}


def _unanswered(name: str, error: ProviderError) -> str:
    if isinstance(error, Untrusted):
        return f"{name} {error.message}."
    if error.status is None:
        return f"{name} could not be reached. Check that it is running. ({error.message})"
    return f"{name} was not available. (HTTP {error.status}: {error.message or 'no details'})"
