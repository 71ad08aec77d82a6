"""Which text a prompt has: Langfuse's, else a local version, else the built-in one."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING

from sip_bench.errors import InputError
from sip_bench.prompts import catalogue, templates
from sip_bench.prompts.versions import (
    LATEST,
    PRODUCTION,
    Version,
    check_label,
    title,
    uses_langfuse,
)
from sip_bench.records import Prompt
from sip_bench.settings import Settings
from sip_bench.store import prompts as store
from sip_bench.store.database import Database
from sip_bench.text import storable

if TYPE_CHECKING:
    from sip_bench.prompts.langfuse import Langfuse


def label_in_force(settings: Settings) -> str:
    return settings.get("LANGFUSE_PROMPT_LABEL") or PRODUCTION


def resolve(
    db: Database,
    settings: Settings,
    names: Iterable[str],
    *,
    label: str | None = None,
    optional_label: bool = False,
) -> dict[str, Prompt]:
    """The prompts that have the label, and the production version of the rest.

    Unless it is optional, a label that none of them has is refused as a likely slip.
    """
    label, names = label or label_in_force(settings), list(names)
    if not names:
        return {}
    with _langfuse(settings) as langfuse:
        found = {name: _in_use(db, langfuse, name, label) for name in names}
    if label != PRODUCTION and not optional_label and all(p.label != label for p in found.values()):
        where = "in Langfuse or locally" if langfuse else "locally, and Langfuse is not set up"
        raise InputError(
            f'None of these prompts has the label "{label}" {where}: {", ".join(names)}. '
            "Give it to a version, or correct or unset LANGFUSE_PROMPT_LABEL."
        )
    for prompt in found.values():
        if prompt.source != "built-in":
            catalogue.check(prompt)
    return found


def in_use(db: Database, settings: Settings, name: str) -> Prompt:
    """The text that a new run would take. It is not checked, so that a person can mend it."""
    with _langfuse(settings) as langfuse:
        return _in_use(db, langfuse, name, label_in_force(settings))


def versions(db: Database, settings: Settings, name: str) -> list[Version]:
    """Langfuse's recent versions, then the local ones, each newest first; then the built-in."""
    built_in = Version(**dict(catalogue.built_in(name)))
    with _langfuse(settings) as langfuse:
        remote = _remote_versions(langfuse, name) if langfuse else []
    return [*remote, *_local_versions(db, name), built_in]


def save(db: Database, name: str, text: str) -> Prompt:
    """Keep a text as a local version. No run uses it until it is chosen or given a label."""
    draft = Prompt(name=name, text=_tidy(text), source="local")
    catalogue.check(draft)
    return draft.model_copy(update={"version": store.save(db, name, draft.text)})


def promote(db: Database, settings: Settings, prompts: Iterable[Prompt]) -> list[str]:
    """Make these texts the ones that a plain run uses. Says what was done, a line for each."""
    done = give_label(db, settings, prompts, PRODUCTION)
    if done and (label := label_in_force(settings)) != PRODUCTION:
        done.append(
            f'LANGFUSE_PROMPT_LABEL is "{label}" here, so runs still prefer the versions that '
            "have that label. Unset it to use production."
        )
    return done


def give_label(
    db: Database, settings: Settings, prompts: Iterable[Prompt], label: str
) -> list[str]:
    """Make the label choose these texts, by moving it wherever `resolve` would find it first."""
    check_label(label)
    prompts = list(prompts)
    for prompt in prompts:
        catalogue.check(prompt)
    done: list[str] = []
    with _langfuse(settings) as langfuse:
        holders = [_in_use(db, langfuse, prompt.name, label) for prompt in prompts]
        for prompt, holder in zip(prompts, holders, strict=True):
            try:
                done.append(f"{prompt.name}: {_move_label(db, langfuse, prompt, holder, label)}")
            except InputError as error:
                so_far = f" Done before that: {' '.join(done)}" if done else ""
                raise InputError(f"{prompt.name} was not labelled. {error}{so_far}") from None
    return done


def _tidy(text: str) -> str:
    return str(storable(text)).strip()


def _langfuse(settings: Settings) -> "AbstractContextManager[Langfuse | None]":
    if not uses_langfuse(settings):
        return nullcontext()
    from sip_bench.prompts.langfuse import connect  # most runs have no need of httpx

    return connect(settings)


def _in_use(db: Database, langfuse: "Langfuse | None", name: str, label: str) -> Prompt:
    catalogue.check_name(name)
    local = _local_versions(db, name)
    for wanted in dict.fromkeys([label, PRODUCTION]):
        if langfuse and (remote := langfuse.get(name, wanted)):
            return remote.as_version(name).chosen_by(wanted)
        for version in local:
            if wanted in (*version.labels, LATEST):
                return version.chosen_by(wanted)
    return catalogue.built_in(name)


def _local_versions(db: Database, name: str) -> list[Version]:
    return [Version(**row, source="local") for row in store.newest_first(db, name)]


def _remote_versions(langfuse: "Langfuse", name: str) -> list[Version]:
    """The production version may be an old one, or one of the production keys' own project."""
    recent = []
    for prompt in langfuse.recent(name):
        with suppress(InputError):  # one that we could not send must not hide the others
            recent.append(prompt.as_version(name))
    served = langfuse.get(name, PRODUCTION)
    if served and served.as_version(name) in recent:
        return recent
    others = [
        version.model_copy(update={"labels": [x for x in version.labels if x != PRODUCTION]})
        for version in recent
    ]
    return [*others, served.as_version(name)] if served else others


def _move_label(
    db: Database, langfuse: "Langfuse | None", prompt: Prompt, holder: Prompt, label: str
) -> str:
    held = (holder.label or PRODUCTION) == label
    if held and templates.messages(holder.text) == templates.messages(prompt.text):
        return f"{label} already has this text ({title(holder)})."
    if langfuse and prompt.source == "langfuse":
        did = langfuse.give_label(prompt, label)
    else:
        version = store.save(db, prompt.name, _tidy(prompt.text))
        did = f"local version {version} now has the label {label}."
        if langfuse and held and holder.source == "langfuse":
            did += f" Runs look in Langfuse first, so {langfuse.give_label(prompt, label)}"
        store.set_label(db, prompt.name, version, label)
    runs = "New runs of every suite" if label == PRODUCTION else f"Runs with the label {label}"
    return f"{did} {runs} use this text in place of {title(holder)}."
