"""Passing one request on to its provider, and the reply back as it arrives."""

import time
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from sip_bench.core.durations import ms_since
from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.llm.bodies import json_object
from sip_bench.llm.connections import NEVER_CONNECTED
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.targets.events import EVENT_STREAM, EventReader
from sip_bench.targets.gateway.upstreams import SET_UPSTREAM

MOST_BODY_BYTES = 64 * 2**20
_CONNECT_SECONDS = 30
_OF_ONE_CONNECTION = {
    *("connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "trailer"),
    *("transfer-encoding", "upgrade", "host", "expect", "content-length"),
    *("accept-encoding", "content-encoding"),  # Bodies are passed on decoded.
}


@dataclass
class Received:
    """As much of a provider's reply as has arrived."""

    without_usage: bool = False
    """The event with the token counts is kept from the agent, which did not ask for it."""
    started: float = field(default_factory=time.perf_counter)
    status: int = 200
    is_stream: bool = False
    body: bytearray = field(default_factory=bytearray)
    events: list[Json] = field(default_factory=list)
    first_token_ms: float | None = None
    latency_ms: float = 0
    broke_off: bool = False
    """The provider's connection was lost."""
    is_whole: bool = False
    _reader: EventReader = field(default_factory=EventReader)

    def take(self, chunk: bytes, *, last: bool = False) -> bytes:
        """Keep a piece, and give what the agent is to get for it."""
        if len(self.body) < MOST_BODY_BYTES:
            self.body += chunk
        shown = b""
        for event in self._reader.feed(chunk, last=last) if self.is_stream else []:
            self.events.append(data := json_object(event.data or ""))
            if self.first_token_ms is None and ("delta" in data or data.get("choices")):
                self.first_token_ms = ms_since(self.started)
            if not (data.get("usage") and data.get("choices") == []):
                shown += event.raw
        return shown if self.is_stream and self.without_usage else chunk


def open_session() -> aiohttp.ClientSession:
    """It adds no key and keeps no cookie."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS),
        skip_auto_headers=("User-Agent", "Content-Type", "Accept"),
    )


async def pass_on(
    session: aiohttp.ClientSession, request: web.BaseRequest, url: str, body: bytes
) -> aiohttp.ClientResponse:
    """Give the reply once its headers have come, or raise a `ProviderError`."""
    address = URL(url, encoded=True)
    try:
        reply = await session.request(
            request.method,
            address,
            data=body or None,
            headers=_end_to_end(request.headers),
            allow_redirects=False,
            proxy=_proxy_for(address.scheme, str(address.host)),
        )
    except (aiohttp.ClientError, ValueError) as error:
        # Only its type is told, since its text may quote the address.
        unsent = isinstance(error, (*NEVER_CONNECTED, ValueError))
        message = f"{address.host} gave no answer ({type(error).__name__})."
        raise ProviderError(status=None, message=message, possibly_billed=not unsent) from None
    if 300 <= reply.status < 400 and "location" in reply.headers:
        reply.close()
        raise InputError(
            f"{address.host} redirected the agent's call (HTTP {reply.status}). That is not "
            f"followed, since it could take the key to another host. {SET_UPSTREAM}"
        )
    return reply


async def pass_back(
    reply: aiohttp.ClientResponse, request: web.BaseRequest, received: Received
) -> web.StreamResponse:
    """Write each piece to the agent at once, and keep it in `received`."""
    response = web.StreamResponse(status=reply.status, headers=_end_to_end(reply.headers))
    received.status, received.is_stream = reply.status, reply.content_type == EVENT_STREAM
    try:
        async with reply:
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                await response.write(received.take(chunk))
            received.is_whole = True
            await response.write_eof(received.take(b"", last=True))
    except (aiohttp.ClientError, ConnectionError):
        # Whichever side has gone, the other must see the break too.
        if request.transport and not request.transport.is_closing():
            received.broke_off = True
            request.transport.close()
    finally:
        received.latency_ms = ms_since(received.started)
    return response


def _end_to_end(headers: Mapping[str, str]) -> CIMultiDict[str]:
    return CIMultiDict((n, v) for n, v in headers.items() if n.lower() not in _OF_ONE_CONNECTION)


def _proxy_for(scheme: str, host: str) -> str | None:
    """`trust_env` would find the proxy too, but would also add passwords from .netrc."""
    if host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(host):
        return None
    proxies = urllib.request.getproxies()
    return proxies.get(scheme) or proxies.get("all")
