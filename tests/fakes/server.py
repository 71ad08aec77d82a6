"""A real HTTP server on loopback, for fakes to answer through."""

import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Received:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]  # in lower case
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """A body of dict or list is sent as JSON; an iterator of text is sent piece by piece."""

    body: dict | list | str | bytes | Iterable[str]
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class LocalServer:
    """A fake overrides `respond`. Used as a context manager, it serves at `url`."""

    def __init__(self, port=0):
        self.received: list[Received] = []
        self._http = _Http(("127.0.0.1", port), _Handler)
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def respond(self, request: Received) -> Response | None:
        """None drops the connection."""
        raise NotImplementedError

    def encrypt(self, context):
        self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.025], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class _Http(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # It keeps a connection for the next request, as a provider does.
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def _serve(self):
        url = urlsplit(self.path)
        request = Received(
            method=self.command,
            path=url.path,
            query=dict(parse_qsl(url.query)),
            headers={name.lower(): value for name, value in self.headers.items()},
            body=self.rfile.read(int(self.headers.get("content-length", 0))),
        )
        self.server.fake.received.append(request)
        self.close_connection = True
        if response := self.server.fake.respond(request):
            self._send(response)

    def _send(self, response):
        body = response.body
        body = json.dumps(body) if isinstance(body, dict | list) else body
        whole = isinstance(body, str | bytes)
        kind = "application/json" if whole else "text/event-stream"
        headers = {"Content-Type": kind, "Connection": "close"}
        if whole and not response.headers and self.headers["connection"] != "close":
            body = body.encode() if isinstance(body, str) else body
            headers |= {"Content-Length": len(body), "Connection": "keep-alive"}
        self.send_response(response.status)
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if whole else body:
            self.wfile.write(piece.encode() if isinstance(piece, str) else piece)

    do_GET = do_POST = do_PATCH = _serve  # noqa: N815

    def log_message(self, *_):
        pass
