"""Passing one request on to its provider, and the reply back as it arrives."""

import time
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Self

import aiohttp
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from sip_bench.core.json_values import parse_json
from sip_bench.core.records import Json
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.targets.events import Event, EventReader

MOST_BODY_BYTES = 64 * 2**20
_CONNECT_SECONDS = 30
_OF_ONE_CONNECTION = {
    *("connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "trailer"),
    *("transfer-encoding", "upgrade", "host", "expect", "content-length"),
    *("accept-encoding", "content-encoding"),  # Bodies are passed on decoded.
}
_NEVER_SENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
)


@dataclass
class Received:
    """As much of a provider's reply as has arrived."""

    status: int = 0
    body: bytearray = field(default_factory=bytearray)
    events: list[Json] | None = None
    """None unless the reply is a stream."""
    first_token_ms: float | None = None
    latency_ms: float = 0
    broke_off: bool = False
    """The provider's connection was lost."""
    abandoned: bool = False
    """The agent left, or had ended, before the reply was whole."""


class Relay:
    """It adds no key, follows no redirect and keeps no cookie."""

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS),
            skip_auto_headers=("User-Agent", "Content-Type", "Accept"),
        )
        # `trust_env` would find the proxy too, but would also add passwords from .netrc.
        self._proxy_for = cache(_proxy_for)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def send(self, request: web.BaseRequest, url: str, body: bytes) -> aiohttp.ClientResponse:
        """Give the reply once its headers have come, or raise a `ProviderError`."""
        address = URL(url, encoded=True)
        try:
            return await self._session.request(
                request.method,
                address,
                data=body or None,
                headers=_end_to_end(request.headers),
                allow_redirects=False,
                proxy=self._proxy_for(address.scheme, str(address.host)),
            )
        except (aiohttp.ClientError, ValueError) as error:
            # Only its type is told, since its text may quote the address.
            unsent = isinstance(error, (*_NEVER_SENT, ValueError))
            message = f"{address.host} gave no answer ({type(error).__name__})."
            raise ProviderError(status=None, message=message, possibly_billed=not unsent) from None


async def pass_back(
    reply: aiohttp.ClientResponse,
    request: web.BaseRequest,
    received: Received,
    started: float,
    *,
    without_usage: bool,
) -> web.StreamResponse:
    """Write each piece to the agent at once, and keep it in `received`.

    `without_usage` leaves out the event with the token counts, which the agent did not ask for.
    """
    response = web.StreamResponse(status=reply.status, headers=_end_to_end(reply.headers))
    reader, received.status = EventReader(), reply.status
    if reply.content_type == "text/event-stream":
        received.events = []

    def shown(chunk: bytes, events: list[Event]) -> bytes:
        kept = [
            event.raw for event in events if not _is_only_usage(_note(event, received, started))
        ]
        return b"".join(kept) if without_usage else chunk

    try:
        async with reply:
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                if received.events is not None:
                    chunk = shown(chunk, reader.feed(chunk))
                elif len(received.body) < MOST_BODY_BYTES:
                    received.body += chunk
                await response.write(chunk)
            await response.write_eof(shown(b"", reader.finish()))
    except (aiohttp.ClientError, ConnectionError):
        # Whichever side has gone, the other must see the break too.
        if request.transport and not request.transport.is_closing():
            received.broke_off = True
            request.transport.close()
        else:
            received.abandoned = True
    finally:
        received.latency_ms = (time.perf_counter() - started) * 1000
    return response


def _note(event: Event, received: Received, started: float) -> Json:
    with suppress(ValueError):
        if isinstance(data := parse_json(event.data or ""), dict) and received.events is not None:
            received.events.append(data)
            if received.first_token_ms is None and ("delta" in data or data.get("choices")):
                received.first_token_ms = (time.perf_counter() - started) * 1000
            return data
    return {}


def _is_only_usage(data: Json) -> bool:
    return bool(data.get("usage")) and data.get("choices") == []


def _end_to_end(headers: Mapping[str, str]) -> CIMultiDict[str]:
    return CIMultiDict((n, v) for n, v in headers.items() if n.lower() not in _OF_ONE_CONNECTION)


def _proxy_for(scheme: str, host: str) -> str | None:
    if host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(host):
        return None
    proxies = urllib.request.getproxies()
    return proxies.get(scheme) or proxies.get("all")
