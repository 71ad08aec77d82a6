"""Letting a model call tools until it answers."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from sip_bench.core.errors import BadReply, CallError
from sip_bench.core.json_values import as_text, parse_json
from sip_bench.core.project import unchanged
from sip_bench.core.records import Json, Message, ToolCall, ToolHandler, Usage
from sip_bench.core.records.calls import TOOL_STEP
from sip_bench.core.secrecy import Secrecy
from sip_bench.core.settings import Settings
from sip_bench.core.text import count, fingerprint, trim
from sip_bench.llm.caller import Caller
from sip_bench.llm.replies import Reply
from sip_bench.llm.structured import without_thinking
from sip_bench.processes.child import Invocation
from sip_bench.processes.code_hash import load_function
from sip_bench.processes.pools import function_pool
from sip_bench.targets.tool_definitions import problem_with

MOST_RESULT_BYTES = 100_000
_DEFAULT_PROCESSES = 4

Ask = Callable[[int, list[Message]], Awaitable[Message]]
"""Gets the model's next message. It is told the number of the step, from 1."""


def handlers_for(names: Iterable[str], settings: Settings) -> dict[str, ToolHandler]:
    """Give the handler of each of these tools that the project defines, as it is now."""
    handlers = {}
    for name in (name for name in names if name in settings.project.tools):
        entry = settings.project.tools[name]
        if entry.function is None:
            handlers[name] = ToolHandler(result=entry.result)
        else:
            code = entry.token if entry.callable else load_function(entry, settings)
            handlers[name] = ToolHandler(function=entry.definition, code_hash=code)
    return handlers


@dataclass(frozen=True)
class Toolbox:
    handlers: Mapping[str, ToolHandler]
    functions: Mapping[str, tuple[Callable[[Json], Awaitable[Invocation]], asyncio.Semaphore]]
    secrecy: Secrecy
    mask: Callable[[str], str]
    """Applied to each result before it is stored or sent."""

    async def work(
        self, messages: list[Message], tools: list[Json], max_steps: int, ask: Ask, caller: Caller
    ) -> list[Message]:
        """The messages that follow, the last of which is the answer.

        A call of an offered tool that has no handler is itself the answer.
        """
        added: list[Message] = []
        try:
            for step in range(1, max_steps + 1):
                added.append(await ask(step, [*messages, *added]))
                calls = added[-1].tool_calls or []
                if not calls or any(self._unhandled(call, tools) for call in calls):
                    return added
                for call in calls if step < max_steps else []:  # nobody would read those results
                    result = await self._result(call, tools, [*messages, *added], caller)
                    added.append(Message(role="tool", tool_call_id=call.id, content=result))
            raise BadReply(f"It was still calling tools after {count(max_steps, 'step')}.")
        except CallError as error:
            error.transcript = [*added, *error.transcript]
            raise

    def _unhandled(self, call: ToolCall, tools: list[Json]) -> bool:
        name = call.function.name
        return name not in self.handlers and any(t["function"]["name"] == name for t in tools)

    async def _result(
        self, call: ToolCall, tools: list[Json], so_far: list[Message], caller: Caller
    ) -> str:
        if problem := problem_with(call, tools):
            return _error(problem)
        name = call.function.name
        if name not in self.functions:
            return self.mask(as_text(self.handlers[name].result))
        (function, processes), arguments = self.functions[name], json.loads(call.function.arguments)

        async def perform() -> Reply:
            exchange = await function(arguments)
            return Reply(
                text=self.mask(self._read(exchange)),
                usage=Usage(prompt_tokens=0, completion_tokens=0),
                cost_usd=0,
                latency_ms=exchange.latency_ms,
                sent=arguments,
            )

        # By its place in the conversation, so that a resumed trial finds this very call.
        key = fingerprint(name, [message.model_dump() for message in so_far])
        async with processes:
            return (await caller.external(TOOL_STEP, name, key, perform, str)).reply

    def _read(self, exchange: Invocation) -> str:
        """A function's failure is a result too: what the model makes of it is under test."""
        if exchange.fault:
            return _error(self.secrecy.error(exchange.fault).partition("\n")[0])
        try:
            return trim(as_text(self.secrecy.answer(parse_json(exchange.text))), MOST_RESULT_BYTES)
        except ValueError as error:
            return _error(f"Its result is not JSON: {error}.")


@asynccontextmanager
async def open_toolbox(
    handlers: Mapping[str, ToolHandler], settings: Settings, mask: Callable[[str], str] = str
) -> AsyncIterator[Toolbox]:
    async with AsyncExitStack() as stack:
        functions = {}
        for name, handler in handlers.items():
            if handler.function:
                entry = unchanged(settings.project.tools, name, handler.function)
                size = entry.concurrency or _DEFAULT_PROCESSES
                pool = function_pool(entry, settings, size)
                await stack.enter_async_context(pool)
                functions[name] = pool.call, asyncio.Semaphore(size)
        yield Toolbox(handlers, functions, Secrecy(settings), mask)


def last_words(added: list[Message]) -> str:
    """The answer as text: what the model said last, and any calls that it ended on."""
    lines = [without_thinking(added[-1].text), *map(str, added[-1].tool_calls or [])]
    return "\n".join(filter(None, lines))


def _error(message: str) -> str:
    return json.dumps({"error": message}, ensure_ascii=False)
