"""A file as a name and its bytes, so that an upload and a path are read alike."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import chardet

from sip_bench.errors import InputError

MAX_FILE_MB = 200
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.data) > MAX_FILE_MB * 2**20:
            raise InputError(f"{self.name} is larger than the limit of {MAX_FILE_MB} MB.")

    @classmethod
    def read(cls, path: str | Path) -> Self:
        try:
            with Path(path).expanduser().open("rb") as stream:
                return cls(Path(path).name, stream.read(MAX_FILE_MB * 2**20 + 1))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None

    def text(self) -> str:
        encoding = chardet.detect(self.data, include_encodings=_ENCODINGS)["encoding"]
        try:
            return self.data.decode(encoding or "utf-8")
        except UnicodeError:
            raise InputError(f"{self.name} is not text. Save it as UTF-8.") from None
