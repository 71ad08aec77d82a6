"""Choosing one variant. The form starts from the baseline's."""

import json

import streamlit as st

from sip_bench.api import admin, runs, side_by_side
from sip_bench.api.workspace import Workspace
from sip_bench.core.errors import InputError
from sip_bench.core.parameters import read_params, write_params
from sip_bench.core.project import FILE
from sip_bench.core.records import Json, Suite, Variant
from sip_bench.core.records.variants import DEFAULT_MAX_STEPS, DEFAULT_MAX_TURNS, NO_USER
from sip_bench.core.settings import Settings
from sip_bench.ui import typed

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
            chosen: Json = {"target": name}
            if target.uses_model:
                chosen |= _model(start, model, ws.settings, key) | _prompts(start, name, key)
            chosen["label"] = st.text_input(
                "Name (optional)", width=200, **typed.kept(f"name {key}")
            )
        parts = ["Parameters"] * target.uses_model + ["Tools", "Simulated user"] * target.converses
        if parts:
            in_use = bool(start.params or start.max_tokens or start.max_steps or start.user)
            with st.expander(" · ".join(parts), expanded=in_use, key=f"more {key}"):
                if target.uses_model:
                    chosen |= _parameters(start, key)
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
    heat = runs.DEFAULT_TEMPERATURE if start.temperature is None else start.temperature
    return {
        "model": st.text_input(
            "Model",
            start.model or default or "",
            help=model_help(settings),
            width=240,
            **typed.kept(f"model {key}"),
        ),
        "temperature": round(
            st.number_input(
                "Temperature", 0.0, 2.0, heat, 0.1, width=130, **typed.kept(f"heat {key}")
            ),
            6,
        ),
        "reasoning_effort": st.text_input(
            "Reasoning effort",
            start.reasoning_effort or "",
            placeholder="The model's own",
            width=160,
            **typed.kept(f"effort {key}"),
        ),
    }


def _prompts(start: Variant, target: str, key: str) -> Json:
    """A text that the baseline had from a file has no label to be found by, so it is kept."""
    theirs = start.prompts.items() if start.target == target else []
    kept = {name: prompt for name, prompt in theirs if prompt.source == "file"}
    label = st.text_input(
        "Prompts with the label",
        placeholder="The baseline's file" if kept else "production",
        width=180,
        **typed.kept(f"prompts {key}"),
    )
    return {"prompt_label": label} if label else {"prompts": kept}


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
            "max_tokens": _number("Max tokens", start.max_tokens, "Auto", f"tokens {key}"),
            "seed": _number("Seed", start.seed if start.model else None, "None", f"seed {key}"),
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
            _number("Max steps", start.max_steps, str(DEFAULT_MAX_STEPS), f"steps {key}")
            if loops
            else None
        )
    return {"tools": text, "max_steps": steps} if text else {}


def _user(start: Variant, settings: Settings, key: str) -> Json:
    theirs = start.user
    with st.container(horizontal=True):
        model = st.text_input(
            "Model that plays the user",
            theirs.model if theirs else "",
            placeholder="None",
            help=f"It pursues each case's `goal` as its `persona`. {model_help(settings)}",
            width=240,
            **typed.kept(f"user {key}"),
        ).strip()
        turns = _number(
            "Max turns",
            theirs.max_turns if theirs else None,
            str(DEFAULT_MAX_TURNS),
            f"turns {key}",
        )
    if not model:
        return {"user": NO_USER}
    return {"user": None if theirs and theirs.model == model else model, "max_turns": turns}


def _number(label: str, start: int | None, unset: str, key: str) -> int | None:
    """It is set through the session, since only a field that starts empty can be emptied."""
    kept = typed.kept(key)
    st.session_state.setdefault(key, start)
    number = st.number_input(label, value=None, step=1, placeholder=unset, width=140, **kept)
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
