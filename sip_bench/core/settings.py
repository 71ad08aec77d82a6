"""Settings from the environment, `.env.local`, `.env` and the Settings page, in that order."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import unquote

import dotenv
import platformdirs

from sip_bench.core.errors import InputError
from sip_bench.core.project import Project

SAVED = "the Settings page"
_ENVIRONMENT = "the environment"
_SECRET_NAME = re.compile(r"_KEY$|_TOKEN$|_PASSWORD$|POSTGRES_URL$")
_SECRET_IN_URL = re.compile(r"(?:://[^:/]*:(?=\S*@)|password=|key=)([^@&\s]+)")
_SHORTEST_SECRET = 4  # hiding a placeholder such as "x" would garble every message


@dataclass(frozen=True)
class Settings:
    layers: Mapping[str, Mapping[str, str | None]] = field(repr=False)
    folder: Path
    """Where the project file and a team's own code are."""
    given_project: Project | None = None
    """It takes the place of the project file."""
    merge_base: "Settings | None" = None
    """The baseline's settings, while a pull request is held against its merge base."""
    judge_folders: Mapping[str, Path] = field(default_factory=dict)
    """By name, the judges whose code may lie in another checkout than this folder."""

    @classmethod
    def load(cls, folder: Path, environment: Mapping[str, str]) -> Self:
        layers: dict[str, Mapping[str, str | None]] = {
            _ENVIRONMENT: dict(environment),
            ".env.local": _read(folder / ".env.local"),
            ".env": _read(folder / ".env"),
        }
        return cls({**layers, SAVED: _read(cls(layers, folder).saved_file)}, folder)

    def with_env_files_of(self, folder: Path, names: Iterable[str]) -> Self:
        return replace(self, layers={**self.layers, **{n: _read(folder / n) for n in names}})

    def of_judge(self, name: str) -> Self:
        if name not in self.judge_folders:
            return self
        return replace(self, folder=self.judge_folders[name])

    @cached_property
    def project(self) -> Project:
        """Read when first needed, so that a mistake in it stops nothing else."""
        return self.given_project or Project.load(self.folder)

    @property
    def environment(self) -> dict[str, str]:
        return {name: value or "" for name, value in self.layers[_ENVIRONMENT].items()}

    def get(self, name: str) -> str | None:
        origin = self.origin(name)
        return (self.layers[origin][name] or "").strip() if origin else None

    def origin(self, name: str) -> str | None:
        """Where the value in force was set. A blank value counts as unset."""
        for origin, values in self.layers.items():
            if (values.get(name) or "").strip():
                return origin
        return None

    def key(self, name: str, needed_for: str) -> str:
        value = self.get(name)
        if value is None:
            raise InputError(
                f"{needed_for} needs {name}. "
                "Set it in the environment or in .env, or add it on the Settings page."
            )
        if not re.fullmatch(r"[!-~]+", value):
            raise InputError(f"{name} holds a space or a special character. Copy the key again.")
        return value

    def url(self, name: str, default: str) -> str:
        value = self.get(name) or default
        if not re.fullmatch(r"https?://([^\s/:\[\]]|\[[\w:.%]+\])[^\s\[\]]*", value):
            raise InputError(f"{name} must be an address that starts with http:// or https://.")
        return value

    def seconds(self, name: str, default: float) -> float:
        value = self.get(name) or str(default)
        if not re.fullmatch(r"\d+(\.\d+)?", value) or float(value) == 0:
            raise InputError(f"{name} must be a number of seconds above 0, not {value!r}.")
        return float(value)

    @property
    def home(self) -> Path:
        chosen = self.get("SIP_BENCH_HOME")
        default = platformdirs.user_data_path("sip-bench", appauthor=False)
        return (self.folder / Path(chosen).expanduser()).resolve() if chosen else default

    @property
    def saved_file(self) -> Path:
        return self.home / "settings.env"

    def save(self, name: str, value: str | None) -> None:
        """Keep a value for later, in a file that only its owner can read. None forgets it."""
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.saved_file.touch(mode=0o600)
            if value:
                dotenv.set_key(self.saved_file, name, value.strip())
            elif name in _read(self.saved_file):
                dotenv.unset_key(self.saved_file, name)
        except OSError as error:
            raise InputError(
                f"{self.saved_file} cannot be written: {error.strerror}. "
                "Set SIP_BENCH_HOME to a folder that you can write to."
            ) from None

    def redact(self, message: str) -> str:
        """Hide every key and password: services echo them in their error messages."""
        for secret in self.secrets:
            message = message.replace(secret, "[hidden]")
        return message

    @cached_property
    def secrets(self) -> list[str]:
        """Every key and password that is set anywhere, longest first."""
        providers_keys = set()
        with suppress(InputError):  # A mistake in the project file is reported where it matters.
            providers_keys = {entry.key for entry in self.project.providers.values()}
        secrets = set()
        for values in self.layers.values():
            for name, value in values.items():
                if value and (_SECRET_NAME.search(name) or f"${{{name}}}" in providers_keys):
                    secrets.add(value.strip())
                if value and name.endswith("_URL"):
                    found = _SECRET_IN_URL.findall(value)
                    secrets.update(found, map(unquote, found))
        return sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)


def _read(path: Path) -> dict[str, str | None]:
    try:
        return dotenv.dotenv_values(path, interpolate=False, encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {error}") from None
