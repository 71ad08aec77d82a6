"""The baseline and the candidates, in columns. A candidate follows the baseline until edited."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, get_args

import streamlit as st

from sip_bench.core.document import Diff
from sip_bench.core.records import Prompt
from sip_bench.core.records.model_settings import ModelSettings
from sip_bench.core.text import one_line, trim
from sip_bench.core.validation import range_of
from sip_bench.runs.variants import options_taken
from sip_bench.runs.workspace import Workspace
from sip_bench.targets.prompt import NAME
from sip_bench.targets.protocol import Target
from sip_bench.ui import markup, typed
from sip_bench.ui.document import show_blocks
from sip_bench.ui.experiment.sides import (
    FIELDS,
    Side,
    changed_prompts,
    changed_settings,
    is_set,
    with_text,
)
from sip_bench.ui.markup import badge, tag
from sip_bench.ui.model_inputs import TOOLS_EXAMPLE, TOOLS_HELP, model_help
from sip_bench.verdicts.differences import prompt_title

_LONG_TEXTS = {
    "params": {
        "placeholder": "top_p=0.9",
        "help": "Further fields of each request, one to a line.",
    },
    "tools": {
        "placeholder": TOOLS_EXAMPLE,
        "help": f"{TOOLS_HELP} Or name the column that holds each case's.",
    },
}


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What every column of one form offers."""

    ws: Workspace
    targets: Mapping[str, Target]
    models: list[str]
    usual: Side
    """What a column falls back on where the side that it follows has no model or prompts."""
    open_prompt: str | None
    """Which prompt the columns show, of a target that sends several."""


def draw_side(
    choices: Choices, start: Side, key: str, *, several: bool = False, locked: bool = False
) -> Side:
    """Draw a column's controls, filled in from `start`. With `several`, it takes many models."""

    def bound(name: str, value: Any) -> dict[str, Any]:
        own = typed.fixed if locked else typed.following
        return own(f"{name} of {key}", value)

    targets = choices.targets
    name = start.target if start.target in targets else choices.usual.target
    if len(targets) > 1:
        name = st.selectbox(
            "Target", targets, format_func=lambda n: targets[n].title, **bound("target", name)
        )
    target = targets[name]
    taken, start = options_taken(target), _handed_on(choices, start, target)
    recorded = False
    if target.recordable:
        recorded = _setting("record", bound("record", bool(start.settings.get("record"))))
        if not recorded:
            taken -= ModelSettings.model_fields.keys()
    models: list[str] = []
    if "model" in taken:
        first: Any = start.models if several else next(iter(start.models), None)
        models = _models(choices, bound("model", first), several=several, of_agent=recorded)
    prompts = {}
    for prompt_name in target.prompts:
        prompt = start.prompts.get(prompt_name) or choices.usual.prompts[prompt_name]
        is_open = prompt_name == (choices.open_prompt or target.prompts[-1])
        prompts[prompt_name] = _prompt(prompt, bound(prompt_name, prompt.text), is_open=is_open)
    if recorded:
        prompts = _system_message(start, bound)
    settings = {field: start.settings.get(field) for field in FIELDS if field in taken - {"record"}}
    if settings:
        with st.expander("Settings", key=f"settings of {key}"), st.container(horizontal=True):
            for field, value in settings.items():
                settings[field] = _setting(field, bound(field, _as_held(field, value)))
    if target.recordable:
        settings["record"] = recorded
    return Side(target=name, models=models, prompts=prompts, settings=settings)


def _handed_on(choices: Choices, start: Side, target: Target) -> Side:
    """A model and its prompts pass only between targets of one kind: ours, or a team's agents."""
    theirs = choices.targets.get(start.target)
    own = {
        name: value
        for name, value in start.settings.items()
        if name not in ModelSettings.model_fields
    }
    if target.uses_model and not (theirs and theirs.uses_model):
        return replace(choices.usual, settings=choices.usual.settings | own)
    if target.recordable and not (theirs and theirs.recordable):
        start = replace(start, models=[], prompts={}, settings=own)
    if target.recordable and choices.ws.settings.project.targets[target.name].record:
        return replace(start, settings=start.settings | {"record": True})
    return start


def show_settings(side: Side) -> None:
    """Keep the baseline's settings in view, since their section may be closed."""
    badges = [_badge(name, value) for name, value in side.settings.items() if is_set(value)]
    markup.show(tag("div.score", *(badge(text) for text in badges)))


def show_changes(choices: Choices, baseline: Side, side: Side) -> bool:
    """Mark all in which a candidate departs from the baseline, and say whether it does."""
    changes = [_badge(name, value) for name, value in changed_settings(baseline, side).items()]
    if side.models and side.models != baseline.models:
        changes.insert(0, f"Model: {', '.join(side.models)}")
    if side.target != baseline.target:
        changes.insert(0, f"Target: {choices.targets[side.target].title}")
    prompts = changed_prompts(baseline, side)
    changes += [prompt_title(name) for name in prompts]
    if not changes:
        st.caption("It is the same as the baseline so far.")
        return False
    badges = (badge(text, "info") for text in changes)
    markup.show(tag("div.score", tag("span.title", "Changed"), *badges))
    for name in sorted(prompts.keys() & baseline.prompts.keys()):
        show_blocks(Diff("", baseline.prompts[name].text, side.prompts[name].text))
    return True


def _models(choices: Choices, bound: dict[str, Any], *, several: bool, of_agent: bool) -> list[str]:
    held = st.session_state[bound["key"]]
    names = list(dict.fromkeys([*choices.models, *(held if several else filter(None, [held]))]))
    unset = "The agent's own" if of_agent else "Choose one, or type a name"
    look: dict[str, Any] = {"accept_new_options": True, "placeholder": unset}
    about = model_help(choices.ws.settings)
    if several:
        about = f"Each model that you add makes a candidate with this prompt. {about}"
        chosen = st.multiselect(
            "Models", names, help=about, select_all=False, wrap=True, **look, **bound
        )
    else:
        chosen = [st.selectbox("Model", names, None, help=about, **look, **bound) or ""]
    return [name.strip() for name in chosen if name.strip()]


def _prompt(start: Prompt, bound: dict[str, Any], *, is_open: bool) -> Prompt:
    if not is_open:
        return with_text(start, st.session_state[bound["key"]])
    about = "`{{input}}` is the case. With no variable, the text is the system prompt."
    return with_text(start, st.text_area(prompt_title(start.name), height=220, help=about, **bound))


def _system_message(start: Side, bound: Callable[[str, Any], dict[str, Any]]) -> dict[str, Prompt]:
    """An empty box leaves the agent's own message in its calls."""
    theirs = start.prompts.get(NAME, Prompt(name=NAME, text=""))
    look = bound("system message", theirs.text)
    text = st.text_area("System message", height=220, placeholder="The agent's own", **look)
    return {NAME: with_text(theirs, text)} if text.strip() else {}


def _setting(name: str, bound: dict[str, Any]) -> Any:
    field = FIELDS[name]
    title, (low, high), kind = str(field.title), range_of(field), _kind(name)
    look: dict[str, Any] = {"help": field.description, **bound}
    if name in _LONG_TEXTS:
        look.update(_LONG_TEXTS[name])
        return st.text_area(title, height=68, width=600, **look).strip()
    if kind is bool:
        return st.checkbox(title, **look)
    look |= {"placeholder": "Not set", "width": 170}
    if kind is float:
        number = st.number_input(title, float(low), float(high), None, 0.1, "%g", **look)
        return number and round(number, 6)
    if kind is int:
        return st.number_input(title, low, high, None, 1, **look)
    return st.text_input(title, **look).strip()


def _kind(name: str) -> type:
    annotation = FIELDS[name].annotation
    return next((k for k in (bool, float, int) if k in (annotation, *get_args(annotation))), str)


def _as_held(name: str, value: Any) -> Any:
    """A text box or a tick box cannot hold None."""
    return _kind(name)() if value is None and _kind(name) in (str, bool) else value


def _badge(name: str, value: object) -> str:
    title = str(FIELDS[name].title)
    if value is True:
        return title
    return f"{title}: {trim(one_line(str(value)), 60) if is_set(value) else 'none'}"
