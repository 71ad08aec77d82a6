"""What a target is."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sip_bench.core.records import Answer, Case, Json, Message, Prompt, Variant
from sip_bench.core.settings import Settings
from sip_bench.llm.caller import Caller
from sip_bench.llm.requests import Request

Respond = Callable[[Json, Variant, Caller], Awaitable[Answer]]
"""It answers a case's input, and raises `BadReply` for its own faults, `Outage` for others."""


class TrialStep(NamedTuple):
    """One call that a trial will make, for the estimate."""

    name: str
    model: str | None
    """It is None for a team's own code."""
    prompt: Prompt | None
    stage: str | None = None
    """Steps that share one run at once."""
    optional: bool = False
    """It is part of a loop, which may end before it."""
    earlier_replies: int = 0
    """How many earlier replies are sent along with the case."""


class OutputShape(NamedTuple):
    """What a domain asks of a team's own agent."""

    read: Callable[[Any], Any] = lambda output: output
    """It completes an output, or raises `BadReply`."""
    marker: str | None = None
    """An object with this field is the output itself, with its cost beside it."""


def turn_names(variant: Variant, case_input: Json) -> list[str]:
    turns = variant.user.max_turns if variant.user else len(case_input.get("turns", ()))
    return [f"turn {number + 1}" for number in range(turns)] if turns > 1 else ["answer"]


def step_name(turn: str, step: int) -> str:
    return turn if step == 1 else f"{turn}, step {step}"


def _steps_of_turns(variant: Variant, case_input: Json) -> list[TrialStep]:
    prompt, steps = next(iter(variant.prompts.values()), None), list[TrialStep]()
    model = None if variant.agent else variant.model
    for turn, name in enumerate(turn_names(variant, case_input)):
        for step in range(variant.max_steps or 1):
            optional = step > 0 or (turn > 0 and variant.user is not None)
            steps.append(
                TrialStep(step_name(name, step + 1), model, prompt, None, optional, turn + step)
            )
    return steps


@dataclass(frozen=True, kw_only=True)
class Target:
    name: str
    title: str
    answer: Respond | None = None
    """It is None for a team's own code, which answers only while it is open."""
    from_case: Callable[[Case], Answer] | None = None
    """It reads an answer that the case already holds, in place of asking for one."""
    prompts: tuple[str, ...] = ()
    """The names of the prompts that it sends. The last is its main one."""
    reference: bool = False
    """A yardstick that needs no key, and never becomes the baseline by itself."""
    seeded: bool = False
    converses: bool = False
    """It can have tools and a simulated user."""
    recordable: bool = False
    """It is a team's own agent, whose model calls the gateway can see and change."""
    switches: tuple[str, ...] = ()
    """The yes-or-no options that it alone takes."""
    settle: Callable[[Variant, Json, Settings, Variant | None], Json] = lambda *_: {}
    """It gives the target's own options, from what was asked, the settings and the baseline."""
    steps: Callable[[Variant, Json], list[TrialStep]] = _steps_of_turns
    check: Callable[[Variant, Sequence[Case]], None] = lambda *_: None
    """It refuses a variant that could not answer these cases."""
    notes: Callable[[Variant, Sequence[Case]], list[str]] = lambda *_: []
    """It gives what a person should know before the variant answers these cases."""

    @property
    def external(self) -> bool:
        return self.answer is None and self.from_case is None

    @property
    def uses_model(self) -> bool:
        return bool(self.prompts)

    def models(self, variant: Variant) -> list[str]:
        """The models that we call for its trials before they are judged."""
        called = [None if variant.agent else variant.model]
        called += [step.model for step in self.steps(variant, {})]
        called.append(variant.user.model if variant.user else None)
        return [model for model in dict.fromkeys(called) if model]


def request_of(variant: Variant, messages: list[Message], tools: Sequence[Json] = ()) -> Request:
    assert variant.model
    return Request(**variant.model_settings(), messages=messages, tools=list(tools))
