"""The prompts that the product uses, and the variables that each is given."""

from importlib.resources import files

from sip_bench.errors import InputError
from sip_bench.prompts import templates
from sip_bench.records import Prompt

SIDE_BY_SIDE = (
    "coaching_general",
    "coaching_evening",
    "coaching_midday",
    "onboarding",
    "emotional",
    "help",
    "custom",
)
OPEN = ("prompt", *SIDE_BY_SIDE)
"""These may use any further variable that a case's columns or a user's context supplies."""

_IDEA = ("idea", "channel", "as_of")
VARIABLES: dict[str, tuple[str, ...]] = {
    "idea-pitch": ("channel", "title", "description", "transcript"),
    "comment-sentiment": ("title", "comments"),
    "personas": ("channel", "as_of", "history", "comments"),
    "topic-fit": (*_IDEA, "similar_videos", "history"),
    "audience-resonance": (*_IDEA, "personas"),
    "risk-assessment": (*_IDEA, "similar_videos", "history"),
    "final-report": (*_IDEA, "topic_fit", "audience_resonance", "risk_assessment"),
    "judge": ("idea", "answer", "outcome"),
    "prompt": ("input",),
    "case-judge": ("question", "answer", "expected", "rubric"),
    "pairwise-judge": ("question", "first", "second"),
    **dict.fromkeys(SIDE_BY_SIDE, ("message",)),
}


def built_in(name: str) -> Prompt:
    check_name(name)
    text = (files("sip_bench.prompts") / "builtin" / f"{name}.txt").read_text("utf-8")
    return Prompt(name=name, text=text.strip())


def check_name(name: str) -> None:
    if name not in VARIABLES:
        raise InputError(f'There is no prompt "{name}". Choose one of {", ".join(VARIABLES)}.')


def check(prompt: Prompt) -> None:
    """Refuse a text that is empty, or that uses a variable which it can never be given."""
    check_name(prompt.name)
    is_open = prompt.name in OPEN
    templates.check(prompt, templates.variables(prompt.text) if is_open else VARIABLES[prompt.name])
