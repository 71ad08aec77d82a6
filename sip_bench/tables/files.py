"""A file as a name and its bytes, so that an upload and a path are read alike."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import chardet

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.tables.limits import MAX_FILE_MB, check_limit

GZIP_MARK = b"\x1f\x8b"
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")


@dataclass
class File:
    name: str
    data: bytes = field(repr=False)
    """The file's bytes, unpacked if it came gzipped."""
    encoding: str | None = None
    """A person's word for it, in place of our guess."""
    folder: Path | None = None
    """Where the files that it refers to are. An upload has none."""

    def __post_init__(self) -> None:
        check_limit(self.name, len(self.data) / 2**20, MAX_FILE_MB, "MB")
        if self.data.startswith(GZIP_MARK):
            try:
                self.data = gzip.GzipFile(fileobj=io.BytesIO(self.data)).read(
                    MAX_FILE_MB * 2**20 + 1
                )
            except (OSError, EOFError, zlib.error):
                raise InputError(f"{self.name} is damaged. Download or save it again.") from None
            check_limit(self.name, len(self.data) / 2**20, MAX_FILE_MB, "MB when unpacked")

    @classmethod
    def read(cls, path: str | Path, encoding: str | None = None) -> Self:
        place = Path(path).expanduser()
        try:
            with place.open("rb") as stream:
                return cls(place.name, stream.read(MAX_FILE_MB * 2**20 + 1), encoding, place.parent)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None

    @property
    def stem(self) -> str:
        return Path(self.name.removesuffix(".gz")).stem

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def zipped(self) -> bool:
        """Whether it is a zip archive, as a workbook is too."""
        return self.data.startswith(ZIP_MARKS)

    @property
    def parquet(self) -> bool:
        return self.suffix == ".parquet" or self.data[:4] == self.data[-4:] == b"PAR1"

    @cached_property
    def read_as(self) -> str:
        if self.encoding:
            return self.encoding
        # chardet weighs only the start of what it is given, and the first accent may come late.
        if not (first := re.search(rb"[\0\x80-\xff]", self.data)):
            return "utf-8"
        sample = self.data[max(0, first.start() - 200) : first.start() + 2**20]
        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(sample, encoding_era=era, prefer_superset=True)
        # Western text has too few accents ever to give much confidence.
        if found["encoding"] == "Windows-1252" or found["confidence"] >= chardet.MINIMUM_THRESHOLD:
            return found["encoding"] or "utf-8"
        raise InputError(
            f"{self.name} is not UTF-8, and its text does not show which encoding it has. Save it "
            f"as UTF-8, or name its encoding ({option('encoding', 'NAME')}), such as cp1252."
        )

    def text(self) -> str:
        try:
            return self.data.decode(self.read_as).removeprefix("\ufeff")
        except LookupError:
            raise InputError(
                f'There is no encoding "{self.read_as}". Give one such as utf-8, cp1250 or big5.'
            ) from None
        except UnicodeError:
            raise InputError(
                f"{self.name} is not text in {self.read_as}. "
                f"Save it as UTF-8, or name its encoding ({option('encoding', 'NAME')})."
            ) from None

    def encoding_notes(self) -> list[str]:
        """Only Unicode's own encodings can be told for certain."""
        if self.encoding or self.read_as.lower().startswith("utf"):
            return []
        return [
            f"{self.name} is not UTF-8, and was read as {self.read_as}. "
            f"If its text looks wrong, name its encoding ({option('encoding', 'NAME')})."
        ]
