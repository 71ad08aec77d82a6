"""The forms of the Settings page. Neither ever holds a saved key or takes an address."""

from functools import partial

import streamlit as st

from sip_bench.api.doctor import Checkup, Condition
from sip_bench.core.errors import InputError
from sip_bench.core.settings import SAVED, Settings
from sip_bench.llm.providers import PROVIDERS, Model, default_model, embedding_model
from sip_bench.runs.environment import refuse_unnamed_code
from sip_bench.ui import notices, once, typed
from sip_bench.ui.model_inputs import model_help

_KEYS = {
    **{p.key_setting: p.title for p in PROVIDERS.values() if p.key_setting},
    "YOUTUBE_API_KEY": "YouTube",
    "LANGFUSE_PUBLIC_KEY": "Langfuse public key",
    "LANGFUSE_SECRET_KEY": "Langfuse secret key",
}


def key_form(settings: Settings) -> None:
    with st.form("keys", clear_on_submit=True):
        with st.grid(4, min_column_width=200):
            entered = {
                name: st.text_input(
                    title,
                    type="password",
                    placeholder=f"Set in {origin}"
                    if (origin := settings.origin(name))
                    else "Not set",
                    disabled=_fixed(settings, name),
                    autocomplete="off",
                )
                for name, title in _KEYS.items()
            }
        once.button("Save keys", partial(_save_keys, settings, entered), in_form=True)
    with st.container(horizontal=True):
        for name, title in _KEYS.items():
            if settings.origin(name) == SAVED:
                forget = partial(_forget, settings, name)
                once.button(f"Forget {title}", forget, icon=":material/delete:")


def _save_keys(settings: Settings, entered: dict[str, str]) -> str:
    if not (given := {name: value for name, value in entered.items() if value.strip()}):
        raise InputError("No key was typed, so nothing was saved.")
    said = [f"{_KEYS[name]}: {'replaced' if settings.get(name) else 'saved'}." for name in given]
    for name, value in given.items():
        settings.save(name, value)
    return " ".join(said)


def _forget(settings: Settings, name: str) -> str:
    settings.save(name, None)
    return f"{_KEYS[name]}: forgotten."


def model_form(settings: Settings) -> None:
    usual = "The baseline's, else the default"
    roles = {
        "LLM_MODEL": ("Default model", default_model(settings) or "None: add a key"),
        "JUDGE_MODEL": ("Judge", usual),
        "MAML_MODEL": ("Personas", usual),
        "EMBEDDING_MODEL": ("Topic similarity", embedding_model(settings) or "TF-IDF"),
    }
    stored = {name: settings.get(name) or "" for name in roles}
    form, clear = typed.edition("default models"), typed.clearer("default models")
    keys = {name: f"{name} of {form}" for name in roles}
    seen = typed.seen(
        form, stored, lambda old: any(typed.draft(keys[n], old[n]) != old[n] for n in roles)
    )
    with st.container(border=True):
        with st.grid(4, min_column_width=200):
            entered = {
                name: st.text_input(
                    title,
                    seen[name],
                    placeholder=unset,
                    help=model_help(settings),
                    disabled=_fixed(settings, name),
                    **typed.kept(keys[name]),
                ).strip()
                for name, (title, unset) in roles.items()
            }
        changed = {name: value for name, value in entered.items() if value != seen[name]}

        def save() -> str:
            _save_models(settings, changed)
            clear()
            return "Saved."

        now = " ".join(f"{roles[name][0]}: {stored[name] or 'none'}." for name in roles)
        once.button("Save models", save, against=now)


def _save_models(settings: Settings, changed: dict[str, str]) -> None:
    refuse_unnamed_code(changed.values())
    chosen = {name: value and str(Model.named(value)) for name, value in changed.items()}
    for name, value in chosen.items():
        if not _fixed(settings, name):
            settings.save(name, value)


def show_findings(findings: list[Checkup]) -> None:
    for finding in findings:
        if finding.state is not Condition.UNSET:
            show = notices.success if finding.state is Condition.OK else notices.problem
            show(f"{finding.subject}: {finding.detail}")
    if unset := [finding.subject for finding in findings if finding.state is Condition.UNSET]:
        notices.note(f"Not set up: {', '.join(unset)}. None is needed until you use it.")


def _fixed(settings: Settings, name: str) -> bool:
    return settings.origin(name) not in (None, SAVED)
