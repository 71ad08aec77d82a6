"""Sending one message to every model, and storing the answers as they grow."""

import asyncio
import threading
from contextlib import AsyncExitStack, suppress

import anyio

from sip_bench.core.errors import Stopped
from sip_bench.core.records import CallRole, Job, JobKind, Progress
from sip_bench.core.settings import Settings
from sip_bench.core.text import count
from sip_bench.llm.caller import together
from sip_bench.runs.jobs import ActiveJob, new_job, running
from sip_bench.runs.workspace import Workspace
from sip_bench.side_by_side.models import estimate
from sip_bench.side_by_side.phone import Phone
from sip_bench.side_by_side.responder import Responder
from sip_bench.store import side_by_side as stored
from sip_bench.store.side_by_side import SideBySide
from sip_bench.targets.tool_definitions import tool_names
from sip_bench.targets.tool_loop import handlers_for, open_toolbox

_SAVE_SECONDS = 0.2


def job_for(settings: Settings, draft: SideBySide, max_cost: float | None = None) -> Job:
    """Make the job. Its title has no message and no model, so a blind vote stays blind."""
    expected = estimate([answer.model for answer in draft.answers], draft.messages, settings)
    title = f"A side-by-side of {count(len(draft.answers), 'model')}"
    return new_job(JobKind.SIDE_BY_SIDE, title, expected, max_cost, subject_id=draft.id)


def send(
    ws: Workspace,
    job: Job,
    side_by_side: SideBySide,
    phone: Phone,
    progress: Progress,
    stop_event: threading.Event | None = None,
) -> SideBySide:
    """Get the answers of a stored side-by-side. A stop keeps those that have begun."""
    with suppress(_Unanswered), running(ws, job, progress, stop_event) as active:
        asyncio.run(_send(ws, side_by_side, phone, active))
        if active.stop_event.is_set():
            raise _Unanswered("It was stopped before every answer was complete.")
        if not stored.find(ws.db, side_by_side.id).good_answers:
            raise _Unanswered("No model answered. Each one's card gives its cause.")
    return stored.find(ws.db, side_by_side.id)


class _Unanswered(Stopped):
    """Gives the job its cause. The answers themselves are still the result."""


async def _send(ws: Workspace, side_by_side: SideBySide, phone: Phone, job: ActiveJob) -> None:
    db, settings = ws.db, ws.settings

    async def save() -> bool:
        answers = [responder.answer() for responder in responders]
        if not await asyncio.to_thread(stored.save_answers, db, side_by_side.id, answers):
            job.stop_event.set()
        try:
            job.progress("Answers", sum(answer.ended for answer in answers), len(answers))
        except Stopped:
            return False
        return True

    async with AsyncExitStack() as stack:
        handlers = handlers_for(tool_names(side_by_side.tools), settings)
        toolbox = await stack.enter_async_context(
            open_toolbox(handlers, settings, phone.mask_personal)
        )
        responders = []
        # A client halts as a whole, so each model has its own.
        ledgers = await stack.enter_async_context(job.ledgers(len(side_by_side.answers), 1))
        for answer, ledger in zip(side_by_side.answers, ledgers, strict=True):
            caller = ledger.caller(CallRole.SIDE_BY_SIDE, contest_id=side_by_side.id, fresh=True)
            responders.append(Responder(answer.model, side_by_side, caller, toolbox, phone))
        race = asyncio.create_task(
            _race(responders, 1 if side_by_side.sequential else len(responders))
        )
        try:
            while (await asyncio.wait([race], timeout=_SAVE_SECONDS))[1] and await save():
                pass
        finally:
            for responder in responders:
                responder.stop()
            await race
            await save()


async def _race(responders: list[Responder], at_once: int) -> None:
    for responder in responders:
        await asyncio.to_thread(responder.prepare)
    anyio.current_time()  # or the SDK would load anyio's backend on the first model's clock
    turns = asyncio.Semaphore(at_once)
    await together(*(responder.run(turns) for responder in responders))
