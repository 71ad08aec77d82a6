"""What one column of the form holds, and the variants that it stands for."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from sip_bench.core.parameters import read_params, write_params
from sip_bench.core.records import Json, Prompt, Variant
from sip_bench.core.records.variants import NO_USER
from sip_bench.prompts.library import draft
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.targets.tool_definitions import read_tools

FIELDS = {
    name: field
    for name, field in VariantOptions.model_fields.items()
    if field.title and name not in ("target", "model", "prompt", "without")
}
"""The settings that have a plain control, whose label, help and range come from the field."""
_EMPTIED = ["params", "reasoning_effort", "seed", "max_tokens", "tools", "max_steps"]
"""The form shows the baseline's values of these, so an emptied one must inherit nothing."""


@dataclass(frozen=True, kw_only=True)
class Side:
    """Only what its target takes is set. Several models make several variants."""

    target: str
    models: list[str]
    prompts: Mapping[str, Prompt]
    settings: Json
    """The values of `FIELDS`, as their controls hold them."""
    name: str = ""

    def variants(self, baseline: "Side") -> list[VariantOptions]:
        """All that is shown is asked for, so that no default or moved label can change it."""
        given = {name: value for name, value in self.settings.items() if value not in ("", None)}
        if "params" in given:
            given["params"] = read_params(given["params"].splitlines())
        # What is typed here never names a file, because a browser may not have one read.
        if (tools := given.pop("tools", "")).startswith(("[", "{")):
            given["tools"] = read_tools(tools, "Tools")
        elif tools:
            given["tools_column"] = tools
        if "user" in self.settings and self is not baseline:
            same = self.settings["user"] == baseline.settings.get("user")
            given["user"] = None if same else given.get("user", NO_USER)
        without = list(_EMPTIED)
        if "record" in self.settings:  # What is left empty is then the agent's own.
            without += ["model", "temperature", "prompt"] if given["record"] else ["record"]
        given |= {"target": self.target, "prompts": self.prompts, "without": without}
        each = [VariantOptions(**given, model=model) for model in self.models]
        return each or [VariantOptions(**given)]


def side_of(variant: Variant) -> Side:
    listed = json.dumps(variant.tools, indent=2, ensure_ascii=False) if variant.tools else ""
    settings = {name: getattr(variant, name, None) for name in FIELDS} | {
        "params": "\n".join(write_params(variant.params)),
        "tools": variant.tools_column or listed,
        "user": variant.user and variant.user.model,
        "max_turns": variant.user and variant.user.max_turns,
    }
    models = [variant.model] if variant.model else []
    return Side(target=variant.target, models=models, prompts=variant.prompts, settings=settings)


def with_text(prompt: Prompt, text: str) -> Prompt:
    """The prompt itself while its text is unchanged, so that it keeps its origin."""
    return prompt if text.strip() == prompt.text.strip() else draft(prompt.name, text)


def changed_settings(before: Side, after: Side) -> Json:
    return {
        name: value
        for name, value in after.settings.items()
        if is_set(value) != is_set(old := before.settings.get(name))
        or (is_set(old) and old != value)
    }


def changed_prompts(before: Side, after: Side) -> dict[str, Prompt]:
    return {
        name: prompt
        for name, prompt in after.prompts.items()
        if name not in before.prompts or before.prompts[name].text != prompt.text
    }


def is_set(value: object) -> bool:
    """Zero is a value, as a temperature or a seed."""
    return value is not None and value is not False and value != ""
