"""A variant's label, and a note on what nobody asked for, both read from its diff."""

from typing import Any

from sip_bench.core.records import Prompt, Variant
from sip_bench.core.records.model_settings import DEFAULT_TEMPERATURE
from sip_bench.core.records.variants import DEFAULT_MAX_STEPS
from sip_bench.core.text import trim
from sip_bench.runs.inheritance import MODEL_SETTING
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.verdicts.differences import origin

_PLAIN_SETTINGS = ("temperature", "reasoning_effort", "seed", "max_tokens", "max_steps")


def default_label(variant: Variant, baseline: Variant | None) -> str:
    """The model or the target, and what differs from the baseline, or else from the defaults."""
    before = baseline if baseline and baseline.target == variant.target else _plain(variant)
    parts = [variant.target if variant.agent else None, variant.model]
    if not any(parts):
        parts = [variant.target]
    for name, (_, value) in variant.diff(before).items():
        kind, _, own_name = name.partition(" ")
        if name in _PLAIN_SETTINGS:
            parts.append(_setting(name.replace("_", " "), value, " "))
        elif kind == "parameter":
            parts.append(trim(_setting(own_name, value, "="), 40))
        elif kind in ("tool", "tools_column") and before is baseline:
            parts.append("other tools" if variant.tools or variant.tools_column else "no tools")
        elif kind == "endpoint" and before.model == variant.model:
            parts.append(f"at {value}")
        elif kind == "prompt":
            parts.append(_prompt_name(value) if value else f"its own {own_name}")
    return ", ".join(dict.fromkeys(filter(None, parts)))


def unasked_changes(variant: Variant, options: VariantOptions, baseline: Variant) -> list[str]:
    """Notes on where a variant departs from its baseline although no option says so."""
    if variant.target != baseline.target:
        return []
    asked, notes = options.asked().keys() | set(options.without), []
    for name, (old, new) in variant.diff(baseline).items():
        if name == "model" and name not in asked:
            notes.append(f"The model is {new}, not the baseline's {old}: {MODEL_SETTING} says so.")
        elif isinstance(new, Prompt) and not asked & {"prompt", "prompts", "prompt_label"}:
            notes.append(
                f"The text of the prompt {new.name} is not the baseline's. "
                f"It was: {origin(old)}. It is now: {origin(new)}."
            )
    return notes


def _plain(variant: Variant) -> Variant:
    """The variant that its target and model give when nothing else is asked for."""
    has_model = variant.model is not None and variant.agent is None
    return Variant(
        target=variant.target,
        model=variant.model,
        temperature=DEFAULT_TEMPERATURE if has_model else None,
        seed=0 if variant.seed == 0 and not variant.model else None,
        max_steps=DEFAULT_MAX_STEPS if variant.max_steps else None,
        prompts={name: p for name, p in variant.prompts.items() if p.source == "built-in"},
    )


def _setting(name: str, value: Any, joiner: str) -> str:
    return f"no {name}" if value is None else f"{name}{joiner}{value}"


def _prompt_name(prompt: Prompt) -> str:
    if prompt.version is not None:
        return f"{prompt.name} {prompt.source} v{prompt.version}"
    return f"built-in {prompt.name}" if prompt.source == "built-in" else prompt.file or prompt.name
