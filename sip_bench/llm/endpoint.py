"""One provider's address and key, on the openai SDK."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from sip_bench.core import credentials
from sip_bench.core.records import Json
from sip_bench.core.secrecy import Secrecy
from sip_bench.core.settings import Settings
from sip_bench.llm.bodies import objects
from sip_bench.llm.connections import NEVER_CONNECTED
from sip_bench.llm.provider_errors import Endless, ProviderError, Untrusted
from sip_bench.llm.providers import ANTHROPIC, OPENAI, Provider
from sip_bench.llm.replies import read_body

MOST_REPLY_MB = 8
"""Twice what a million tokens take. A hundred calls in flight may each hold this much."""
MOST_BULKY_MB = 64
"""Of embeddings, and of a stream, which wraps every token in an event."""

# Loading them takes 30 ms, and a side-by-side has an endpoint for each model.
_certificates = cache(httpx2.create_ssl_context)


class ModelEndpoint:
    """Makes single attempts. Whatever keeps one from being answered becomes a `ProviderError`."""

    def __init__(self, provider: Provider, settings: Settings) -> None:
        self._provider = provider
        self._key = provider.key(settings)
        self._secrecy = Secrecy(settings, provider.secrets(settings))
        self._headers = {} if provider is OPENAI else _own_headers(provider, settings)
        entry = provider.entry
        self.timeout = (entry and entry.timeout) or settings.seconds(
            "SIP_BENCH_TIMEOUT", provider.timeout_seconds
        )
        self.url, _, query = provider.base_url(settings).partition("?")
        self._deployment = re.fullmatch(r"(.*/openai)/deployments/([^/]+)/?", self.url)
        pairs = dict(parse_qsl(query, keep_blank_values=True))
        self._sdk = openai.AsyncOpenAI(
            api_key=self._key or "unused",  # or the SDK would look for OpenAI's
            base_url=self.url,
            default_query=credentials.filled(pairs, settings, "query parameter"),
            max_retries=0,  # hidden retries would be counted as the model's latency
            timeout=openai.Timeout(None, connect=10),  # each method times its attempt as a whole
            http_client=openai.DefaultAioHttpClient(
                verify=_certificates(),
                follow_redirects=entry is None,  # only `Authorization` is kept from other hosts
                event_hooks={"response": [_limit_size]},
            ),
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def post(
        self, path: str, body: Json, receive: Callable[[str], bool] | None = None
    ) -> Json:
        """Give the reply's body, which is empty if it came as a stream for `receive`.

        That is handed each event's data, until it says that this was the last.
        """
        # The SDK's typed methods hide an error inside HTTP 200, so we read the body ourselves.
        with self._provider_errors():
            async with asyncio.timeout(self.timeout):
                response = await self._sdk.post(
                    path,
                    body=body,
                    cast_to=httpx2.Response,
                    options={"headers": self._headers},
                    stream=receive is not None,
                )
                async with aclosing(response):
                    if receive is None or not _is_stream(response):
                        await response.aread()
                        return read_body(response.text)
                    async for event in httpx2.EventSource(response):
                        if event.data and receive(event.data):
                            break
        return {}

    async def post_responses(self, body: Json) -> Json:
        """Azure has the Responses API beside its deployments, and takes their names as models."""
        if self._deployment is None:
            return await self.post("/responses", body)
        resource, deployment = self._deployment.groups()
        return await self.post(f"{resource}/responses", body | {"model": deployment})

    async def check_key(self) -> None:
        await self._free_request(self._provider.key_check_path)

    async def model_ids(self) -> list[str]:
        listed = objects((await self._free_request("/models")).get("data"))
        return [str(each["id"]) for each in listed if "id" in each]

    async def _free_request(self, path: str) -> Json:
        native = {"x-api-key": self._key, "anthropic-version": "2023-06-01"}
        headers: Json = self._headers | (native if self._provider is ANTHROPIC else {})
        with self._provider_errors():
            response = await self._sdk.get(
                path, cast_to=httpx2.Response, options={"headers": headers, "timeout": 10}
            )
            return read_body(response.text)

    @contextmanager
    def _provider_errors(self) -> Iterator[None]:
        try:
            yield
            return
        except ProviderError as error:
            failure = error
        except openai.APIStatusError as error:
            failure = ProviderError.read(error.status_code, error.body, error.response.headers)
        except TimeoutError:
            failure = ProviderError(
                status=None,
                message=f"gave no answer within {self.timeout:g} s",
                possibly_billed=True,
            )
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            # Among them the SDK's timeouts, which is what it calls a refused connection too.
            failure = Untrusted.behind(error) or ProviderError(
                status=None, message="could not be reached", possibly_billed=_was_sent(error)
            )
            if isinstance(error.__cause__, Endless):
                failure = error.__cause__
        raise replace(failure, message=self._secrecy.error(failure.message)) from None


def _was_sent(error: BaseException | None) -> bool:
    """Say whether the connection broke after it was made, so that the request may have arrived."""
    while error and not isinstance(error, NEVER_CONNECTED):
        error = error.__cause__
    return error is None


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, encoding: str | None, most_mb: int) -> None:
        self._stream, self._encoding, self._most_mb = stream, encoding, most_mb

    async def __aiter__(self) -> AsyncIterator[bytes]:
        left, chunks = self._most_mb * 2**20, aiter(self._stream)
        if self._encoding:  # it is the unpacked size that takes memory
            packed = {"content-encoding": self._encoding}
            chunks = httpx2.Response(200, headers=packed, stream=self._stream).aiter_bytes()
        async for chunk in chunks:
            if (left := left - len(chunk)) < 0:
                raise Endless(status=200, message=f"the reply was cut at {self._most_mb} MB")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _limit_size(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    bulky = response.url.path.endswith("/embeddings") or _is_stream(response)
    encoding = response.headers.pop("content-encoding", None)
    response.stream = _Limited(response.stream, encoding, MOST_BULKY_MB if bulky else MOST_REPLY_MB)


def _is_stream(response: httpx2.Response) -> bool:
    return "text/event-stream" in response.headers.get("content-type", "").lower()


def _own_headers(provider: Provider, settings: Settings) -> dict[str, Any]:
    """The SDK sends what its OPENAI_* variables hold to any address, unless told not to."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = ["OpenAI-Organization", "OpenAI-Project", "Authorization"]
    names += [line.partition(":")[0].strip() for line in custom if ":" in line]
    given = {"Authorization": f"Bearer {key}"} if (key := provider.key(settings)) else {}
    given |= (
        credentials.filled(provider.entry.headers, settings, "header") if provider.entry else {}
    )
    return dict.fromkeys(names, openai.omit) | given
