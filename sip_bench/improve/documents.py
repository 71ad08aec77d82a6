"""A team's documents, cut into the passages that cases are written from."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.core.text import fingerprint, one_line, storable
from sip_bench.tables.files import File
from sip_bench.tables.limits import MAX_PACKED_FILES, check_limit

SUFFIXES = (".md", ".markdown", ".txt", ".rst")
MOST_MB = 20
_PASSAGE_CHARACTERS = 1500


class Passage(NamedTuple):
    document: str
    text: str

    @property
    def cluster(self) -> str:
        """It depends on the words alone, so that a copy under another name is no new source."""
        return f"passage {fingerprint(one_line(self.text))[:12]}"


def read_documents(path: Path) -> list[File]:
    """Read a file, or the text files in a folder and below it, except for hidden ones."""
    if not path.is_dir():
        return [File.read(path)]
    found = [
        each
        for each in sorted(path.rglob("*"))
        if each.suffix.lower() in SUFFIXES
        and each.is_file()
        and not any(part.startswith(".") for part in each.relative_to(path).parts)
    ]
    if not found:
        raise InputError(f"{path} holds no document. These are read: {', '.join(SUFFIXES)}.")
    check_limit(str(path), len(found), MAX_PACKED_FILES, "documents")
    check_limit(str(path), sum(each.stat().st_size for each in found) / 2**20, MOST_MB, "MB")
    return [File.read(each) for each in found]


def passages(documents: Sequence[File]) -> list[Passage]:
    check_limit("The text", sum(len(file.data) for file in documents) / 2**20, MOST_MB, "MB")
    for file in documents:
        if file.suffix not in SUFFIXES:
            raise InputError(f"{file.name} is not read. Save it as one of {', '.join(SUFFIXES)}.")
    found = (Passage(file.name, text) for file in documents for text in _cut(storable(file.text())))
    if not (distinct := {passage.cluster: passage for passage in found}):
        raise InputError("The documents hold no text.")
    return list(distinct.values())


def _cut(text: str) -> Iterator[str]:
    """Cut between paragraphs where possible, and before a heading that follows some text."""
    passage = ""
    for paragraph in text.replace("\r\n", "\n").split("\n\n"):
        for piece in textwrap.wrap(paragraph, _PASSAGE_CHARACTERS, replace_whitespace=False):
            new_topic = piece.startswith("#") and len(passage) > _PASSAGE_CHARACTERS / 10
            if passage and (new_topic or len(passage) + len(piece) > _PASSAGE_CHARACTERS):
                yield passage
                passage = ""
            passage = f"{passage}\n\n{piece}".strip()
    if passage:
        yield passage
