"""Who watches a channel, as a model sees it from the history before a case's date."""

from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, Field, model_validator

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import Json, Variant
from sip_bench.core.settings import Settings
from sip_bench.llm.caller import Caller
from sip_bench.llm.providers import default_model, usable_model
from sip_bench.llm.requests import Request
from sip_bench.llm.structured import Percent
from sip_bench.prompts.templates import fill

STEP = "personas"
SKIP = "skip_persona_regen"
"""The switch that a person sets."""
MODEL, REUSED = "persona_model", "personas_reused"
"""The options that the idea agent's variant keeps."""
TEMPERATURE = 0.7
"""Personas ignore the variant's temperature, so that changing it tests the agent alone."""


class Persona(BaseModel):
    name: str
    wants: str
    skips: str
    share: Percent


class Audience(BaseModel):
    personas: list[Persona] = Field(min_length=3, max_length=5)

    @model_validator(mode="after")
    def _shares_add_up(self) -> Self:
        """Models are poor at sums, so their shares are taken as weights."""
        total = sum(persona.share for persona in self.personas)
        if total == 0:
            raise ValueError("the shares must add up to 100")
        for persona in self.personas:
            persona.share = round(100 * persona.share / total, 1)
        return self


def settle_options(
    variant: Variant, chosen: Json, settings: Settings, baseline: Variant | None
) -> Json:
    earlier = baseline.options.get(MODEL) if baseline else None
    name = settings.get("MAML_MODEL") or earlier or default_model(settings) or str(variant.model)
    model, text = usable_model(settings, name), variant.prompts[STEP].text
    changed = baseline and earlier and (model, text) != (earlier, baseline.prompts[STEP].text)
    if changed and chosen.get(SKIP):
        raise InputError(
            "The persona prompt or model is not the baseline's, and using the baseline's personas "
            f"would leave that change untested. Run without {option('skip_persona_regen')}."
        )
    skip = not changed and (chosen.get(SKIP) or chosen.get("reuse"))
    return {MODEL: model} | ({REUSED: True} if skip else {})


async def draw_personas(facts: Mapping[str, str], variant: Variant, caller: Caller) -> list[Json]:
    audience = await caller.recall(STEP, Audience) if variant.options.get(REUSED) else None
    if audience is None:
        messages = fill(variant.prompts[STEP], facts)
        request = Request(model=variant.options[MODEL], messages=messages, temperature=TEMPERATURE)
        audience = await caller.ask(STEP, request, Audience)
    return [persona.model_dump() for persona in audience.personas]
