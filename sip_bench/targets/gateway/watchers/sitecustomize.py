"""Python runs this at the start of a recorded agent. `../watch.py` says what it is for.

Every HTTP client ends at these few methods, where a request is not yet encrypted.
"""

import json
import os
import re
import runpy
import socket
import ssl
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_WATCH = json.loads(os.environ["SIP_BENCH_WATCH"])
_HEAD = re.compile(rb"(?:POST|GET) (?:http://[^/]+)?(/[^? ]*)\S* HTTP/1\.1((?:\r\n[^\r]+)+)")


def _inspect(data: Any) -> None:
    if not (head := _HEAD.match(data)):
        return
    path, fields = (part.decode("latin-1") for part in head.groups())
    headers = dict(re.findall(r"\n([^:]+): *([^\r]*)", fields.lower()))
    host = headers.get("host", "")
    is_stray = re.search(_WATCH["pattern"], f"{host}{path} {' '.join(headers)}")
    if is_stray or host == _WATCH["gateway"]:
        with Path(_WATCH["log"]).open("a", encoding="utf-8") as log:
            print(host, file=log)
    if is_stray and host != _WATCH["gateway"]:
        # After an OSError, httpx would wait for the answer to a request that it never sent.
        raise RuntimeError("Sip Bench: this model call would go round the gateway.")


def _watch(owner: type, name: str) -> None:
    send = getattr(owner, name)

    def watched(self: Any, data: Any, *more: Any, **options: Any) -> Any:
        if name == "sendmsg":  # It takes several buffers, perhaps from an iterator.
            data = list(data)
        for buffer in data[:1] if name == "sendmsg" else [data]:
            _inspect(buffer)
        return send(self, data, *more, **options)

    setattr(owner, name, watched)


for _name in {"send", "sendall", "sendmsg"} & {*dir(socket.socket)}:
    _watch(socket.socket, _name)
_watch(ssl.SSLSocket, "send")
_watch(ssl.SSLObject, "write")

# This file hides any other of its name, which must still run.
sys.path[:] = [each for each in sys.path if Path(each) != Path(__file__).parent]
if (_hidden := PathFinder.find_spec("sitecustomize")) and _hidden.origin:
    runpy.run_path(_hidden.origin, run_name="sitecustomize")
