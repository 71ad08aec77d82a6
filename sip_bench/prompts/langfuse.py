"""Langfuse's prompt routes. It is imported only when a Langfuse key is set or checked."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from sip_bench.core.errors import InputError
from sip_bench.core.records import Prompt
from sip_bench.core.secrecy import own_keys, without_keys
from sip_bench.core.settings import Settings
from sip_bench.core.text import one_line, storable, trim
from sip_bench.prompts.langfuse_prompts import LangfusePrompt
from sip_bench.prompts.versions import LATEST, PRODUCTION, uses_langfuse

CLOUD = "https://cloud.langfuse.com"
FIRST_PAUSE_SECONDS = 0.5
TIMEOUT_SECONDS = 10
RECENT_VERSIONS = 10
_ATTEMPTS = 3
# Any other 404 is a wrong address, and must not pass for a prompt that is missing.
_NO_SUCH_PROMPT = re.compile(r"\s*\{.*(prompt[^\"]*not found|LangfuseNotFound)", re.I | re.S)
_REFERENCE = re.compile(
    r"@@@langfusePrompt:name=(?P<name>[^|]+)\|(?P<by>version|label)=(?P<value>[^@]+)@@@"
)


class _Unavailable(InputError):
    """The same request may work a moment later."""


class Langfuse:
    """Takes our prompt names. Each method's label chooses the key pair, and so the project."""

    def __init__(self, settings: Settings, http: httpx.Client) -> None:
        self._settings = settings
        self._http = http
        self._names = settings.project.langfuse_names
        older_name = settings.get("LANGFUSE_HOST") and not settings.get("LANGFUSE_BASE_URL")
        self._url_setting = "LANGFUSE_HOST" if older_name else "LANGFUSE_BASE_URL"
        self.url = settings.url(self._url_setting, CLOUD).rstrip("/")

    def get(self, name: str, label: str, version: int | None = None) -> LangfusePrompt | None:
        """The version that has this label, unless one is asked for by number."""
        query = {"label": label} if version is None else {"version": str(version)}
        return self._get(self._names.get(name, name), label, query)

    def _get(self, their_name: str, label: str, query: dict[str, str]) -> LangfusePrompt | None:
        retrying = Retrying(
            retry=retry_if_exception_type(_Unavailable),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(FIRST_PAUSE_SECONDS),
            reraise=True,
        )
        response = retrying(self._send, "GET", _path(their_name), label, params=query)
        if response.status_code == 404 and _NO_SUCH_PROMPT.match(response.text):
            return None
        return self._read(response, label)

    def recent(self, name: str) -> list[LangfusePrompt]:
        """Newest first."""
        if (newest := self.get(name, LATEST)) is None:
            return []
        numbers = range(newest.version - 1, 0, -1)[: RECENT_VERSIONS - 1]
        with ThreadPoolExecutor(RECENT_VERSIONS) as pool:
            older = pool.map(lambda number: self.get(name, LATEST, number), numbers)
            return [newest, *filter(None, older)]

    def give_label(self, prompt: Prompt, label: str) -> str:
        """Label this version, or a new one if the label's project lacks it. Says which."""
        name, number = prompt.name, prompt.version
        same = self.get(name, label, number) if prompt.source == "langfuse" else None
        if same and same.text == prompt.text:
            # Its other labels are sent too, since Langfuse may take the list as the whole set.
            labels = {"newLabels": sorted({*same.labels, label} - {LATEST})}
            path = f"{_path(same.name)}/versions/{number}"
            self._read(self._send("PATCH", path, label, json=labels), label)
            return f"Langfuse version {number} now has the label {label}."
        earlier = self.get(name, label) or self.get(name, LATEST)
        text = without_keys(prompt.text, own_keys(self._settings))
        text, note = self._with_references(text, earlier, label) if earlier else (text, "")
        fields = earlier.successor(text) if earlier else {"prompt": text}
        body = {"type": "text", **fields, "name": self._names.get(name, name), "labels": [label]}
        created = self._read(self._send("POST", "", label, json=body), label)
        return (
            f'it was added to Langfuse as version {created.version} of "{created.name}" with the '
            f"label {label}, and every app that reads that label there gets it.{note}"
        )

    def _with_references(self, text: str, earlier: LangfusePrompt, label: str) -> tuple[str, str]:
        """Put back the references that Langfuse filled in, and note any whose text was edited."""
        query = {"version": str(earlier.version), "resolve": "false"}
        unresolved, note = self._get(earlier.name, label, query), ""
        for reference in _REFERENCE.finditer(unresolved.text if unresolved else ""):
            part = self._get(reference["name"], label, {reference["by"]: reference["value"]})
            filled_in = part.prompt if part and isinstance(part.prompt, str) else ""
            if filled_in not in text:  # Our texts lose the spaces at their ends.
                filled_in = filled_in.strip()
            if filled_in and filled_in in text:
                text = text.replace(filled_in, reference[0], 1)
            else:
                note += f' The text of "{reference["name"]}" was edited, so it is no reference now.'
        return text, note

    def _key_names(self, label: str) -> list[str]:
        pairs = [
            [f"{prefix}_PUBLIC_KEY", f"{prefix}_SECRET_KEY"]
            for prefix in ("LANGFUSE", "LANGFUSE_PRODUCTION")
        ]
        in_use = [pair for pair in pairs if any(map(self._settings.get, pair))]
        return in_use[-1 if label == PRODUCTION else 0]

    def _send(self, method: str, path: str, label: str, **options: Any) -> httpx.Response:
        public, secret = (self._settings.key(name, "Langfuse") for name in self._key_names(label))
        url = f"{self.url}/api/public/v2/prompts{path}"
        try:
            response = self._http.request(method, url, auth=(public, secret), **options)
        except (httpx.RequestError, httpx.InvalidURL) as error:
            cause = self._settings.redact(str(error) or type(error).__name__)
            raise _Unavailable(
                f"Langfuse could not be reached ({cause}). Check the network and "
                f"{self._url_setting}, or unset the Langfuse keys to use local prompts."
            ) from None
        if response.status_code == 429 or response.is_server_error:
            raise _Unavailable(f"Langfuse gave no answer {self._said(response)}. Try again later.")
        return response

    def _read(self, response: httpx.Response, label: str) -> LangfusePrompt:
        if response.status_code == 401:
            raise InputError(
                f"Langfuse did not accept the keys {self._said(response)}. Check "
                f"{' and '.join(self._key_names(label))}, and the region in {self._url_setting}."
            )
        if response.status_code in (400, 403, 409):
            raise InputError(
                f"Langfuse refused the request {self._said(response)}. "
                "Check the prompt, and what these keys may do, in Langfuse."
            )
        try:
            return LangfusePrompt.model_validate(storable(response.json()))
        except ValueError:
            raise InputError(
                f"What answered at {self._url_setting} did not give a Langfuse prompt "
                f"{self._said(response)}. The address should look like {CLOUD}, with no path."
            ) from None

    def _said(self, response: httpx.Response) -> str:
        text = self._settings.redact(response.text)
        credentials = response.request.headers["authorization"].removeprefix("Basic ")
        text = trim(one_line(storable(text.replace(credentials, "[hidden]"))), 200)
        return f"(HTTP {response.status_code}: {text or 'no details'})"


def _path(their_name: str) -> str:
    return "/" + quote(their_name, safe="")


@contextmanager
def connect(settings: Settings) -> Iterator[Langfuse]:
    with httpx.Client(timeout=TIMEOUT_SECONDS) as http:
        yield Langfuse(settings, http)


def check_connection(settings: Settings) -> str | None:
    """None if Langfuse is not set up. Raises if it cannot be reached or refuses a key pair."""
    if not uses_langfuse(settings):
        return None
    with connect(settings) as langfuse:
        for label in (LATEST, PRODUCTION):
            langfuse.get("prompt", label)
        return settings.redact(f"Langfuse at {langfuse.url} accepted the keys.")
