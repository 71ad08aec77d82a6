"""Reading what a target did from its answer's transcript."""

from typing import NamedTuple

from sip_bench.core.records.base import Json
from sip_bench.core.records.messages import Message, ToolCall
from sip_bench.core.records.trials import Answer

SIMULATED_USER = "simulated_user"
"""In an answer's extra: how the user `opened`, the `turns` taken, and why they `ended`."""
TOOL_USE = "tool_use"
"""In an answer's extra: the tools that were `offered`, and why any calls were `invalid`."""
CALLS_SEEN = "tool_calls_seen"
"""In the extra of an agent's answer: how many calls of tools it reported, or was seen to make."""
UNWATCHED = "unwatched"
"""In the extra of a recorded agent's answer, if a call that went round the gateway would not show.
It lists the programs and libraries that could not be watched, where those are known.
"""
UNFINISHED = "unfinished"
"""In the extra of a trial that acted and gave no answer: the `turns` begun, and its `outcome`."""


class Turn(NamedTuple):
    asked: str
    """In the user's own words, without any template."""
    messages: list[Message]
    """The target's own, and its tools' results."""


def simulated(answer: Answer) -> Json | None:
    match answer.extra.get(SIMULATED_USER):
        case {"opened": str(), "turns": int()}:
            return dict(answer.extra[SIMULATED_USER])
    return None


def turns_in(answer: Answer, case_input: Json) -> list[Turn]:
    """Without what the case or a prompt supplied, such as earlier calls of tools."""
    user, transcript = simulated(answer), answer.transcript
    number = user["turns"] if user else max(1, len(case_input.get("turns", ())))
    match answer.extra.get(UNFINISHED):
        case {"turns": int(begun), "outcome": str()}:
            number = begun
    starts = [n for n, message in enumerate(transcript) if message.role == "user"][-number:] or [-1]
    roles = [message["role"] for message in case_input.get("messages", [])]
    given = roles[::-1].index("user") if "user" in roles else len(roles)
    ends = [*starts[1:], len(transcript)]
    first = user["opened"] if user else case_input.get("input", "")
    return [
        Turn(first, transcript[starts[0] + 1 + given : ends[0]]),
        *(
            Turn(transcript[a].text, transcript[a + 1 : b])
            for a, b in zip(starts[1:], ends[1:], strict=True)
        ),
    ]


def dialogue(transcript: list[Message]) -> list[Message]:
    """Without its instructions. Nothing for a plain question and answer, which a case shows."""
    said = [message for message in transcript if message.role not in ("system", "developer")]
    return said if len(said) > 2 or any(message.tool_calls for message in said) else []


def calls_made(answer: Answer, case_input: Json) -> list[tuple[ToolCall, str | None]]:
    """The target's own, each with its result."""
    return [call for turn in turns_in(answer, case_input) for call in tool_calls_in(turn.messages)]


def shows_calls(answer: Answer) -> bool:
    """Whether an agent told of its calls of tools, even to say that it made none."""
    return CALLS_SEEN in answer.extra or "tool_calls" in answer.extra


def tool_calls_in(messages: list[Message]) -> list[tuple[ToolCall, str | None]]:
    """Each with its result, if it has one. Some servers give every step's calls the same ids."""
    found: list[tuple[ToolCall, str | None]] = []
    for message in messages:
        found += [(call, None) for call in message.tool_calls or []]
        for place, (call, result) in enumerate(found):
            if result is None and call.id == message.tool_call_id:
                found[place] = call, message.text
                break
    return found
