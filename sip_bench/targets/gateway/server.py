"""The loopback server, and the addresses that an agent is given for it."""

import socket
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from aiohttp import web

from sip_bench.targets.gateway import watch
from sip_bench.targets.gateway.relay import MOST_BODY_BYTES, open_session
from sip_bench.targets.gateway.upstreams import ANTHROPIC, OPENAI, Upstream

Listener = Callable[[web.BaseRequest, Upstream, str], Awaitable[web.StreamResponse]]
"""Answers a request, given its upstream and the rest of its path and query."""
_EITHER_SDK = "any"
_LOOPBACK = ("127.0.0.1", "localhost")


class Gateway:
    """The first part of a path is a secret that names a process. The second names an upstream."""

    def __init__(self, upstreams: Mapping[str, Upstream], environment: Mapping[str, str]) -> None:
        self.listeners: dict[str, Listener] = {}
        """By secret, for as long as a trial is using that process."""
        self._upstreams, self._environment = upstreams, environment
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        self.session = await self._stack.enter_async_context(open_session())
        self.logs = Path(self._stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        """The folder in which each watched process has a log, named by its secret."""
        app = web.Application(client_max_size=MOST_BODY_BYTES)
        app.router.add_route("*", "/{secret}/{route}/{rest:.*}", self._handle)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        self._stack.push_async_callback(runner.cleanup)
        listening = socket.create_server((_LOOPBACK[0], 0))
        self.host = f"{_LOOPBACK[0]}:{listening.getsockname()[1]}"
        await web.SockSite(runner, listening).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def base_url(self, secret: str) -> str:
        """One address for either SDK, for an agent that is handed it in its input."""
        return f"http://{self.host}/{secret}/{_EITHER_SDK}"

    def environment(self, secret: str) -> dict[str, str]:
        """The variables that send a process's model calls here, past any proxy, and watch it."""
        addresses = {name: f"http://{self.host}/{secret}/{name}" for name in self._upstreams}
        given = [self._environment.get(name, "") for name in ("NO_PROXY", "no_proxy")]
        direct = (
            "*" if "*" in given else ",".join(dict.fromkeys(filter(None, [*given, *_LOOPBACK])))
        )
        watched = watch.variables(self.host, self.logs / secret, self._environment)
        return addresses | watched | {"NO_PROXY": direct, "no_proxy": direct}

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        _, secret, route, rest = request.raw_path.split("/", 3)
        if route == _EITHER_SDK:
            route = (ANTHROPIC if "anthropic-version" in request.headers else OPENAI).variables[0]
        listener, upstream = self.listeners.get(secret), self._upstreams.get(route)
        if listener is None or upstream is None:
            raise web.HTTPNotFound
        return await listener(request, upstream, f"/{rest}")


def refusal(status: int, message: str, *, retry: bool = False) -> web.Response:
    """An error of our own, in a shape that both SDKs read."""
    error = {"type": "sip_bench_gateway", "message": f"Sip Bench: {message}"}
    headers = {} if retry else {"x-should-retry": "false"}
    return web.json_response({"type": "error", "error": error}, status=status, headers=headers)
