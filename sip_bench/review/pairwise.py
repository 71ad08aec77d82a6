"""A model chooses between two answers. Judges favour one position, so it sees both orders."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from sip_bench.core.errors import CallError
from sip_bench.core.records import CallRole, JobKind, Message, Progress, Prompt
from sip_bench.core.records.votes import Opinion, Ruling
from sip_bench.core.settings import Settings
from sip_bench.core.text import count, fingerprint
from sip_bench.llm.caller import Caller, together
from sip_bench.llm.providers import usable_model
from sip_bench.llm.requests import Request
from sip_bench.prompts.templates import as_data, fill
from sip_bench.review.ballots import unsigned
from sip_bench.review.contests import SWAPPED, Contest, Pair
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls
from sip_bench.runs.jobs import ActiveJob, new_job, running
from sip_bench.runs.workspace import Workspace
from sip_bench.store import votes

PROMPT = "pairwise-judge"
_USUAL_REPLY_TOKENS = 150


class Preference(BaseModel):
    reason: str
    winner: Literal["first", "second", "tie"]


@dataclass(frozen=True)
class Judged:
    pairs: int
    problems: list[str]
    """The cause for each pair that got no ruling. Such a pair is left out, and is never a tie."""


def estimate(
    contests: Sequence[Contest], judge: str, prompt: Prompt, settings: Settings
) -> Estimate:
    """Estimate both orders of every pair, without any thinking that the model does."""
    sent = (_messages(c, pair, prompt, swapped=False) for c in contests for pair in c.pairs)
    planned = [Planned.sending(judge, each, _USUAL_REPLY_TOKENS, calls=2) for each in sent]
    return estimate_calls(settings, planned)


def judge_pairs(
    ws: Workspace,
    contests: Sequence[Contest],
    judge: str,
    prompt: Prompt,
    progress: Progress,
    stop_event: threading.Event | None = None,
    max_cost: float | None = None,
) -> Judged:
    """Ask for a ruling on each pair. Asking again pays only for what has changed or failed."""
    judge = usable_model(ws.settings, judge)
    pairs = [(contest, pair) for contest in contests for pair in contest.pairs]
    job = new_job(
        JobKind.PAIRWISE_JUDGING,
        f"Judging {count(len(pairs), 'pair')} of answers",
        estimate(contests, judge, prompt, ws.settings),
        max_cost,
        subject_id=contests[0].id,
        key=fingerprint([contest.id for contest in contests], judge, prompt.text),
    )

    async def judge_all(active: ActiveJob) -> list[CallError]:
        async def rule_on(each: tuple[Contest, Pair]) -> None:
            contest, pair = each
            caller = ledger.caller(CallRole.PAIRWISE_JUDGE, contest_id=contest.id)
            try:
                ruling = await _rule(caller, contest, pair, judge, prompt)
            except CallError:
                await asyncio.to_thread(votes.replace_ruling, ws.db, pair.match, judge, None)
                raise
            await asyncio.to_thread(votes.replace_ruling, ws.db, pair.match, judge, ruling)

        async with active.ledger() as ledger:
            return await active.for_each("Pairs judged", pairs, rule_on)

    with running(ws, job, progress, stop_event) as active:
        return Judged(len(pairs), list(map(str, asyncio.run(judge_all(active)))))


async def _rule(caller: Caller, contest: Contest, pair: Pair, judge: str, prompt: Prompt) -> Ruling:
    async def ask(*, swapped: bool) -> Opinion:
        messages = _messages(contest, pair, prompt, swapped=swapped)
        request = Request(model=judge, messages=messages, temperature=0)
        said = await caller.ask(PROMPT, request, Preference)
        return Opinion(winner=SWAPPED[said.winner] if swapped else said.winner, reason=said.reason)

    in_order, swapped = await together(ask(swapped=False), ask(swapped=True))
    return Ruling(**dict(pair.match), judge=judge, in_order=in_order, swapped=swapped)


def _messages(contest: Contest, pair: Pair, prompt: Prompt, *, swapped: bool) -> list[Message]:
    answers = [unsigned(contest, pair, text) for text in (pair.first_answer, pair.second_answer)]
    first, second = reversed(answers) if swapped else answers
    values = {"question": pair.prompt or pair.question, "first": first, "second": second}
    return fill(prompt, {name: as_data(text) for name, text in values.items()})
