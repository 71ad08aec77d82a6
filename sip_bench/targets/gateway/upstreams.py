"""Where an agent's calls would have gone, and whether a key may be sent on to there.

Only the agent's own environment is read for this, and never the settings of Sip Bench.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import dotenv

from sip_bench.core import credentials
from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE, TargetEntry
from sip_bench.core.settings import Settings
from sip_bench.targets.gateway import keys

SET_UPSTREAM = (
    f'Give the target its provider\'s address in {FILE}, as in upstream = "https://host/v1".'
)


@dataclass(frozen=True)
class Sdk:
    name: str
    host: str
    default_url: str
    variables: tuple[str, ...]
    """The first is the SDK's own. Frameworks read the other, where it is set."""
    key_variable: str


OPENAI = Sdk(
    "openai",
    keys.OPENAI,
    "https://api.openai.com/v1",
    ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "OPENAI_API_KEY",
)
ANTHROPIC = Sdk(
    "anthropic",
    keys.ANTHROPIC,
    "https://api.anthropic.com",
    ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"),
    "ANTHROPIC_API_KEY",
)
SDKS = (OPENAI, ANTHROPIC)


class UpstreamSource(Enum):
    TARGET = auto()
    ENVIRONMENT = auto()
    """The agent reads the variable, so it would certainly have used this address."""
    INFERRED = auto()
    """It is in a file that the agent may not load, or in a variable that it may not read."""
    DEFAULT = auto()
    """Nobody named one, though the agent's code may have a default of its own."""


class KnownKeys(NamedTuple):
    """What the places that may have set the agent's key say of an inferred address."""

    beside: frozenset[str] = frozenset()
    """The SDK's key, where it is set in the same place as the address."""
    elsewhere: frozenset[str] = frozenset()
    """The SDK's key, where it is set in another place."""
    for_others: frozenset[str] = frozenset()
    """The keys that are set under other names."""


@dataclass(frozen=True)
class Upstream:
    sdk: Sdk
    url: str = field(repr=False)
    source: UpstreamSource
    known: KnownKeys = field(default=KnownKeys(), repr=False)

    @property
    def host(self) -> str:
        return str(urlsplit(self.url).hostname)

    def refusal(self, sent_keys: Sequence[str]) -> str | None:
        """Why a request with these keys is not forwarded, if it is not."""
        for key in sent_keys or [""]:
            if not self._takes(key):
                issuer = keys.issuer_of(key)
                whose = f"is for {issuer}" if issuer else "is not known to be for that host"
                return (
                    f"The agent's call would have gone on to {self.host}, and its key {whose}. "
                    f"Nothing was sent. {SET_UPSTREAM}"
                )
        return None

    def _takes(self, key: str) -> bool:
        issuer, provider = keys.issuer_of(key), keys.provider_at(self.url)
        if issuer and provider:
            return issuer == provider
        match self.source:
            case UpstreamSource.TARGET:
                return True
            case UpstreamSource.ENVIRONMENT:
                return issuer in (None, self.sdk.host)
            case UpstreamSource.INFERRED if key in self.known.beside:
                # A marked key that is also set elsewhere does not show that the file was loaded.
                is_loaded = key not in self.known.elsewhere
                return issuer is None or (issuer == self.sdk.host and is_loaded)
            case UpstreamSource.INFERRED:
                return not (issuer or self.known.beside or key in self.known.for_others)
        return False


def find_upstreams(entry: TargetEntry, settings: Settings) -> dict[str, Upstream]:
    """The upstream behind each variable that the agent may take its address from.

    An endpoint is another's process, whose environment we cannot see.
    """
    environment = {} if entry.url else _set(settings.environment)
    files = {str(path): _read(path) for path in _env_files(entry, settings.folder)}
    named = _named_by_target(entry, {*environment, *(n for each in files.values() for n in each)})
    places = {"the environment": environment} | files
    found = {}
    for sdk in SDKS:
        for variable in sdk.variables:
            urls = {place: v[variable].rstrip("/") for place, v in places.items() if variable in v}
            if not urls and variable != sdk.variables[0]:
                continue
            if sdk.name in named:
                found[variable] = Upstream(sdk, named[sdk.name].rstrip("/"), UpstreamSource.TARGET)
            elif not urls:
                found[variable] = Upstream(sdk, sdk.default_url, UpstreamSource.DEFAULT)
            elif variable in environment and not entry.callable:
                found[variable] = Upstream(sdk, _agreed(variable, urls), UpstreamSource.ENVIRONMENT)
            else:
                url, naming = _agreed(variable, urls), [places[place] for place in urls]
                known = _known_keys(sdk, naming, places)
                found[variable] = Upstream(sdk, url, UpstreamSource.INFERRED, known)
    return found


def refuse_proxied_loopback(entry: TargetEntry, settings: Settings) -> None:
    """We set NO_PROXY for a process that we start. Any other would hand its key to the proxy."""
    environment = {name.lower(): value for name, value in _set(settings.environment).items()}
    direct = {host.strip() for host in environment.get("no_proxy", "").split(",")}
    has_proxy = environment.keys() & {"http_proxy", "all_proxy"}
    if has_proxy and not direct & {"127.0.0.1", "*"} and (entry.url or entry.callable):
        raise InputError(
            "A proxy is set, and would be sent the calls that are meant for the gateway. "
            "Add 127.0.0.1 to NO_PROXY."
        )


def _agreed(variable: str, urls: Mapping[str, str]) -> str:
    """The address that every place gives. No message quotes one, since it may hold a secret."""
    url = next(iter(urls.values()))
    if set(urls.values()) != {url}:
        raise InputError(
            f"{variable} names different addresses in {' and in '.join(urls)}, so it is not "
            f"clear where the agent's key may go. Make them agree. Or: {SET_UPSTREAM}"
        )
    try:
        credentials.check_url(url)
    except ValueError:
        raise InputError(f"{variable} in {next(iter(urls))} is not an http(s) address.") from None
    return url


def _known_keys(
    sdk: Sdk, naming: list[dict[str, str]], places: Mapping[str, dict[str, str]]
) -> KnownKeys:
    having = [values for values in places.values() if sdk.key_variable in values]
    return KnownKeys(
        beside=frozenset(values[sdk.key_variable] for values in having if values in naming),
        elsewhere=frozenset(values[sdk.key_variable] for values in having if values not in naming),
        for_others=frozenset(
            key
            for values in places.values()
            for name, key in values.items()
            if name.endswith(("_KEY", "_TOKEN")) and name != sdk.key_variable
        ),
    )


def _named_by_target(entry: TargetEntry, variables: set[str]) -> Mapping[str, str]:
    """One address is for one SDK, or the other SDK's key would be sent to it too."""
    if not isinstance(url := entry.upstream, str):
        return {str(sdk): address for sdk, address in (url or {}).items()}
    in_use = [sdk for sdk in SDKS if sdk.key_variable in variables]
    if keys.provider_at(url) == ANTHROPIC.host and not url.rstrip("/").endswith("/v1"):
        return {ANTHROPIC.name: url}
    if re.search(r"/v\d\w*(/|$)", urlsplit(url).path):  # Anthropic's SDK adds the version itself.
        return {OPENAI.name: url}
    if len(in_use) == 1:
        return {in_use[0].name: url}
    raise InputError(
        "Say which SDK the target's upstream is for: "
        f'upstream = {{ openai = "{url}" }}, or {{ anthropic = "{url}" }}.'
    )


def _env_files(entry: TargetEntry, folder: Path) -> list[Path]:
    """The files that dotenv would load: the nearest above the agent's code, or above the folder."""
    if entry.url or entry.callable:
        return []
    starts = [folder]
    if entry.function:
        starts.append(folder.joinpath(*entry.function.partition(":")[0].split(".")))
    words = (word.removeprefix("--env-file=") for word in entry.arguments[1:])
    scripts = [folder / word for word in words if len(word) < 256 and (folder / word).is_file()]
    found = [path for path in scripts if ".env" in path.name]
    for start in (*starts, *(script.parent for script in scripts)):
        nearest = next((p for p in (start, *start.parents) if (p / ".env").is_file()), folder)
        found += [nearest / ".env", nearest / ".env.local"]
    return [path for path in dict.fromkeys(found) if path.is_file()]


def _read(path: Path) -> dict[str, str]:
    try:
        return _set(dotenv.dotenv_values(path, encoding="utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {error}") from None


def _set(values: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in values.items() if value and value.strip()}
