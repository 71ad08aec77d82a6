"""What differed between two variants."""

from collections.abc import Sequence
from dataclasses import dataclass

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Adjustment, Prompt, Variant
from sip_bench.prompts.templates import diff

SAME_REQUESTS = (
    "The model is sent the same requests as in the baseline, so any difference is chance, "
    "or the provider's doing."
)
_TITLES = {"definition": "Target's definition", "endpoint": "Address", "record": "Recorded"}


@dataclass(frozen=True)
class Change:
    what: str
    before: str
    after: str
    diff: str | None = None


def changes(before: Variant, after: Variant) -> list[Change]:
    """Word the variants' diff."""
    found = []
    for name, (old, new) in after.diff(before).items():
        if prompt := next((each for each in (old, new) if isinstance(each, Prompt)), None):
            lines = diff(old.text if old else "", new.text if new else "")
            found.append(Change(prompt_title(prompt.name), origin(old), origin(new), lines))
        else:
            found.append(Change(_title(name), *_both_shown(old, new)))
    return found


def same_requests(
    before: Variant, after: Variant, adjustments: Sequence[tuple[str, Adjustment]]
) -> bool:
    """Whether a model is sent the same by both, given the parameters that it has refused."""
    if any(handler.function for handler in after.tool_handlers.values()):
        return False  # its results are in the requests, and the data behind it may have changed
    if (after.model, Adjustment.NO_TEMPERATURE) in adjustments:
        after = after.model_copy(update={"temperature": before.temperature})
    return after.endpoint is not None and before.endpoint is not None and not changes(before, after)


def prompt_title(name: str) -> str:
    return "Prompt" if name == "prompt" else f"Prompt {name}"


def origin(prompt: Prompt | None) -> str:
    if prompt is None:
        return "none"
    version = None if prompt.version is None else f"version {prompt.version}"
    label = prompt.label and f"label {prompt.label}"
    return ", ".join(filter(None, [prompt.source, version, label]))


def describe(variant: Variant) -> list[tuple[str, str]]:
    """Every setting that it has, and where each of its prompts came from."""
    settings = [(_title(name), _shown(value)) for name, value in variant.settings().items()]
    return settings + [(prompt_title(name), origin(p)) for name, p in variant.prompts.items()]


def _title(name: str) -> str:
    """What follows a space is a parameter's or a tool's own name, and stays as it is."""
    ours, space, theirs = name.partition(" ")
    return _TITLES.get(name) or ours.replace("_", " ").capitalize() + space + theirs


def _shown(value: object) -> str:
    return "yes" if value is True else as_text(value)


def _both_shown(old: object, new: object) -> tuple[str, str]:
    """A switch that is off is not stored."""
    unset = "no" if old is True or new is True else "none"
    return unset if old is None else _shown(old), unset if new is None else _shown(new)
