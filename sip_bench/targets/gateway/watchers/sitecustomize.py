"""Python runs this at the start of a recorded agent. `../watch.py` says what it is for.

A team's own interpreter runs it, so it needs only the standard library.
"""

from __future__ import annotations

import json
import os
import re
import runpy
import socket
import ssl
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_WATCH = json.loads(os.environ["SIP_BENCH_WATCH"])
_HEAD = re.compile(rb"(?:POST|GET) (?:http://[^/]+)?(/[^? ]*)\S* HTTP/1\.1((?:\r\n[^\r]+)+)")
_PLACE_OF_COMMAND = {"subprocess.Popen": 1, "os.system": 0, "os.exec": 1, "os.spawn": 2}


def _log(event: str, subject: str = "") -> None:
    with Path(_WATCH["log"]).open("a", encoding="utf-8", errors="replace") as log:
        print(event, subject, file=log)


def _inspect(host: str, path: str, headers: Iterable[str] = ()) -> None:
    if host == _WATCH["gateway"]:
        _log("called", host)
    elif re.search(_WATCH["calls"], f"{host}{path.partition('?')[0]} {' '.join(headers)}"):
        _log("called", host)
        os._exit(1)  # Some clients catch every error and send the request all the same.


def _watch_http_1(owner: type, name: str) -> None:
    """Every client ends at one of a few methods, where a request is not yet encrypted."""
    send = getattr(owner, name)

    def watched(self: Any, data: Any, *more: Any, **options: Any) -> Any:
        if name == "sendmsg":  # It takes several buffers, perhaps from an iterator.
            data = list(data)
        for head in filter(None, map(_HEAD.match, data[:1] if name == "sendmsg" else [data])):
            path, fields = (part.decode("latin-1") for part in head.groups())
            headers = dict(re.findall(r"\n([^:]+): *([^\r]*)", fields.lower()))
            _inspect(headers.get("host", ""), path, headers)
        return send(self, data, *more, **options)

    setattr(owner, name, watched)


def _watch_http_2(h2: Any) -> None:
    send = h2.H2Connection.send_headers

    def watched(self: Any, stream_id: int, headers: Any, *more: Any, **options: Any) -> Any:
        headers = list(headers)
        fields = {os.fsdecode(name).lower(): os.fsdecode(value) for name, value in headers}
        _inspect(fields.get(":authority", ""), fields.get(":path", ""), fields)
        return send(self, stream_id, headers, *more, **options)

    h2.H2Connection.send_headers = watched


def _watch_grpc(grpc: Any) -> None:
    """A request's serializer is the last Python code that runs before it is sent."""

    def connect(opener: Any, target: str, *more: Any, **options: Any) -> Any:
        opened = opener(target, *more, **options)
        for kind in ("unary_unary", "unary_stream", "stream_unary", "stream_stream"):
            setattr(opened, kind, partial(make_stub, getattr(opened, kind), target))
        return opened

    def make_stub(
        maker: Any, host: str, method: str, request_serializer: Any = None, *more: Any, **rest: Any
    ) -> Any:
        def serialize(request: Any) -> Any:
            _inspect(host, method)
            return request_serializer(request) if request_serializer else request

        return maker(method, serialize, *more, **rest)

    for name in ("secure_channel", "insecure_channel"):
        setattr(grpc, name, partial(connect, getattr(grpc, name)))


class _Imports:
    """Watches a library from the moment that the agent imports it."""

    watchers: dict[str, Callable[[Any], None]] = {
        "h2.connection": _watch_http_2,
        "grpc": _watch_grpc,
        "grpc.aio": _watch_grpc,
    }

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        is_native = re.match(_WATCH["native"], name) and path is None
        spec: Any = PathFinder.find_spec(name, path) if is_native or name in self.watchers else None
        if spec and is_native:
            _log("unwatched", name)
        elif spec and spec.origin:
            spec.loader.exec_module = partial(self.load, spec.loader.exec_module)
            return spec
        return None

    def load(self, execute: Callable[[Any], None], module: Any) -> None:
        execute(module)
        self.watchers[module.__name__](module)


def _watch_programs(event: str, details: tuple[Any, ...]) -> None:
    if event in _PLACE_OF_COMMAND:
        given = details[_PLACE_OF_COMMAND[event]]
        command = " ".join(map(os.fsdecode, [given] if isinstance(given, (str, bytes)) else given))
        for host, path in re.findall(r"""https?://([^/\s"']+)(/[^\s"']*)""", command):
            _inspect(host.rpartition("@")[2], path, [command])
        if not re.match(_WATCH["harmless"], command):
            state = "unwatched" if re.search(_WATCH["several"], command) else "started"
            _log(state, Path(re.split(r"[\s=]", command)[0]).name)


for _name in {"send", "sendall", "sendmsg"} & {*dir(socket.socket)}:
    _watch_http_1(socket.socket, _name)
_watch_http_1(ssl.SSLSocket, "send")
_watch_http_1(ssl.SSLObject, "write")
sys.meta_path.insert(0, _Imports())
sys.addaudithook(_watch_programs)
# The start of a multiprocessing worker is not logged, so it must not answer for another's.
_IS_WORKER = "from multiprocessing." in " ".join(getattr(sys, "orig_argv", []))
if os.environ.get("SIP_BENCH_WATCHED") == _WATCH["log"] and not _IS_WORKER:
    _log("joined")
os.environ["SIP_BENCH_WATCHED"] = _WATCH["log"]

# This file hides any other of its name, which must still run.
sys.path[:] = [each for each in sys.path if Path(each) != Path(__file__).parent]
if (_hidden := PathFinder.find_spec("sitecustomize")) and _hidden.origin:
    runpy.run_path(_hidden.origin, run_name="sitecustomize")
