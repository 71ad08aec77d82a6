"""The prompts that the product uses, and the variables that each is given."""

from importlib.resources import files

from sip_bench.records import Prompt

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
}


def built_in(name: str) -> Prompt:
    text = (files("sip_bench.prompts") / "builtin" / f"{name}.txt").read_text("utf-8")
    return Prompt(name=name, text=text.strip())
