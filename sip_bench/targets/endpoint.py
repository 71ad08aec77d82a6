"""A team's agent behind an HTTP address."""

import time
from contextlib import AbstractAsyncContextManager, suppress

import aiohttp  # httpx would take five times the CPU for each call

from sip_bench.core.durations import ms_since
from sip_bench.core.records import Json
from sip_bench.llm.connections import NEVER_CONNECTED
from sip_bench.llm.provider_errors import Dropped, ProviderError, Untrusted
from sip_bench.processes.child import MOST_ANSWER_BYTES, TOO_LONG, Invocation, too_slow

_TURNED_AWAY = (429, 503)
_LOST_BEHIND_A_GATEWAY = (502, 504)
_CONNECT_SECONDS = 10


class AgentEndpoint(AbstractAsyncContextManager["AgentEndpoint"]):
    """It makes single attempts. A fault that is worth another try becomes a `ProviderError`."""

    def __init__(self, url: str, headers: dict[str, str], timeout: float) -> None:
        self._url = url
        self._timeout = timeout
        self._session = aiohttp.ClientSession(
            headers=headers,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # a session would tie trials together
            timeout=aiohttp.ClientTimeout(
                total=timeout, connect=min(_CONNECT_SECONDS, timeout / 2)
            ),
            trust_env=True,
        )

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def call(self, argument: Json) -> Invocation:
        started = time.perf_counter()
        try:
            return await self._post(argument, started)
        except NEVER_CONNECTED as error:
            unreached = ProviderError(status=None, message=str(error))
            raise Untrusted.behind(error) or unreached from None
        except TimeoutError:
            fault = too_slow(self._timeout)
        except aiohttp.ClientConnectionError:
            raise Dropped(status=None, message="It dropped the connection.") from None
        except aiohttp.ClientError as error:
            fault = f"Its reply was broken ({type(error).__name__})."
        return Invocation(fault=fault, latency_ms=ms_since(started))

    async def _post(self, argument: Json, started: float) -> Invocation:
        # A redirect could take the headers, and the keys in them, to another host.
        async with self._session.post(self._url, json=argument, allow_redirects=False) as response:
            body, arrivals = bytearray(), []
            async for chunk in response.content.iter_any():
                body += chunk
                arrivals.append((len(body), ms_since(started)))
                if len(body) > MOST_ANSWER_BYTES:
                    return Invocation(fault=TOO_LONG, latency_ms=ms_since(started))
        text, status, fault = _decoded(body, response.charset), response.status, None
        if status in _LOST_BEHIND_A_GATEWAY:
            raise Dropped(status=status, message=f"It answered HTTP {status}: {text.strip()}")
        if status in _TURNED_AWAY:
            raise ProviderError.read(status, text, response.headers)
        if status >= 400:
            fault = f"It answered HTTP {status}: {text.strip() or 'no details'}"
        elif status >= 300:
            fault = f"It answered HTTP {status}. Redirects are not followed: use the new URL."
        return Invocation(
            text=text,
            fault=fault,
            latency_ms=ms_since(started),
            media_type=response.content_type,
            arrivals=arrivals,
        )


def _decoded(body: bytearray, charset: str | None) -> str:
    """Many servers name Latin-1 and send UTF-8, so that is tried first."""
    with suppress(UnicodeError):
        return body.decode("utf-8-sig")
    with suppress(UnicodeError, LookupError):
        return body.decode(charset or "utf-8")
    return body.decode("utf-8-sig", "replace")
