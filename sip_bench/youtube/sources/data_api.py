"""Requests to the YouTube Data API: the key, retries, and what each refusal means."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Generic, Self, TypeVar

import httpx
import tenacity
from pydantic import AliasPath, Field, ValidationError

from sip_bench.core.errors import InputError, SipBenchError, Stopped
from sip_bench.core.records import Json, Record
from sip_bench.core.settings import Settings
from sip_bench.core.text import one_line, storable, trim

DEFAULT_URL = "https://youtube.googleapis.com/youtube/v3"
TIMEOUT_SECONDS = 30
ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 0.5

_TRANSIENT = ("rateLimitExceeded", "userRateLimitExceeded", "processingFailure")
_SPENT = ("quotaExceeded", "dailyLimitExceeded")
_CHECK_URL = "Check YOUTUBE_BASE_URL, if you set it: it ends in /youtube/v3."

Item = TypeVar("Item", bound=Record)


class Page(Record, Generic[Item]):
    kind: str
    items: list[Item] = []
    next_token: str | None = Field(None, validation_alias="nextPageToken")


class _ErrorBody(Record):
    reason: str = Field("", validation_alias=AliasPath("error", "errors", 0, "reason"))
    message: str = Field("", validation_alias=AliasPath("error", "message"))


class _Transient(Stopped):
    """A failure that may pass in a moment."""


class YouTubeApi:
    """A client of the Data API, which several threads may share."""

    def __init__(self, settings: Settings) -> None:
        key = settings.key("YOUTUBE_API_KEY", "Reading a channel from YouTube")
        self._redact = settings.redact
        try:
            self._http = httpx.Client(
                base_url=settings.url("YOUTUBE_BASE_URL", DEFAULT_URL),
                headers={"x-goog-api-key": key},  # a URL would carry it into logs
                timeout=TIMEOUT_SECONDS,
            )
        except httpx.InvalidURL:
            raise InputError(f"YouTube's address is not valid. {_CHECK_URL}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def page(
        self, resource: str, shape: type[Page[Item]], query: Json, empty_if: Sequence[str] = ()
    ) -> Page[Item]:
        """Fetch one page, for one unit of quota. A reason in `empty_if` is no error."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Transient),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=tenacity.wait_exponential(FIRST_PAUSE_SECONDS),
            reraise=True,
        )
        if (response := retrying(self._get, resource, query, empty_if)) is None:
            return shape(kind="empty")
        try:
            return shape.model_validate(storable(response.json()))
        except ValueError:
            raise InputError(f"The reply is not one of YouTube's API. {_CHECK_URL}") from None

    def _get(self, resource: str, query: Json, empty_if: Sequence[str]) -> httpx.Response | None:
        try:
            response = self._http.get(resource, params=query)
        except httpx.RequestError as error:
            said = self._shown(str(error) or type(error).__name__)
            raise _Transient(
                f"YouTube cannot be reached ({said}). Check the network and try again."
            ) from None
        if response.is_success:
            return response
        body = _ErrorBody()
        with suppress(ValidationError):
            body = _ErrorBody.model_validate_json(response.content)
        if body.reason in empty_if:
            return None
        message = self._shown(body.message or response.reason_phrase)
        raise _refusal(response.status_code, body.reason, message)

    def _shown(self, message: str) -> str:
        return trim(one_line(self._redact(message)), 300)


def _refusal(status: int, reason: str, message: str) -> SipBenchError:
    said = f"(HTTP {status}: {message})"
    if reason in _SPENT:
        return Stopped(
            "Today's quota for your YouTube key is spent. It is reset at midnight, Pacific "
            "time: try again then, or use a channel file, which needs no quota."
        )
    if status == 429 or status >= 500 or reason in _TRANSIENT:
        return _Transient(f"YouTube is not answering {said}. Try again in a few minutes.")
    if reason == "accessNotConfigured":
        return InputError(
            "YouTube Data API v3 is switched off in the Google Cloud project of "
            "YOUTUBE_API_KEY. Enable it there under APIs & Services, and try again."
        )
    if status in (401, 403) or reason.startswith("key") or "API key" in said:
        return InputError(
            f"YouTube did not accept the key {said}. Check YOUTUBE_API_KEY, and its "
            "restrictions in the Google Cloud console."
        )
    return InputError(f"YouTube refused the request {said}. {_CHECK_URL}")
