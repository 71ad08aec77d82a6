"""Taking a target through a case's turns, so that it never sees one that is still to come."""

from collections.abc import Awaitable, Callable

from sip_bench.core.errors import BadReply, CallError
from sip_bench.core.json_values import as_text
from sip_bench.core.records import Answer, Json, Message, Outcome, Variant
from sip_bench.core.records.transcripts import (
    CALLS_SEEN,
    SIMULATED_USER,
    TOOL_USE,
    UNFINISHED,
    tool_calls_in,
)
from sip_bench.llm.caller import Caller
from sip_bench.targets import simulated_user
from sip_bench.targets.protocol import turn_names
from sip_bench.targets.tool_definitions import offered, problem_with, tool_names

Say = Callable[[str, Json, list[Message]], Awaitable[Answer]]
"""A function that takes one turn, given its name, the case's input and the messages so far.

The answer's transcript is the messages that the turn added, if it did more than reply.
"""


async def converse(
    case_input: Json,
    variant: Variant,
    caller: Caller,
    opening: Callable[[Json], list[Message]],
    say: Say,
) -> Answer:
    """With several turns, each extra is a list, with an item for each.

    So is the output of a case's own turns. With a simulated user it is all the replies as one
    text, so that a check cannot miss what was said before the goodbye.
    """
    user, told = variant.user, case_input
    if user:
        first = case_input.get("input", "")
        if simulated_user.opens(case_input):
            first = (await simulated_user.next_turn(user, case_input, [], 1, caller)).message
        told = simulated_user.told(case_input, first)
    messages, replies = opening(told), list[Answer]()
    seen = [m for m in own_opening(told) if m.role in ("user", "assistant") and m.content]
    start, steps, begun = len(messages), turn_names(variant, case_input), 0
    is_done = False

    def noted(transcript: list[Message], ended: str) -> Json:
        notes: Json = {}
        if user:
            notes[SIMULATED_USER] = {"opened": first, "turns": begun, "ended": ended}
        if variant.tools or variant.tools_column:
            notes[TOOL_USE] = _tool_use(transcript[start:], offered(variant, case_input))
        if variant.agent and (made := tool_calls_in(transcript[start:])):
            notes[CALLS_SEEN] = len(made)
        return notes

    try:
        for turn, step in enumerate(steps, 1):
            if turn > 1:
                if user is None:
                    text = case_input["turns"][turn - 1]
                else:
                    said = await simulated_user.next_turn(user, case_input, seen, turn, caller)
                    text, is_done = said.message, said.done
                    if not text:
                        break
                messages.append(Message(role="user", content=text))
                seen.append(messages[-1])
            begun = turn
            replies.append(await say(step, told, list(messages)))
            seen.append(Message(role="assistant", content=as_text(replies[-1].output)))
            messages += replies[-1].transcript or seen[-1:]
            if is_done:  # Its last message may be the consent that the agent was waiting for.
                break
    except CallError as error:
        error.transcript, error.extra = [*messages, *error.transcript], None
        if error.transcript[start:]:
            outcome = Outcome.FAILED if isinstance(error, BadReply) else Outcome.UNSCORED
            unfinished = {UNFINISHED: {"turns": begun, "outcome": outcome.value}}
            error.extra = noted(error.transcript, "by an error") | unfinished
        raise
    output, extra = replies[0].output, replies[0].extra
    if len(replies) > 1:
        output = [reply.output for reply in replies]
        extra = {n: [r.extra.get(n) for r in replies] for reply in replies for n in reply.extra}
    if user:
        output = "\n\n".join(as_text(reply.output) for reply in replies)
    extra = extra | noted(messages, "done" if is_done else "out of turns")
    return Answer(output=output, transcript=messages, extra=extra)


def _tool_use(added: list[Message], tools: list[Json]) -> Json:
    """The calls are checked here, since a judge is not told of the variant's schemas."""
    problems = (problem_with(call, tools) for each in added for call in each.tool_calls or [])
    return {"offered": tool_names(tools), "invalid": list(filter(None, problems))}


def own_opening(case_input: Json) -> list[Message]:
    """The messages that the case itself starts with: none, if it has only variables."""
    asked = [Message(role="user", content=case_input["input"])] if case_input.get("input") else []
    return [Message(**each) for each in case_input.get("messages", [])] or asked
