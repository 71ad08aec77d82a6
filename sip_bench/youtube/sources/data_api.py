"""Requests to the YouTube Data API: the key, retries, and what each refusal means."""

from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import httpx
import tenacity
from pydantic import AliasPath, Field, ValidationError

from sip_bench.core.errors import InputError, SipBenchError, Stopped
from sip_bench.core.records import Record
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


@dataclass(eq=False)
class _ApiError(Exception):
    """The status is None if the server was never heard from."""

    status: int | None
    reason: str
    message: str

    @property
    def transient(self) -> bool:
        if self.reason in _SPENT:
            return False
        return self.status in (None, 429) or (self.status or 0) >= 500 or self.reason in _TRANSIENT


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
        self,
        resource: str,
        shape: type[Page[Item]],
        query: dict[str, str | int],
        *,
        empty_if: tuple[str, ...] = (),
    ) -> Page[Item]:
        """Fetch one page, for one unit of quota. A reason in `empty_if` is no error."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda e: isinstance(e, _ApiError) and e.transient),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=tenacity.wait_exponential(FIRST_PAUSE_SECONDS),
            reraise=True,
        )
        try:
            return shape.model_validate(storable(retrying(self._get, resource, query).json()))
        except _ApiError as error:
            if error.reason in empty_if:
                return shape(kind=error.reason)
            raise self._explain(error) from None
        except ValueError:
            raise InputError(f"The reply is not one of YouTube's API. {_CHECK_URL}") from None

    def _get(self, resource: str, query: dict[str, str | int]) -> httpx.Response:
        try:
            response = self._http.get(resource, params=query)
        except httpx.RequestError as error:
            raise _ApiError(None, "", str(error) or type(error).__name__) from None
        if response.is_success:
            return response
        try:
            body = _ErrorBody.model_validate_json(response.content)
        except ValidationError:
            body = _ErrorBody()
        raise _ApiError(response.status_code, body.reason, body.message or response.reason_phrase)

    def _explain(self, error: _ApiError) -> SipBenchError:
        said = trim(one_line(self._redact(error.message)), 300)
        if error.status is None:
            return Stopped(f"YouTube cannot be reached ({said}). Check the network and try again.")
        said = f"(HTTP {error.status}: {said})"
        if error.reason in _SPENT:
            return Stopped(
                "Today's quota for your YouTube key is spent. It is reset at midnight, Pacific "
                "time: try again then, or use a channel file, which needs no quota."
            )
        if error.transient:
            return Stopped(f"YouTube is not answering {said}. Try again in a few minutes.")
        if error.reason == "accessNotConfigured":
            return InputError(
                "YouTube Data API v3 is switched off in the Google Cloud project of "
                "YOUTUBE_API_KEY. Enable it there under APIs & Services, and try again."
            )
        if error.status in (401, 403) or error.reason.startswith("key") or "API key" in said:
            return InputError(
                f"YouTube did not accept the key {said}. Check YOUTUBE_API_KEY, and its "
                "restrictions in the Google Cloud console."
            )
        return InputError(f"YouTube refused the request {said}. {_CHECK_URL}")
