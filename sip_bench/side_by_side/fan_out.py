"""Sending one message to every model, and storing the answers as they grow."""

import asyncio
from contextlib import AsyncExitStack

import anyio

from sip_bench.core.errors import Stopped
from sip_bench.core.records import CallRole, Progress
from sip_bench.core.settings import Settings
from sip_bench.llm.caller import together
from sip_bench.llm.client import ModelClient
from sip_bench.runs.ledger import Ledger
from sip_bench.side_by_side.lane import Lane
from sip_bench.side_by_side.phone import Phone
from sip_bench.store import side_by_side as stored
from sip_bench.store.database import Database
from sip_bench.store.side_by_side import SideBySide
from sip_bench.targets.tool_definitions import tool_names
from sip_bench.targets.tool_loop import handlers_for, open_toolbox

_SAVE_SECONDS = 0.2


def send(
    db: Database, settings: Settings, side_by_side: SideBySide, phone: Phone, progress: Progress
) -> SideBySide:
    """Get the answers of a stored side-by-side. If `progress` raises `Stopped`, they end early."""
    asyncio.run(_send(db, settings, side_by_side, phone, progress))
    return stored.find(db, side_by_side.id)


async def _send(
    db: Database, settings: Settings, side_by_side: SideBySide, phone: Phone, progress: Progress
) -> None:
    async def save() -> bool:
        answers = [lane.answer() for lane in lanes]
        wanted = await asyncio.to_thread(stored.save_answers, db, side_by_side.id, answers)
        try:
            progress("Answers", sum(answer.ended for answer in answers), len(answers))
        except Stopped:
            return False
        return wanted

    async with AsyncExitStack() as stack:
        handlers = handlers_for(tool_names(side_by_side.tools), settings)
        toolbox = await stack.enter_async_context(
            open_toolbox(handlers, settings, phone.mask_personal)
        )
        lanes = []
        for answer in side_by_side.answers:
            # A client halts as a whole, so each model has its own.
            client = await stack.enter_async_context(ModelClient(settings, 1))
            caller = Ledger(db, client).caller(
                CallRole.SIDE_BY_SIDE, contest_id=side_by_side.id, fresh=True
            )
            lanes.append(Lane(answer.model, side_by_side, caller, toolbox, phone))
        race = asyncio.create_task(_race(lanes, 1 if side_by_side.sequential else len(lanes)))
        try:
            while (await asyncio.wait([race], timeout=_SAVE_SECONDS))[1] and await save():
                pass
        finally:
            for lane in lanes:
                lane.stop()
            await race
            await save()


async def _race(lanes: list[Lane], at_once: int) -> None:
    for lane in lanes:
        await asyncio.to_thread(lane.prepare)
    anyio.current_time()  # or the SDK would load anyio's backend on the first model's clock
    turns = asyncio.Semaphore(at_once)
    await together(*(lane.run(turns) for lane in lanes))
