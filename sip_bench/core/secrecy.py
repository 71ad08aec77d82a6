"""Keeping our own keys out of all that is stored, and of all that is sent to others."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from sip_bench.core.json_values import map_texts
from sip_bench.core.settings import Settings
from sip_bench.core.text import storable, trim

_SHORTEST_HEADER_SECRET = 4
_SHORTEST_KEY = 12
_MOST_ERROR_BYTES = 2000
_MOST_LOG_CHARACTERS = 1500
_NO_KEY = re.compile(r"[a-z]+(_[a-z]+)+|<.*>")
"""What settings such as SORT_KEY and EOS_TOKEN hold."""
_HIDDEN = "[hidden]"


def own_keys(settings: Settings) -> list[str]:
    """List the secrets that are hidden in cases and answers too, longest first.

    A short one such as "postgres" is left out, since hiding it would change a score.
    """
    keys = (secret for secret in settings.secrets if len(secret) >= _SHORTEST_KEY)
    return [key for key in keys if not _NO_KEY.fullmatch(key)]


def without_keys(value: Any, keys: Sequence[str]) -> Any:
    """Hide the keys in a text, or in every text of a JSON value."""

    def hide(text: str) -> str:
        for key in keys:
            text = text.replace(key, _HIDDEN)
        return text

    return map_texts(hide, value) if keys else value


class Secrecy:
    """Hides keys in what a provider or a team's own code hands back."""

    def __init__(self, settings: Settings, header_values: Iterable[str] = ()) -> None:
        self._settings = settings
        secrets = {value for value in header_values if len(value) >= _SHORTEST_HEADER_SECRET}
        self._secrets = sorted({*secrets, *own_keys(settings)}, key=len, reverse=True)

    def holds_key(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets if len(secret) >= _SHORTEST_KEY)

    def answer(self, value: Any) -> Any:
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
