"""Which text a prompt has: Langfuse's, else a local version, else the built-in one."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sip_bench.core.errors import InputError
from sip_bench.core.records import Prompt
from sip_bench.core.settings import Settings
from sip_bench.core.text import storable
from sip_bench.prompts import templates
from sip_bench.prompts.catalogue import BuiltInPrompt
from sip_bench.prompts.versions import (
    LATEST,
    PRODUCTION,
    Version,
    check_label,
    title,
    uses_langfuse,
)
from sip_bench.store import prompts as store
from sip_bench.store.database import Database

if TYPE_CHECKING:
    from sip_bench.prompts.langfuse import Langfuse


@dataclass(frozen=True)
class Library:
    db: Database
    settings: Settings
    catalogue: Mapping[str, BuiltInPrompt]

    @property
    def label_in_force(self) -> str:
        return self.settings.get("LANGFUSE_PROMPT_LABEL") or PRODUCTION

    def entry(self, name: str) -> BuiltInPrompt:
        if name not in self.catalogue:
            known = ", ".join(self.catalogue)
            raise InputError(f'There is no prompt "{name}". Choose one of {known}.')
        return self.catalogue[name]

    def check(self, prompt: Prompt) -> None:
        """Refuse a text that is empty, or that uses a variable which it can never be given."""
        entry = self.entry(prompt.name)
        templates.check(
            prompt, templates.variables(prompt.text) if entry.further else entry.variables
        )

    def resolve(
        self,
        names: Iterable[str],
        *,
        label: str | None = None,
        optional_label: bool = False,
    ) -> dict[str, Prompt]:
        """The prompts that have the label, and the production version of the rest.

        Unless it is optional, a label that none of them has is refused as a likely slip.
        """
        label, names = label or self.label_in_force, list(names)
        if not names:
            return {}
        with self._langfuse() as langfuse:
            found = {name: self._in_use(langfuse, name, label) for name in names}
        if (
            label != PRODUCTION
            and not optional_label
            and all(p.label != label for p in found.values())
        ):
            where = "in Langfuse or locally" if langfuse else "locally, and Langfuse is not set up"
            raise InputError(
                f'None of these prompts has the label "{label}" {where}: {", ".join(names)}. '
                "Give it to a version, or correct or unset LANGFUSE_PROMPT_LABEL."
            )
        for prompt in found.values():
            if prompt.source != "built-in":
                self.check(prompt)
        return found

    def in_use(self, name: str) -> Prompt:
        """The text that a new run would take. It is not checked, so that a person can mend it."""
        with self._langfuse() as langfuse:
            return self._in_use(langfuse, name, self.label_in_force)

    def versions(self, name: str) -> list[Version]:
        """Langfuse's recent versions, then the local ones, each newest first; then the built-in."""
        built_in = Version(**dict(self.entry(name).load()))
        with self._langfuse() as langfuse:
            remote = _remote_versions(langfuse, name) if langfuse else []
        return [*remote, *self._local_versions(name), built_in]

    def save(self, name: str, text: str) -> Prompt:
        """Keep a text as a local version. No run uses it until it is chosen or given a label."""
        prompt = draft(name, text)
        self.check(prompt)
        return prompt.model_copy(update={"version": store.save(self.db, name, prompt.text)})

    def promote(self, prompts: Iterable[Prompt], suite_id: str | None = None) -> list[str]:
        """Label these texts `production`, for a suite or for all. Say what was done."""
        if not (prompts := list(prompts)):
            return []
        done = self.give_label(prompts, PRODUCTION, suite_id)
        if (label := self.label_in_force) != PRODUCTION:
            follows = (
                f'LANGFUSE_PROMPT_LABEL is "{label}" here, so runs still prefer the versions '
                "that have that label. Unset it to use production."
            )
        elif suite_id:
            follows = "Other suites keep their own."
        else:
            follows = "The next plain run of any suite uses the promoted prompts."
        return [*(done or ["Production already has these texts, so no label was moved."]), follows]

    def give_label(
        self, prompts: Sequence[Prompt], label: str, suite_id: str | None = None
    ) -> list[str]:
        """Make the label choose these texts. Gives a line for each that it did not already."""
        check_label(label)
        for prompt in prompts:
            self.check(prompt)
        done: list[str] = []
        with self._langfuse() as langfuse:
            holders = [self._in_use(langfuse, prompt.name, label) for prompt in prompts]
            for prompt, holder in zip(prompts, holders, strict=True):
                held = (holder.label or PRODUCTION) == label
                unmoved = held and _same_text(holder.text, prompt.text)
                if label == PRODUCTION and not (unmoved and suite_id):
                    store.set_promotion(self.db, prompt.name, prompt.text, suite_id)
                if unmoved:
                    continue
                try:
                    did = self._move_label(langfuse, prompt, label, holder if held else None)
                except InputError as error:
                    so_far = f" Done before that: {' '.join(done)}" if done else ""
                    raise InputError(f"{prompt.name} was not labelled. {error}{so_far}") from None
                done.append(f"{prompt.name}: {did}")
                if held:
                    done[-1] += f" It replaces {title(holder)}."
        return done

    def promoted_elsewhere(self, prompt: Prompt, suite_id: str) -> bool:
        """Whether this text has the label `production` only because it won in another suite."""
        text = store.promoted_elsewhere(self.db, prompt.name, suite_id)
        return prompt.label == PRODUCTION and text is not None and _same_text(text, prompt.text)

    def _langfuse(self) -> "AbstractContextManager[Langfuse | None]":
        if not uses_langfuse(self.settings):
            return nullcontext()
        from sip_bench.prompts.langfuse import connect  # most runs have no need of httpx

        return connect(self.settings)

    def _in_use(self, langfuse: "Langfuse | None", name: str, label: str) -> Prompt:
        built_in, local = self.entry(name), self._local_versions(name)
        for wanted in dict.fromkeys([label, PRODUCTION]):
            if langfuse and (remote := langfuse.get(name, wanted)):
                return remote.as_version(name).chosen_by(wanted)
            for version in local:
                if wanted in (*version.labels, LATEST):
                    return version.chosen_by(wanted)
        return built_in.load()

    def _local_versions(self, name: str) -> list[Version]:
        return [Version(**row, source="local") for row in store.newest_first(self.db, name)]

    def _move_label(
        self, langfuse: "Langfuse | None", prompt: Prompt, label: str, holder: Prompt | None
    ) -> str:
        if langfuse and prompt.source == "langfuse":
            return langfuse.give_label(prompt, label)
        version = store.save(self.db, prompt.name, _tidy(prompt.text))
        did = f"local version {version} now has the label {label}."
        if langfuse and holder and holder.source == "langfuse":
            did += f" Runs look in Langfuse first, so {langfuse.give_label(prompt, label)}"
        store.set_label(self.db, prompt.name, version, label)
        return did


def draft(name: str, text: str, stored: Iterable[Version] = ()) -> Prompt:
    """The first stored version that has this text, else a local one with no number yet."""
    text = _tidy(text)
    same = (version.chosen_by(None) for version in stored if version.text == text)
    return next(same, Prompt(name=name, text=text, source="local"))


def _same_text(one: str, other: str) -> bool:
    return templates.messages(one) == templates.messages(other)


def _tidy(text: str) -> str:
    return str(storable(text)).strip()


def _remote_versions(langfuse: "Langfuse", name: str) -> list[Version]:
    """The production version may be an old one, or one of the production keys' own project."""
    recent = []
    for prompt in langfuse.recent(name):
        with suppress(InputError):  # one that we could not send must not hide the others
            recent.append(prompt.as_version(name))
    found = langfuse.get(name, PRODUCTION)
    served = [found.as_version(name)] if found else []
    if served and served[0] in recent:
        return recent
    others = [
        version.model_copy(update={"labels": [x for x in version.labels if x != PRODUCTION]})
        for version in recent
    ]
    return others + [version.model_copy(update={"apart": True}) for version in served]
