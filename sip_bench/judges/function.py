"""A team's own Python function gives the score."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from sip_bench.core.errors import BadReply, InputError
from sip_bench.core.json_values import as_text, parse_json
from sip_bench.core.project import FILE, JudgeEntry, unchanged
from sip_bench.core.records import Answer, Case, FunctionJudge, Json, Scale, Score, Usage
from sip_bench.core.records.transcripts import TOOL_USE, UNFINISHED, calls_made, simulated
from sip_bench.core.secrecy import Secrecy
from sip_bench.core.settings import Settings
from sip_bench.core.text import fingerprint, trim
from sip_bench.judges.protocol import Scorer, Scores, explained
from sip_bench.llm.caller import Caller
from sip_bench.llm.replies import Reply
from sip_bench.processes.child import Invocation
from sip_bench.processes.code_hash import load_function
from sip_bench.processes.pools import function_pool

DEFAULT_PROCESSES = 16
"""A run of a hosted model has a hundred calls in flight, which would be too many processes."""


def code_hash(judge: FunctionJudge, settings: Settings) -> str:
    entry = _entry(judge, settings)
    return entry.token if entry.callable else load_function(entry, settings.of_judge(judge.name))


@asynccontextmanager
async def open_function(judge: FunctionJudge, settings: Settings) -> AsyncIterator[Scorer]:
    entry, secrecy = _entry(judge, settings), Secrecy(settings)
    size = entry.concurrency or DEFAULT_PROCESSES
    processes = asyncio.Semaphore(size)

    async def score(case: Case, answer: Answer, caller: Caller) -> Scores:
        trial = {
            "input": case.input,
            "output": answer.output,
            "expected": case.expectation.expected,
            "truth": case.truth,
            **({"extra": answer.extra} if answer.extra else {}),
            **_what_it_did(case, answer),
        }

        async def perform() -> Reply:
            return _reply(await pool.call(trial), trial, secrecy)

        key = fingerprint(judge.name, judge.code_hash, trial)
        read = partial(_scores, scale=judge.scale)
        async with processes:
            return read((await caller.external("judge", judge.name, key, perform, read)).reply)

    async with function_pool(entry, settings.of_judge(judge.name), size) as pool:
        yield score


def _what_it_did(case: Case, answer: Answer) -> Json:
    """Nothing for a plain answer, whose output tells it all."""
    calls = calls_made(answer, case.input)
    if not (calls or simulated(answer) or {TOOL_USE, UNFINISHED, "tool_calls"} & {*answer.extra}):
        return {}
    return {
        "tool_calls": [
            {"name": call.function.name, "arguments": call.arguments, "result": result}
            for call, result in calls
        ],
        "transcript": [message.model_dump() for message in answer.transcript],
    }


def _entry(judge: FunctionJudge, settings: Settings) -> JudgeEntry:
    if judge.definition is None:
        return JudgeEntry.spelled(judge.name)
    entry = unchanged(settings.project.judges, judge.name, judge.definition)
    if entry.scale != judge.scale:
        low, high = judge.scale
        raise InputError(
            f'"{judge.name}" in {FILE} has changed: the run uses the scale [{low:g}, {high:g}]. '
            "Change it back, or start a new run with the new one."
        )
    return entry


def _reply(exchange: Invocation, sent: Json, secrecy: Secrecy) -> Reply:
    text, fault = "", exchange.fault
    if fault is None:
        try:
            text = json.dumps(secrecy.answer(parse_json(exchange.text)), ensure_ascii=False)
        except ValueError as error:
            fault = f"Its result is not a score: {error}."
    flaw = fault and secrecy.fault(fault, exchange.log)
    usage = Usage(prompt_tokens=0, completion_tokens=0)
    return Reply(
        text=text, flaw=flaw, usage=usage, cost_usd=0, latency_ms=exchange.latency_ms, sent=sent
    )


def _scores(text: str, scale: Scale) -> Scores:
    """Other numbers are further scores, and whatever else it gave goes with its reason."""
    result = json.loads(text)
    given = result if isinstance(result, dict) else {"score": result}
    value, (low, high) = given.pop("score", None), scale
    if isinstance(value, bool):
        value = high if value else low
    if not isinstance(value, int | float) or not low <= value <= high:
        raise BadReply(
            f"It must give True, False, a number from {low:g} to {high:g}, or a dict with one as "
            f'its "score". It gave {trim(text, 200)}.'
        )
    reasons = [
        as_text(given.pop("reason", None) or f"The function gave {value:g}, with no reason.")
    ]
    if isinstance(given.get("scores"), dict):
        given |= given.pop("scores")
    others = {}
    for name, other in given.items():
        if isinstance(other, bool):
            others[name] = Score(value=scale[other])
        elif isinstance(other, int | float) and abs(other) < 1e300:
            others[name] = Score(value=other)
        else:
            reasons.append(f"{name}: {as_text(other)}")
    return others | explained("function", value, "\n".join(reasons))
