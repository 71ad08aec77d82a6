"""What the pages call each option and command that a message may name."""

from sip_bench.core.options import Mention, reworded

CONTROLS = {
    "allow": "Allow",
    "baseline": "Baseline",
    "cases_per_tier": "Cases per tier",
    "column": "Choose the columns",
    "encoding": "Encoding",
    "guard": "Guards",
    "judge": "Judge",
    "margin": "Margin",
    "max_cost": "Cap on cost",
    "model": "Model",
    "must": "Musts",
    "prompt": "Prompt",
    "repeats": "Repeats of each case",
    "rubric": "Rubric",
    "sample": "Cases to try",
    "show": "Further columns that a target is given",
    "skip_unsupported": "Skip what is unsupported",
    "target": "Target",
    "temperature": "Temperature",
    "tiers raw": "Rank by plain views",
    "withhold": "Further columns that a target is given",
}
"""The label of the control for an option, or for an option with one value."""
BUTTONS = {
    "baseline": "Make this the baseline",
    "resume": "Resume",
    "promote": "Promote",
    "list": "Runs",
    "confirm": "Confirm",
    "rejudge": "Judge again",
}
"""The label of the button or page that does what a command does."""


def as_controls(message: str) -> str:
    """Word a message for a page."""
    return reworded(message, _word)


def _word(mention: Mention) -> str | None:
    name, value = mention.name, mention.value
    if label := CONTROLS.get(f"{name} {value}"):
        return f"“{label}”"
    if label := (BUTTONS if mention.is_command else CONTROLS).get(name):
        is_placeholder = not value or value.rpartition("=")[2].isupper()
        return f"“{label}”" if mention.is_command or is_placeholder else f"“{label}”: {value}"
    if mention.is_hint:
        return ""
    return None if mention.is_command else f"“{name.replace('_', ' ').capitalize()}”"
