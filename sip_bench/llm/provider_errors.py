"""What a provider's error means, and so what happens next."""

import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self

from sip_bench.core.errors import BadReply, Outage, Stopped
from sip_bench.core.text import one_line, storable, trim
from sip_bench.llm.bodies import member, objects
from sip_bench.llm.providers import Model

_NO_CREDIT = re.compile(r"insufficient_quota|billing_not_active|credit balance|spend_limit", re.I)
_SPENT_LIMIT = re.compile(r"reached your specified\b.*\busage limit", re.I)
_BAD_KEY = re.compile(
    r"API[ _]key (not valid|expired)|API_KEY_INVALID|valid API key|anthropic-workspace-id", re.I
)
_UNKNOWN_MODEL = re.compile(r"model_not_found|not a valid model|invalid model", re.I)
_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|prompt is too long|token count (\(\d+\) )?exceeds", re.I
)
_LIMIT_REACHED = re.compile(r"max_tokens or model output limit was reached")
_STATUS_OF_CODE = {
    "rate_limit_exceeded": 429,
    "context_length_exceeded": 400,
    "invalid_prompt": 400,
}
"""The Responses API gives a word, and no status, for an error inside HTTP 200."""
_MODERATED = re.compile(r"moderation|flagged|content_policy|content_filter|invalid_prompt", re.I)
_BAD_GENERATION = re.compile(r"tool_use_failed|json_validate_failed")
BAD_TOOL_NAME = r"name\b.*\bmatch (the )?pattern"
_NO_TOOLS = re.compile(r"does not support tools|support tool use|--enable-auto-tool-choice")
_GATEWAY_TIMEOUTS = (504, 524)


@dataclass(kw_only=True, eq=False)
class ProviderError(Exception):
    """A request that got no answer. The status is None if the server was never heard from."""

    status: int | None
    message: str
    codes: str = ""
    """The error's type, code and parameter, which providers fill in unevenly."""
    retry_after: float | None = None
    retryable: bool = False
    """OpenRouter says so of a model that it cannot route to just now."""
    quota: str = ""
    """Gemini's name for the quota that was exceeded."""
    billed: Any = None
    """The `usage` that came with it, if it was charged for all the same."""
    possibly_billed: bool = False
    """The request was sent and its answer never came, so the provider may have served it."""

    @classmethod
    def read(cls, status: int, error: Any, headers: Mapping[str, str]) -> Self:
        """Read a body's `error` member, or the whole body if it has none."""
        if isinstance(error, list) and error:  # Gemini wraps its errors in an array
            error = error[0]
        if isinstance(error, dict):
            error = error.get("error", error)
        if not isinstance(error, dict):
            error = {"message": str(error or "")}
        cause = member(error, "metadata").get("raw")
        message = ": ".join(str(part) for part in (error.get("message"), cause) if part)
        if stated_in_body := status < 300:
            stated = error.get("http_status") or error.get("code")
            stated = _STATUS_OF_CODE.get(str(stated), stated)
            status = stated if isinstance(stated, int) and stated >= 400 else 502
        details = objects(error.get("details"))
        codes = [error.get(name) for name in ("type", "code", "param")]
        codes += re.findall("in_flight_budget_exhausted", str(error))  # its place varies
        stated_wait = _retry_after(headers)
        return cls(
            status=status,
            message=storable(one_line(message)),
            codes=" ".join(str(code or "") for code in codes),
            retry_after=_retry_delay(details) if stated_wait is None else stated_wait,
            quota=" ".join(re.findall(r"'quotaId': '([\w-]+)'", str(details))),
            possibly_billed=status in _GATEWAY_TIMEOUTS and not stated_in_body,
            retryable=member(error, "availability").get("retryable") is True,
        )

    def mentions(self, pattern: str | re.Pattern[str]) -> bool:
        return re.search(pattern, f"{self.codes} {self.message}") is not None

    @property
    def rate_limited(self) -> bool:
        if self.status == 402:
            return self.mentions("in_flight_budget_exhausted")
        return self.status == 429 and not (self.mentions(_NO_CREDIT) or "PerDay" in self.quota)

    @property
    def too_long(self) -> bool:
        return self.status in (400, 413) and self.mentions(_TOO_LONG)

    @property
    def limit_reached(self) -> bool:
        """Whether the model thought until its limit on tokens, which is no fault of the request."""
        return self.status == 400 and self.mentions(_LIMIT_REACHED)

    @property
    def transient(self) -> bool:
        """Whether the same request may work a little later."""
        transient = self.status in (None, 408, 409) or (self.status or 0) >= 500
        return transient or self.rate_limited or self.retryable

    def to_fault(self, model: Model) -> BadReply | Outage | Stopped:
        """Decide who is to blame, once retries and adjustments are used up."""
        provider = model.provider
        said = trim(self.message, 500) or "no details"
        if self.status is None:
            return Outage(f"{provider.title} {said}. Check the network and {provider.url_setting}.")
        said = f"(HTTP {self.status}: {said})"
        if "PerDay" in self.quota:
            return Stopped(
                f"Your daily quota at {provider.title} is spent {said}. Go on when it is renewed."
            )
        if self.mentions(_SPENT_LIMIT):
            return Stopped(f"Your {provider.title} account is at its usage limit {said}. Raise it.")
        if (self.status == 402 and not self.rate_limited) or self.mentions(_NO_CREDIT):
            return Stopped(f"Your {provider.title} account has no credit left {said}. Add credit.")
        if self.too_long:
            return BadReply(f"The prompt is too long for {model} {said}.")
        if self.mentions(_BAD_GENERATION):  # Groq checks a reply itself, and withholds a bad one
            return BadReply(f"{model} wrote an invalid tool call or invalid JSON {said}.")
        if self.status in (400, 404) and self.mentions(_NO_TOOLS):
            return Stopped(f"{model} takes no tools {said}. Choose a model or server that does.")
        if self.status == 400 and self.mentions(BAD_TOOL_NAME):
            return Stopped(f"{model} does not take a tool's name {said}. Rename the tool.")
        if self.status in (400, 403) and self.mentions(_MODERATED):
            return BadReply(f"{provider.title} refused the prompt's content {said}.")
        if not self.retryable and (self.status == 404 or self.mentions(_UNKNOWN_MODEL)):
            return Stopped(
                f'{provider.title} has no model "{model.id}" for you {said}. '
                f"Check the name, and {provider.url_setting} if you set it."
            )
        if self.status in (401, 403) or self.mentions(_BAD_KEY):
            setting = provider.key_setting or provider.url_setting
            return Stopped(f"{provider.title} did not accept the key {said}. Check {setting}.")
        if 300 <= self.status < 400:
            return Stopped(
                f"{provider.title} answered with a redirect (HTTP {self.status}), which could take "
                f"its key elsewhere. Put the new address in {provider.url_setting}."
            )
        return Outage(f"{provider.title} gave no answer {said}.")


class Untrusted(ProviderError):
    """The server's certificate did not pass, and will not on another try."""

    @classmethod
    def behind(cls, error: BaseException | None) -> Self | None:
        # aiohttp's own error is an SSLCertVerificationError too, but without the reason.
        while error and not hasattr(error, "verify_message"):
            error = error.__cause__
        if not isinstance(error, ssl.SSLCertVerificationError):
            return None
        return cls(
            status=None,
            message=f"has a certificate that is not trusted ({error.verify_message}). If it is "
            "your own, set SSL_CERT_FILE in the environment to a file that holds its issuer's",
        )

    @property
    def transient(self) -> bool:
        return False

    def to_fault(self, model: Model) -> Stopped:
        return Stopped(f"{model.provider.title} {self.message}.")


class Endless(ProviderError):
    """The reply outgrew any answer. Asking again could cost as much."""

    @property
    def transient(self) -> bool:
        return False


class Dropped(ProviderError):
    """A team's own agent took the request, and then gave no answer."""


def _retry_delay(details: list[dict[str, Any]]) -> float | None:
    delays = (re.fullmatch(r"(\d+(\.\d+)?)s", str(each.get("retryDelay"))) for each in details)
    return next((float(delay[1]) for delay in delays if delay), None)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    try:
        until = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, (until - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
