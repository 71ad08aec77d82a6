"""A model that plays the user: it pursues a case's goal, as the case's persona."""

from collections.abc import Sequence

from pydantic import BaseModel, model_validator

from sip_bench.core.errors import CallError, InputError, Outage
from sip_bench.core.json_values import as_text
from sip_bench.core.records import CallRole, Case, Json, Message, Prompt, SimulatedUser
from sip_bench.core.text import count
from sip_bench.llm.caller import Caller
from sip_bench.llm.requests import Request
from sip_bench.prompts.catalogue import BuiltInPrompt
from sip_bench.prompts.templates import as_data, fill, fold

PROMPT = BuiltInPrompt(
    "simulated-user",
    "Simulated user: writes the user's next message",
    {
        "goal": "what the user wants",
        "persona": "who the user is",
        "conversation": "the messages so far",
    },
    ("Label this text `production`, then name a simulated user in both runs.", "runs"),
    package="sip_bench.targets",
)
_PRIVATE = ("goal", "persona")


class UserTurn(BaseModel):
    done: bool
    message: str

    @model_validator(mode="after")
    def _says_something(self) -> "UserTurn":
        if not (self.done or self.message.strip()):
            raise ValueError("a user who is not done must write a message")
        return self


async def next_turn(
    user: SimulatedUser, case_input: Json, seen: list[Message], turn: int, caller: Caller
) -> UserTurn:
    """A user who is done may still have a last message. Its faults are outages, not the agent's."""
    values = {name: as_data(_private(case_input, name)) for name in _PRIVATE}
    values["conversation"] = as_data([{each.role: each.readable} for each in seen])
    messages = fill(Prompt(name=PROMPT.name, text=user.prompt), values)
    request = Request(model=user.model, messages=messages, temperature=0)
    try:
        reply = await caller.in_role(CallRole.USER).ask(step_name(turn), request, UserTurn)
    except CallError as error:
        raise Outage(f"The simulated user failed. {error}") from None
    if not (seen or reply.message.strip()):
        raise Outage("The simulated user ended before it had said anything.")
    return UserTurn(done=reply.done, message=reply.message.strip())


def step_name(turn: int) -> str:
    return f"simulated user, turn {turn}"


def opens(case_input: Json) -> bool:
    """Whether the user writes the first message. A file's only column is taken for its input."""
    asked = case_input.get("input")
    return not case_input.get("messages") and (not asked or asked == _private(case_input, "goal"))


def told(case_input: Json, first_message: str) -> Json:
    """The case as its target gets it: what the user wants, it must learn by asking."""
    columns = case_input.get("variables", {}).items()
    variables = {name: value for name, value in columns if fold(name) not in _PRIVATE}
    return case_input | {"input": first_message, "variables": variables}


def check(cases: Sequence[Case]) -> None:
    if aimless := [case for case in cases if not _private(case.input, "goal").strip()]:
        raise InputError(
            f'A simulated user needs a column "goal", which is empty or missing in '
            f'{count(len(aimless), "case")}, such as "{aimless[0].id}". Say what the user wants.'
        )
    if scripted := next((case for case in cases if case.input.get("turns")), None):
        raise InputError(
            f'Case "{scripted.id}" has its own turns, which leaves a simulated user nothing to say.'
        )


def _private(case_input: Json, name: str) -> str:
    columns = case_input.get("variables", {}).items()
    return next((as_text(value) for header, value in columns if value and fold(header) == name), "")
