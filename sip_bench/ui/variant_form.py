"""Choosing one variant. The form starts from the baseline's."""

import json

import streamlit as st

from sip_bench.api import admin, runs, side_by_side
from sip_bench.api.workspace import Workspace
from sip_bench.core.errors import InputError
from sip_bench.core.parameters import read_params, write_params
from sip_bench.core.project import FILE
from sip_bench.core.records import Json, Prompt, Suite, Variant
from sip_bench.core.records.model_settings import DEFAULT_TEMPERATURE
from sip_bench.core.records.variants import DEFAULT_MAX_STEPS, DEFAULT_MAX_TURNS, NO_USER
from sip_bench.core.settings import Settings
from sip_bench.core.validation import range_of
from sip_bench.runs.inheritance import is_alike
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.targets import prompt
from sip_bench.ui import typed

_BLANK = Variant(target="")
_FIELDS = VariantOptions.model_fields
_SHOWN_IN_FULL = ["params", "reasoning_effort", "seed", "max_tokens", "tools", "max_steps"]
"""The form shows the baseline's values of these, so an emptied field must inherit nothing."""
_TOOLS_EXAMPLE = '[{"type": "function", "function": {"name": "get_balance", "parameters": {…}}}]'
_TOOLS_HELP = (
    f"Definitions in OpenAI's chat format. `[tools.NAME]` in {FILE} gives each its function or "
    "its fixed result. A call of a tool that has neither is the answer."
)


def choose_variant(ws: Workspace, suite: Suite, number: int) -> Json:
    """Gives fields of `RunOptions`, or raises `InputError` for a text that cannot be read."""
    domain, model = ws.domain(suite), admin.default_model(ws.settings)
    targets = runs.offered_targets(domain, ws.settings, suite)
    free = [name for name, target in targets.items() if target.reference and model is None]
    start = runs.find(ws, suite.baseline_id).variant if suite.baseline_id else None
    if start is None or start.target not in targets:
        start = Variant(target=[*free, *targets][0], user=start and start.user)
    key = f"{suite.id} {suite.baseline_id} {number}"
    with st.container(border=True):
        with st.container(horizontal=True):
            first = list(targets).index(start.target)
            name = st.selectbox(
                "Target",
                targets,
                first,
                lambda n: targets[n].title,
                width=220,
                **typed.kept(f"target {key}"),
            )
            target = targets[name]
            chosen: Json = {"target": name, "without": []}
            if target.uses_model:
                chosen |= _model(
                    _BLANK if start.agent else start, model, ws.settings, key
                ) | _prompts(key)
            if target.uses_model or target.converses:
                chosen["without"] = _SHOWN_IN_FULL
            chosen["label"] = st.text_input(
                "Name (optional)", width=200, **typed.kept(f"name {key}")
            )
        for switch in target.switches:
            chosen[switch] = st.checkbox(_title(switch), **typed.kept(f"{switch} {key}"))
        is_recorded = False
        if target.recordable:
            chosen |= _recording(start, name, ws.settings, key)
            is_recorded = chosen["record"]
        parts = ["Parameters"] if target.uses_model or is_recorded else []
        if target.converses:
            parts += ["Tools", "Simulated user"]
        if parts:
            in_use = bool(start.params or start.max_tokens or start.max_steps or start.user)
            with st.expander(" · ".join(parts), expanded=in_use, key=f"more {key}"):
                if target.uses_model or is_recorded:
                    chosen |= _parameters(start if is_alike(start, target) else _BLANK, key)
                if target.converses:
                    chosen |= _tools(start, key, loops=target.uses_model)
                    chosen |= _user(start, ws.settings, key)
    return _read({name: value for name, value in chosen.items() if value not in ("", None)})


def choose_tools(key: str) -> str:
    if not st.toggle("Offer tools", **typed.kept(f"offer tools {key}")):
        return ""
    text = st.text_area(
        "Tools that the models may call",
        placeholder=_TOOLS_EXAMPLE,
        help=_TOOLS_HELP,
        **typed.kept(f"tools {key}"),
    )
    return (text or "").strip()


def model_help(settings: Settings) -> str:
    """A provider's name is plain, so it is safe in Markdown."""
    try:
        named = [f"`{name}:MODEL`" for name in settings.project.providers]
    except InputError:  # whatever uses the file says what is wrong with it
        named = []
    usual = "A model is named like `gpt-6.1-terra`, `anthropic:claude-sonnet-5` or `ollama:qwen3`."
    if named:
        return f"{usual} This project's own providers: {', '.join(named)}."
    return f"{usual} Name any other server under `[providers]` in {FILE}."


def _model(start: Variant, default: str | None, settings: Settings, key: str) -> Json:
    low, high = range_of(_FIELDS["temperature"])
    usual = DEFAULT_TEMPERATURE if start.temperature is None else start.temperature
    return {
        "model": st.text_input(
            _title("model"),
            start.model or default or "",
            help=model_help(settings),
            width=240,
            **typed.kept(f"model {key}"),
        ),
        "temperature": round(
            st.number_input(
                _title("temperature"),
                float(low),
                float(high),
                usual,
                0.1,
                width=130,
                **typed.kept(f"temperature {key}"),
            ),
            6,
        ),
        "reasoning_effort": st.text_input(
            _title("reasoning_effort"),
            start.reasoning_effort or "",
            placeholder="The model's own",
            width=160,
            **typed.kept(f"effort {key}"),
        ),
    }


def _recording(start: Variant, target: str, settings: Settings, key: str) -> Json:
    """An empty field leaves the agent's own value in its calls."""
    start, key = start if start.agent else _BLANK, f"{target} {key}"
    usual = start.record or settings.project.targets[target].record
    about = _FIELDS["record"].description
    if not st.checkbox(_title("record"), usual, help=about, **typed.kept(f"record {key}")):
        return {"record": False, "without": [*_SHOWN_IN_FULL, "record"]}
    own: Json = {"placeholder": "The agent's own"}
    chosen: Json = {"record": True, "without": [*_SHOWN_IN_FULL, "model", "temperature", "prompt"]}
    with st.container(horizontal=True):
        for name in ("model", "reasoning_effort"):
            kept = typed.kept(f"its {name} {key}")
            chosen[name] = st.text_input(_title(name), getattr(start, name) or "", **own, **kept)
        low, high = map(float, range_of(_FIELDS["temperature"]))
        kept = typed.kept(f"its temperature {key}")
        st.session_state.setdefault(kept["key"], start.temperature)
        chosen["temperature"] = st.number_input(
            _title("temperature"), low, high, None, 0.1, **own, **kept
        )
    theirs = start.prompts.get(prompt.NAME)
    kept = typed.kept(f"its prompt {key}")
    if text := st.text_area("System message", theirs.text if theirs else "", **own, **kept).strip():
        typed_in = Prompt(name=prompt.NAME, text=text, source="local")
        chosen["prompts"] = {prompt.NAME: theirs if theirs and theirs.text == text else typed_in}
    return chosen


def _prompts(key: str) -> Json:
    label = st.text_input(
        "Prompts with the label",
        placeholder="As in the baseline",
        width=180,
        **typed.kept(f"prompts {key}"),
    )
    return {"prompt_label": label}


def _parameters(start: Variant, key: str) -> Json:
    with st.container(horizontal=True):
        return {
            "params": st.text_area(
                "Further parameters, one to a line",
                "\n".join(write_params(start.params)),
                placeholder="top_p=0.9",
                height=68,
                **typed.kept(f"params {key}"),
            ),
            "max_tokens": _number("max_tokens", start.max_tokens, "Auto", f"tokens {key}"),
            "seed": _number("seed", start.seed if start.model else None, "None", f"seed {key}"),
        }


def _tools(start: Variant, key: str, *, loops: bool) -> Json:
    listed = json.dumps(start.tools, indent=2, ensure_ascii=False) if start.tools else ""
    with st.container(horizontal=True):
        text = st.text_area(
            "Tools, or the name of the column that holds them",
            start.tools_column or listed,
            placeholder=_TOOLS_EXAMPLE,
            help=_TOOLS_HELP,
            **typed.kept(f"tools {key}"),
        ).strip()
        steps = (
            _number("max_steps", start.max_steps, str(DEFAULT_MAX_STEPS), f"steps {key}")
            if loops
            else None
        )
    return {"tools": text, "max_steps": steps} if text else {}


def _user(start: Variant, settings: Settings, key: str) -> Json:
    theirs = start.user
    with st.container(horizontal=True):
        model = st.text_input(
            _title("user"),
            theirs.model if theirs else "",
            placeholder="None",
            help=f"It pursues each case's `goal` as its `persona`. {model_help(settings)}",
            width=240,
            **typed.kept(f"user {key}"),
        ).strip()
        turns = _number(
            "max_turns",
            theirs.max_turns if theirs else None,
            str(DEFAULT_MAX_TURNS),
            f"turns {key}",
        )
    if not model:
        return {"user": NO_USER}
    return {"user": None if theirs and theirs.model == model else model, "max_turns": turns}


def _title(name: str) -> str:
    return str(_FIELDS[name].title)


def _number(name: str, start: int | None, unset: str, key: str) -> int | None:
    """It is set through the session, since only a field that starts empty can be emptied."""
    kept = typed.kept(key)
    st.session_state.setdefault(key, start)
    low, high = range_of(_FIELDS[name])
    number = st.number_input(
        _title(name), low, high, value=None, step=1, placeholder=unset, width=140, **kept
    )
    return None if number is None else int(number)


def _read(chosen: Json) -> Json:
    """What is typed here never names a file: a browser may not have one read."""
    if "params" in chosen:
        chosen["params"] = read_params(chosen["params"].splitlines())
    if (tools := chosen.pop("tools", "")).startswith(("[", "{")):
        chosen["tools"] = side_by_side.read_tools(tools, "Tools")
    elif tools:
        chosen["tools_column"] = tools
    return chosen
