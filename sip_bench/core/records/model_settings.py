"""The settings of a model, declared once for the flags, the form, the file and the request."""

from typing import Annotated

from pydantic import ConfigDict, Field

from sip_bench.core.records.base import Json, Record

DEFAULT_TEMPERATURE = 0.7
RESERVED = ("model", "messages", "input", "tools", "stream", "stream_options", "n")
"""The fields of a request that no parameter may set."""


class ModelSettings(Record):
    """A setting that is None is not sent, so the model uses its own default."""

    model_config = ConfigDict(extra="forbid")

    model: Annotated[str | None, Field(title="Model", description="The model under test.")] = None
    temperature: Annotated[
        float | None,
        Field(
            title="Temperature",
            description=f"How much the answers vary. Default: {DEFAULT_TEMPERATURE}.",
            ge=0,
            le=2,
        ),
    ] = None
    reasoning_effort: Annotated[
        str | None, Field(title="Reasoning effort", description="As the model takes it: low, high…")
    ] = None
    seed: Annotated[
        int | None,
        Field(title="Seed", description="Sent to the model, or used by the target chance."),
    ] = None
    max_tokens: Annotated[
        int | None,
        Field(
            title="Max tokens",
            description="The limit on a reply's tokens, thinking included.",
            ge=1,
            le=10_000_000,
        ),
    ] = None
    params: Annotated[
        Json,
        Field(title="Parameters", description="NAME=JSON, a further field of each request."),
    ] = {}

    def model_settings(self) -> Json:
        """The settings that are set, without the fields that a subclass adds."""
        return self.model_dump(include=set(ModelSettings.model_fields), exclude_defaults=True)
