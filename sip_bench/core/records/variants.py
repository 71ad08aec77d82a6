"""What is under test."""

from typing import Any, Literal

from pydantic import Field

from sip_bench.core.json_values import as_text
from sip_bench.core.records.base import Json, Record
from sip_bench.core.records.model_settings import ModelSettings
from sip_bench.core.records.targets import BuiltIn, OwnAgent, TargetSpec, parse_target

DEFAULT_MAX_STEPS = 8
DEFAULT_MAX_TURNS = 6
NO_USER = "none"
"""In place of a model, to do without the baseline's simulated user."""


class Prompt(Record):
    name: str
    text: str
    source: Literal["built-in", "local", "langfuse", "file"] = "built-in"
    version: int | None = None
    label: str | None = None
    file: str | None = None
    """The name of the file that it was read from."""


class ToolHandler(Record):
    """What answers the calls of one tool: a function, or else a fixed result."""

    function: str | None = None
    code_hash: str | None = None
    result: Any = None


class SimulatedUser(Record):
    """It is part of the measure, so two runs can be compared only if they had the same one."""

    model: str
    endpoint: str | None = None
    max_turns: int = DEFAULT_MAX_TURNS
    prompt: str
    """Only the prompt's text is kept, since where the text was kept makes no other user."""


class Variant(ModelSettings):
    """Everything that can change an answer, frozen when its run starts."""

    target: str
    """The name that a person knows it by."""
    spec: TargetSpec = Field(default_factory=lambda fields: parse_target(fields["target"]))
    record: bool = False
    """Its own agent's model calls go through the gateway, which puts these settings into them."""
    endpoint: str | None = None
    """The address of its models. A database of version 3 lacks it."""
    prompts: dict[str, Prompt] = {}
    tools: list[Json] = []
    """Their definitions, in OpenAI's chat format."""
    tools_column: str | None = None
    """The column that holds each case's own definitions."""
    tool_handlers: dict[str, ToolHandler] = {}
    max_steps: int | None = None
    """How often the model may be asked in one turn."""
    user: SimulatedUser | None = None
    environment: dict[str, str] = {}
    """The settings that choose a model or a prompt, as they stood when it was frozen.

    They change no answer by themselves. A candidate reads them to see which have changed since.
    """

    @property
    def agent(self) -> OwnAgent | None:
        """The team's own code, if that is the target."""
        return self.spec if isinstance(self.spec, OwnAgent) else None

    @property
    def options(self) -> Json:
        """A built-in target's own options."""
        return self.spec.options if isinstance(self.spec, BuiltIn) else {}

    def settings(self) -> Json:
        """All that is set but its prompts, flat, so that two variants can be held side by side."""
        nested = {"spec", "prompts", "params", "tools", "tool_handlers", "user", "environment"}
        found: Json = {"target": self.target}
        if agent := self.agent:
            found |= agent.model_dump(exclude={"mapping"}, exclude_defaults=True) | agent.mapping
            if agent.definition == self.target:
                del found["definition"]
        found |= self.model_dump(exclude=nested, exclude_defaults=True)
        found |= {f"parameter {name}": as_text(value) for name, value in self.params.items()}
        for tool in self.tools:
            rest = dict(tool["function"])
            found[f"tool {rest.pop('name')}"] = rest
        for name, by in self.tool_handlers.items():
            source = f"{by.function} (code {by.code_hash})" if by.function else by.result
            found[f"result of {name}"] = source
        if self.user:
            found["simulated user"] = f"{self.user.model}, up to {self.user.max_turns} turns"
        return found | self.options

    def diff(self, before: "Variant") -> dict[str, tuple[Any, Any]]:
        """Each setting that differs, with its old and its new value. None stands for unset.

        A prompt whose text differs is listed as `prompt NAME`, with the two `Prompt`s.
        """
        old, new = before.settings(), self.settings()
        found = {n: (old.get(n), new.get(n)) for n in old | new if old.get(n) != new.get(n)}
        if not (before.endpoint and self.endpoint):
            found.pop("endpoint", None)
        # A built-in target shares no prompts with another, which the change of target says.
        if before.target == self.target or (before.agent and self.agent):
            for name in before.prompts | self.prompts:
                theirs, ours = before.prompts.get(name), self.prompts.get(name)
                if (theirs and theirs.text) != (ours and ours.text):
                    found[f"prompt {name}"] = (theirs, ours)
        return found
