"""What a person asks of a variant. Whatever is not asked is as in the baseline."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError, field_validator, model_validator

from sip_bench.core.errors import InputError
from sip_bench.core.json_values import parse_json
from sip_bench.core.parameters import read_params
from sip_bench.core.records import Json, Prompt
from sip_bench.core.records.model_settings import RESERVED, ModelSettings
from sip_bench.core.records.variants import DEFAULT_MAX_STEPS, DEFAULT_MAX_TURNS
from sip_bench.core.text import storable
from sip_bench.core.validation import first_problem

_OWN_FIELDS = {
    **{name: name for name in ("temperature", "reasoning_effort", "seed", "max_tokens")},
    "max_completion_tokens": "max_tokens",
}


class VariantOptions(ModelSettings):
    """Each field with a description is a flag of `run`, and a key of a variant in the project file.

    A value that is out of range, or a key that is unknown, raises `InputError`.
    """

    target: Annotated[
        str | None,
        Field(
            title="Target",
            description="idea-agent, title-baseline, chance, prompt, a URL, python:MODULE:NAME, "
            "command:… or column:NAME",
        ),
    ] = None
    prompt: Annotated[
        list[str],
        Field(title="Prompt", description="FILE, or NAME=FILE for one of several prompts."),
    ] = []
    tools: Annotated[
        list[Any] | str | Path,
        Field(title="Tools", description="A JSON file of tools, or the column with each case's."),
    ] = []
    max_steps: Annotated[
        int | None,
        Field(
            title="Max steps",
            description="How often a model with tools may be asked in a turn. "
            f"Default: {DEFAULT_MAX_STEPS}.",
            ge=1,
            le=100,
        ),
    ] = None
    user: Annotated[
        str | None,
        Field(
            title="Model that plays the user",
            description="A model that plays the user, from each case's goal and persona.",
        ),
    ] = None
    max_turns: Annotated[
        int | None,
        Field(
            title="Max turns",
            description=f"The limit on a simulated user's turns. Default: {DEFAULT_MAX_TURNS}.",
            ge=1,
            le=50,
        ),
    ] = None
    record: Annotated[
        bool,
        Field(
            title="Record its model calls",
            description="See your own agent's model calls, through a gateway on this machine.",
        ),
    ] = False
    skip_persona_regen: Annotated[
        bool,
        Field(title="Use the baseline's personas", description="Use the baseline's personas."),
    ] = False
    without: Annotated[
        list[str],
        Field(
            title="Without",
            description="A setting or a parameter of the baseline's to do without, such as seed.",
        ),
    ] = []
    prompts: dict[str, Prompt] = {}
    """Texts that are already at hand, by the name of the prompt that each stands for."""
    prompt_label: str | None = None
    tools_column: str | None = None

    def __init__(self, /, **given: Any) -> None:
        try:
            super().__init__(**given)
        except ValidationError as error:
            raise InputError(first_problem(error, type(self))) from None

    def asked(self) -> Json:
        """The settings of the variant that were given a value."""
        fields = VariantOptions.model_fields.items()
        return {n: value for n, field in fields if (value := getattr(self, n)) != field.default}

    @model_validator(mode="before")
    @classmethod
    def _one_place_for_each(cls, given: Json) -> Json:
        """`param` joins `params`, and a parameter that has a field of its own moves there."""
        fields = dict(given)
        more = fields.pop("param", None) or {}
        if not isinstance(more, dict):
            more = read_params(map(str, more) if isinstance(more, list) else [str(more)])
        if not isinstance(params := fields.get("params") or {}, dict):
            return fields
        fields["params"] = {}
        for name, value in (params | more).items():
            if name not in _OWN_FIELDS:
                fields["params"][name] = value
            elif fields.get(_OWN_FIELDS[name]) in (None, value):
                fields[_OWN_FIELDS[name]] = value
            else:
                raise ValueError(f"{name} is given twice, once as a parameter. Keep one.")
        return fields

    @field_validator("prompt", "without", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        several = given if isinstance(given, list | tuple) else [given]
        return [str(each) if isinstance(each, Path) else each for each in several if each]

    @field_validator("params")
    @classmethod
    def _can_be_sent(cls, params: Json) -> Json:
        if taken := next((name for name in params if name in RESERVED), None):
            raise ValueError(f'Sip Bench sets "{taken}" itself, so it cannot be a parameter.')
        try:
            if storable(parse_json(json.dumps(params))) != json.loads(json.dumps(params)):
                raise ValueError("they hold a character that cannot be stored")
        except (TypeError, ValueError) as error:
            raise ValueError(f"The parameters are not JSON: {error}.") from None
        return params
