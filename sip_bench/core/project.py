"""A team's own targets, judges, tools and providers, from `sip-benchmark.toml` or a flag."""

import re
import shlex
import sys
import tomllib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypeVar
from urllib.parse import unquote, urlencode

from pydantic import ConfigDict, Field, JsonValue, ValidationError, model_validator

from sip_bench.core import credentials
from sip_bench.core.errors import InputError
from sip_bench.core.records import Record, Scale, new_id
from sip_bench.core.records.targets import OwnAgent, TargetSpec, parse_target
from sip_bench.core.validation import problems

if TYPE_CHECKING:
    from sip_bench.core.settings import Settings

FILE = "sip-benchmark.toml"
DEFAULT_TIMEOUT_SECONDS = 120
REPLY_PATHS = ("answer", "context", "cost", "tool_calls")

_TAKEN_PREFIXES = (
    *("openai", "openrouter", "anthropic", "gemini", "ollama", "ft"),
    *("http", "https", "python", "command", "faithful", "relevant", "context-recall"),
)
"""What these stand for ahead of a colon is settled already."""

_Count = Annotated[int, Field(ge=1, strict=True)]
_Seconds = Annotated[float, Field(gt=0, le=86_400, strict=True)]
_Rate = Annotated[float, Field(ge=0, le=1_000_000, strict=True)]


class _Table(Record):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Entry(_Table):
    """What a target, a judge and a tool have in common."""

    by_keywords: ClassVar[bool] = False
    """Whether its function takes an object's fields as keywords, rather than the object."""

    function: str | None = None
    callable: Callable[[Any], Any] | None = None
    """The function itself, where `evaluate` was handed it. It runs in this process."""
    python: str = sys.executable
    timeout: _Seconds | None = None
    concurrency: _Count | None = None

    @property
    def definition(self) -> str:
        """As a flag would spell it. This is stored with a run, so it may hold no secret."""
        return f"{'callable' if self.callable else 'python'}:{self.function}"

    @cached_property
    def token(self) -> str:
        """Stands for a callable's code, which is known to be the same only within one entry."""
        return new_id()

    def seconds(self, settings: "Settings") -> float:
        return self.timeout or settings.seconds("SIP_BENCH_TIMEOUT", DEFAULT_TIMEOUT_SECONDS)

    @model_validator(mode="after")
    def _names_a_function(self) -> Self:
        if self.function is not None and not re.fullmatch(r"[\w.-]+:[\w.]+", self.function):
            raise ValueError("a function is written module:function, as in my_app.agent:answer")
        return self


class JudgeEntry(Entry):
    function: str
    scale: Scale = (0, 1)

    @classmethod
    def spelled(cls, definition: str) -> Self:
        return _validated(cls, {"function": definition.removeprefix("python:")}, "The judge")

    @model_validator(mode="after")
    def _scale_rises(self) -> Self:
        if self.scale[0] >= self.scale[1]:
            raise ValueError("a scale is the lowest score and then the highest, as in [1, 5]")
        return self


class TargetEntry(Entry):
    url: str | None = None
    command: str | None = None
    headers: dict[str, str] = {}
    body: dict[str, JsonValue] | None = None
    """A template for the request, in place of the case's input as it stands."""
    answer: str | None = None
    """JMESPath, as are the next three."""
    context: str | None = None
    cost: str | None = None
    tool_calls: str | None = None
    record: Annotated[bool, Field(strict=True)] = False
    upstream: str | dict[Literal["openai", "anthropic"], str] | None = None
    """The address that its recorded calls go on to, or one for each SDK."""
    own_personas: Annotated[bool, Field(strict=True)] = False

    @classmethod
    def spelled(cls, definition: str) -> Self:
        scheme, _, rest = definition.partition(":")
        fields = {"python": {"function": rest}, "command": {"command": rest}}
        return _validated(cls, fields.get(scheme, {"url": definition}), "The target")

    @classmethod
    def checked_upstream(cls, upstream: Any) -> Any:
        """Check the upstream of a callable, whose entry is made without validation."""
        return _validated(cls, {"command": "agent", "upstream": upstream}, "The target").upstream

    @property
    def definition(self) -> str:
        return self.url or (f"command:{self.command}" if self.command else super().definition)

    @property
    def arguments(self) -> list[str]:
        command = self.command or ""
        # On Windows a backslash parts folders, and escapes nothing.
        return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)

    def variables(self, settings: "Settings") -> dict[str, str]:
        """The settings that its headers name."""
        return credentials.variables(self.headers, settings, "header")

    def filled_headers(self, settings: "Settings") -> dict[str, str]:
        return credentials.filled(self.headers, settings, "header")

    @property
    def spec(self) -> TargetSpec:
        """What a run keeps of it."""
        mapping = self.model_dump(include={"body", *REPLY_PATHS}, exclude_none=True)
        kept = {"mapping": mapping, "clusters_by_category": self.own_personas}
        return parse_target(self.definition).model_copy(update=kept)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if [self.url, self.function, self.command].count(None) != 2:
            raise ValueError("give exactly one of url, function and command")
        if self.headers and self.url is None:
            raise ValueError("only a url takes headers")
        if "python" in self.model_fields_set and self.function is None:
            raise ValueError("only a function takes python")
        if credentials.CREDENTIAL.search(unquote(self.url or self.command or "")):
            raise ValueError(
                "it seems to hold a key or a password, which would be stored with the run. "
                f'A URL takes these from {FILE}, as in headers = {{ Authorization = "Bearer '
                '${AGENT_TOKEN}" }; a command can read them from the environment'
            )
        if self.url is not None:
            credentials.check_url(self.url)
        if self.record and isinstance(self.spec, OwnAgent) and not self.spec.can_be_recorded:
            raise ValueError("only an endpoint on this machine can be recorded")
        upstreams = self.upstream.values() if isinstance(self.upstream, dict) else [self.upstream]
        for upstream in filter(None, upstreams):
            credentials.check_url(upstream)
        if self.command is not None and (not self.arguments or "\0" in self.command):
            raise ValueError("the command must name a program, as in node agent.js")
        for header, text in self.headers.items():
            credentials.check_header(header, text)
        if "${" in str(self.body):
            raise ValueError("a body is stored with the run, so only headers take ${VARIABLES}")
        return self


class ToolEntry(Entry):
    by_keywords: ClassVar[bool] = True

    result: JsonValue = None
    """A fixed reply."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.function is None) == (self.result is None):
            raise ValueError("give exactly one of function and result")
        return self


class Price(_Table):
    """In US dollars for a million tokens."""

    input: _Rate
    output: _Rate
    cached_input: _Rate | None = None


class ProviderEntry(_Table):
    url: str
    key: str | None = None
    headers: dict[str, str] = {}
    query: dict[str, str] = {}
    max_in_flight: _Count | None = None
    context_tokens: _Count | None = None
    timeout: _Seconds | None = None
    price: Price | None = None
    prices: dict[str, Price] = {}
    """By model, ahead of `price`."""

    @property
    def address(self) -> str:
        """With its variables unfilled, so that it can be stored."""
        query = urlencode(self.query, safe="${}")
        return f"{self.url}{'&' if '?' in self.url else '?'}{query}" if query else self.url

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        credentials.check_url(self.url)
        if self.key is not None and not credentials.VARIABLE.fullmatch(self.key):
            raise ValueError(
                'a key is named, as in key = "${GPU_KEY}"; leave it out if the server needs none'
            )
        if credentials.CREDENTIAL.search(credentials.VARIABLE.sub("", unquote(self.address))):
            raise ValueError(
                "its address seems to hold a key or a password, which would be stored with runs. "
                "Give that as a ${VARIABLE} in key, headers or query"
            )
        for header, text in self.headers.items():
            credentials.check_header(header, text)
        return self


class Project(_Table):
    targets: dict[str, TargetEntry] = {}
    judges: dict[str, JudgeEntry] = {}
    tools: dict[str, ToolEntry] = {}
    providers: dict[str, ProviderEntry] = {}
    experiments: dict[str, dict[str, Any]] = {}
    """Each is checked when it is run, so that a mistake in one stops no other."""
    langfuse_names: dict[str, str] = Field(default={}, alias="langfuse")
    """Our name for a prompt, and the team's."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            tables = tomllib.loads((folder / FILE).read_text("utf-8-sig"))
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{FILE} cannot be read as TOML: {error}.") from None
        return _validated(cls, tables, FILE)

    @model_validator(mode="after")
    def _names_are_plain(self) -> Self:
        if not all(re.fullmatch(r"\w[\w .-]*", name) for name in (*self.targets, *self.judges)):
            raise ValueError("names of targets and judges take letters, digits, dots and dashes")
        for name in self.providers:
            if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
                raise ValueError("a provider's name takes small letters, digits and dashes")
            if name in _TAKEN_PREFIXES:
                raise ValueError(f'"{name}:" has a meaning already, so rename that provider')
        return self


Kind = TypeVar("Kind", bound=_Table)
Named = TypeVar("Named", bound=Entry)


def unchanged(entries: dict[str, Named], name: str, definition: str) -> Named:
    """The entry that a run started with. Its trials must all meet the same code."""
    if name not in entries and definition.startswith("callable:"):
        raise InputError(
            f"{name} was handed to evaluate(), and lives only in that Python process. "
            "Go on from there: evaluate(..., resume=RUN_ID)."
        )
    if name not in entries:
        raise InputError(
            f'The run uses "{name}", which is not in a {FILE} in this folder. '
            "Go to the folder where the run was started."
        )
    if entries[name].definition != definition:
        raise InputError(
            f'"{name}" in {FILE} has changed: the run uses {definition}. '
            "Change it back, or start a new run with the new one."
        )
    return entries[name]


def _validated(shape: type[Kind], values: dict[str, Any], what: str) -> Kind:
    """Its message never quotes a value, which could be a key."""
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        raise InputError(f"{what} cannot be used: {problems(error)}.") from None
