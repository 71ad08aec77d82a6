"""Keeping our own keys out of all that is stored, and of all that is sent to others."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from sip_bench.core.credentials import VARIABLE
from sip_bench.core.errors import InputError
from sip_bench.core.settings import Settings
from sip_bench.core.text import storable, trim

_SHORTEST_HEADER_SECRET = 4
_SHORTEST_KEY = 12
_MOST_ERROR_BYTES = 2000
_MOST_LOG_CHARACTERS = 1500
_KEY_NAME = re.compile(r"(API|SECRET|ACCESS)_KEY$|_TOKEN$|_PASSWORD$")
_HIDDEN = "[hidden]"


def own_keys(settings: Settings) -> list[str]:
    """List the keys and passwords that are set, longest first.

    A short one such as "postgres" is left out, since hiding it would garble cases and answers.
    """
    names = {name for values in settings.layers.values() for name in values}
    names = set(filter(_KEY_NAME.search, names))
    with suppress(InputError):  # A mistake in the project file is reported where it matters.
        for provider in settings.project.providers.values():
            names.update(VARIABLE.findall(provider.key or ""))
    keys = settings.url_passwords()
    for values in settings.layers.values():
        keys.update((values.get(name) or "").strip() for name in names)
    return sorted((key for key in keys if len(key) >= _SHORTEST_KEY), key=len, reverse=True)


def without_keys(value: Any, keys: Sequence[str]) -> Any:
    """Hide the keys in a text, or in every text of a JSON value."""
    match value:
        case str():
            for key in keys:
                value = value.replace(key, _HIDDEN)
        case dict():
            return {without_keys(k, keys): without_keys(item, keys) for k, item in value.items()}
        case list():
            return [without_keys(item, keys) for item in value]
    return value


class Secrecy:
    """Hides keys in what a provider or a team's own code hands back."""

    def __init__(self, settings: Settings, header_values: Iterable[str] = ()) -> None:
        self._settings = settings
        secrets = {value for value in header_values if len(value) >= _SHORTEST_HEADER_SECRET}
        for values in settings.layers.values():
            keys = ((v or "").strip() for n, v in values.items() if n.endswith(("_KEY", "_TOKEN")))
            secrets.update(key for key in keys if len(key) >= _SHORTEST_KEY)
        self._secrets = sorted(secrets, key=len, reverse=True)

    def holds_key(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets if len(secret) >= _SHORTEST_KEY)

    def answer(self, value: Any) -> Any:
        """Only keys are hidden: to hide a password such as "postgres" would change a score."""
        return storable(without_keys(value, self._secrets))

    def error(self, text: str) -> str:
        """Keys are hidden before the text is cut, so that no half of one is left."""
        return trim(self._hidden(text), _MOST_ERROR_BYTES)

    def fault(self, fault: str, log: str) -> str:
        tail = self._hidden(log).strip()[-_MOST_LOG_CHARACTERS:]
        return f"{self.error(fault)}\n{tail}".strip()

    def _hidden(self, text: str) -> str:
        for secret in self._secrets:  # some JSON writers escape slashes
            text = text.replace(secret.replace("/", "\\/"), _HIDDEN)
        return self._settings.redact(self.answer(text))
