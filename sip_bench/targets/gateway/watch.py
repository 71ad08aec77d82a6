"""Noticing a model call that goes round the gateway, from inside an agent on Python or Node.

The agent's environment makes it load one of `watchers/`, which keeps such a call from being sent,
and logs what it sees. A proxy would not do: Node ignores one, and it sees only the host, which may
serve a tool or take traces too.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_WATCHERS = Path(__file__).parent / "watchers"
_MODEL_CALLS = (
    r"/chat/completions/? ",
    r"/(v1|openai)/(responses|realtime)/? ",
    r"/v1/messages/? .*anthropic-version",  # Services that send texts have this path too.
    r"^(?!localhost|127\.)\S*/(v1|deployments/\S+)/embeddings ",
    r"/(models/\S+:|google\.\S+/)(stream|Stream|Bidi)?([Gg]enerateContent|[Rr]awPredict) ",
    r"/xai_api\.Chat/",
    r"^bedrock-runtime\S*/model/",
    r"^api\.cohere\.\w+/v\d/chat ",
    r":11434/api/(chat|generate) ",
)
"""Each is sought in a request's host and path, a space, and the names of its headers."""
_HARMLESS = (
    r'^(\S*sh -c |\S*cmd\.exe /c "?)?(\S*[/\\])?'
    r"(uname|file|ldconfig|ver|sw_vers|sysctl|git|esbuild)(\.exe)?(\"| [^;|&`$\n]*)?$"
)
"""The commands by which SDKs learn about the machine and the checkout, or compile TypeScript."""
_SEVERAL = r"[;|&`\n]|\$\("
"""A command with one of these may start several programs, of which only some are watched."""
_NATIVE_CLIENTS = r"pycurl|curl_cffi|libcurl|baml"
"""These libraries send requests from compiled code, where no watcher reaches."""


class Watched(NamedTuple):
    """What was seen from inside an agent during one turn."""

    hosts: Sequence[str] = ()
    """The host of each model call."""
    blind_spots: Sequence[str] = ()
    """The programs and libraries whose calls would not have been seen."""


def variables(gateway_host: str, log: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that have a process watched, and the processes that it starts."""
    watch = {
        "gateway": gateway_host,
        "log": str(log),
        "calls": "|".join(_MODEL_CALLS),
        "harmless": _HARMLESS,
        "several": _SEVERAL,
        "native": _NATIVE_CLIENTS,
    }
    python_path = filter(None, [str(_WATCHERS), environment.get("PYTHONPATH")])
    script = (_WATCHERS / "node.cjs").as_posix()
    return {
        "SIP_BENCH_WATCH": json.dumps(watch),
        "PYTHONPATH": os.pathsep.join(python_path),
        "NODE_OPTIONS": f'--require "{script}" {environment.get("NODE_OPTIONS", "")}'.strip(),
    }


def shells_in(command: Sequence[str]) -> set[str]:
    """A shell loads no watcher, so nothing tells which other programs it starts."""
    names = (Path(word).name for word in command)
    return {name for name in names if re.fullmatch(r"(ba|da|z)?sh|\S+\.(sh|bat|cmd|ps1)", name)}


def take(log: Path) -> Watched:
    """Read the log, and empty it."""
    events = defaultdict(list)
    for line in log.read_text("utf-8", "replace").splitlines() if log.exists() else []:
        event, _, subject = line.partition(" ")
        events[event].append(subject)
    log.unlink(missing_ok=True)
    # A started program is watched only if it turns out to load a watcher of its own.
    programs = events["started"] if len(events["started"]) > len(events["joined"]) else []
    return Watched(events["called"], programs + events["unwatched"])
