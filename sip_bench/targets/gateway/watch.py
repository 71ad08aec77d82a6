"""Noticing a model call that goes round the gateway, from inside an agent on Python or Node.

The agent's environment makes it load one of `watchers/`, which logs the host of each request to
the gateway and of each other model call, and keeps the latter from being sent. A proxy would not
do: Node ignores one, and it sees only the host, which may serve a tool or take traces too.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

_WATCHERS = Path(__file__).parent / "watchers"
_MODEL_CALLS = (
    r"/chat/completions/? ",
    r"/(v1|openai)/(responses|realtime)/? ",
    r"/v1/messages/? .*anthropic-version",  # Services that send texts have this path too.
    r"^(?!localhost|127\.)\S*/(v1|deployments/\S+)/embeddings ",
    r"/models/\S+:(stream)?([Gg]enerateContent|[Rr]awPredict) ",
    r"^bedrock-runtime\S*/model/",
    r"^api\.cohere\.\w+/v\d/chat ",
    r":11434/api/(chat|generate) ",
)
"""Each is sought in a request's host and path, a space, and the names of its headers."""


def variables(gateway_host: str, log: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that have a process watched, and the processes that it starts."""
    watch = {"gateway": gateway_host, "log": str(log), "pattern": "|".join(_MODEL_CALLS)}
    python_path = filter(None, [str(_WATCHERS), environment.get("PYTHONPATH")])
    script = (_WATCHERS / "node.cjs").as_posix()
    return {
        "SIP_BENCH_WATCH": json.dumps(watch),
        "PYTHONPATH": os.pathsep.join(python_path),
        "NODE_OPTIONS": f'--require "{script}" {environment.get("NODE_OPTIONS", "")}'.strip(),
    }


def take_hosts(log: Path) -> list[str]:
    """Give the host of each request that has been logged, and empty the log."""
    hosts = log.read_text("utf-8", "replace").split() if log.exists() else []
    log.unlink(missing_ok=True)
    return hosts
