"""The kinds of target, each with what a run must keep of it."""

from ipaddress import ip_address
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field

from sip_bench.core.records.base import Json, Record

COLUMN_PREFIX = "column:"


class _Spec(Record):
    model_config = ConfigDict(extra="forbid")


class BuiltIn(_Spec):
    """One of a domain's own targets."""

    kind: Literal["built-in"] = "built-in"
    options: Json = {}
    """The target's own options, which nothing else interprets."""


class Column(_Spec):
    """Answers that the cases already hold."""

    kind: Literal["column"] = "column"
    column: str


class OwnAgent(_Spec):
    """A team's own code. It is stored with the run, so it may hold no secret."""

    definition: str
    """The URL, function or command, as `--target` spells it."""
    mapping: Json = {}
    """How a case becomes a request, and where the parts of a reply are."""
    clusters_by_category: bool = False
    """Its answers within a category share a random draw, so those cases are not independent."""

    @property
    def can_be_recorded(self) -> bool:
        return True


class Endpoint(OwnAgent):
    kind: Literal["endpoint"] = "endpoint"

    @property
    def can_be_recorded(self) -> bool:
        """Only one on this machine can reach the gateway, and no other may learn its address."""
        host = urlsplit(self.definition).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


class Function(OwnAgent):
    kind: Literal["function"] = "function"


class Command(OwnAgent):
    kind: Literal["command"] = "command"


class InProcess(OwnAgent):
    """A callable that `evaluate` was handed, which lives only in that Python process."""

    kind: Literal["callable"] = "callable"


TargetSpec = Annotated[
    BuiltIn | Column | Endpoint | Function | Command | InProcess, Field(discriminator="kind")
]
_AGENTS: dict[str, type[Endpoint | Function | Command | InProcess]] = {
    "http://": Endpoint,
    "https://": Endpoint,
    "python:": Function,
    "command:": Command,
    "callable:": InProcess,
}


def parse_target(spelled: str) -> TargetSpec:
    """The kind of target that a text spells. A plain name is that of a built-in one."""
    for prefix, kind in _AGENTS.items():
        if spelled.startswith(prefix):
            return kind(definition=spelled)
    if spelled.startswith(COLUMN_PREFIX):
        return Column(column=spelled.removeprefix(COLUMN_PREFIX))
    return BuiltIn()


def spells_out_code(name: str) -> bool:
    """Whether a name is a URL, a function or a command, which no project file vouches for."""
    return isinstance(parse_target(name), Endpoint | Function | Command)
