"""What the forms that name a model or its tools have in common."""

import streamlit as st

from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE
from sip_bench.core.settings import Settings
from sip_bench.ui import typed

TOOLS_EXAMPLE = '[{"type": "function", "function": {"name": "get_balance", "parameters": {…}}}]'
TOOLS_HELP = (
    f"Definitions in OpenAI's chat format. `[tools.NAME]` in {FILE} gives each its function or "
    "its fixed result. A call of a tool that has neither is the answer."
)


def choose_tools(key: str) -> str:
    if not st.toggle("Offer tools", **typed.kept(f"offer tools {key}")):
        return ""
    text = st.text_area(
        "Tools that the models may call",
        placeholder=TOOLS_EXAMPLE,
        help=TOOLS_HELP,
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
