"""The `file://` links in promptfoo's tests. None opens a file outside the linking one's folder."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.json_values import map_texts
from sip_bench.core.records import Json
from sip_bench.core.text import storable
from sip_bench.suites import promptfoo
from sip_bench.tables.documents import json_documents, yaml_documents
from sip_bench.tables.files import File
from sip_bench.tables.limits import MAX_FILE_MB, check_limit
from sip_bench.tables.reader import SUFFIXES, read_table
from sip_bench.tables.rows import FileTable, Layout, Row, quoted

_CONFIGURATIONS = (".yaml", ".yml", ".json")
_LARGEST_CONFIGURATION = 2**20  # a larger file holds its tests, and is not parsed twice
_TEXTS = (".txt", ".md")


def linked_tests(file: File, layout: Layout) -> FileTable | None:
    """Return a configuration's tests, if it keeps them or their defaults in other files."""
    if file.suffix not in _CONFIGURATIONS or len(file.data) > _LARGEST_CONFIGURATION:
        return None
    config = _document(file)
    if not (isinstance(config, dict) and "tests" in config):
        return None
    tests = config["tests"] if isinstance(config["tests"], list) else [config["tests"]]
    is_config = config.keys() & {"providers", "prompts"} or any(map(promptfoo.is_file, tests))
    default = config.get("defaultTest")
    if not (is_config and any(isinstance(part, str) for part in [*tests, default])):
        return None
    links = _Links(file)
    if isinstance(default, str):
        config |= {"defaultTest": _document(next(links.files(default, _CONFIGURATIONS)))}
    table = FileTable.of(file.name, "test", enumerate(_tests(tests, config, links, layout), 1))
    return replace(table, notes=links.notes)


def with_linked_texts(table: FileTable, file: File) -> FileTable:
    """A link to a text file becomes its text. Any other is left, to be named as unsupported."""
    if file.folder is None or not any(map(promptfoo.is_special, table.headers)):
        return table
    links = _Links(file)

    def opened(text: str) -> str:
        if not (promptfoo.is_file(text) and text.endswith(_TEXTS)) or "*" in text:
            return text
        return str(storable(next(links.files(text, _TEXTS)).text().replace("\r\n", "\n").strip()))

    return replace(table, rows=[Row(n, map_texts(opened, cells)) for n, cells in table.rows])


def _tests(tests: list[Any], config: Json, links: "_Links", layout: Layout) -> Iterator[Json]:
    defaults = promptfoo.as_columns({}, config)
    for test in tests:
        if not isinstance(test, str):
            yield promptfoo.as_columns(test, config)
            continue
        for linked in links.files(test, SUFFIXES):
            table = read_table(linked, layout)
            links.notes += [f"Its tests are read from {linked.name}.", *table.notes]
            yield from (defaults | row.cells for row in table.rows)


def _document(file: File) -> Any:
    read = json_documents if file.suffix == ".json" else yaml_documents
    documents = read(file.name, file.text())
    return documents[0][1] if len(documents) == 1 else None


class _Links:
    def __init__(self, file: File) -> None:
        self.file = file
        self.notes: list[str] = []
        self._bytes = len(self.file.data)

    def files(self, link: str, suffixes: tuple[str, ...]) -> Iterator[File]:
        """Yield the files that it names, of which there must be one. A `*` fits any name."""
        for path in self._paths(link, suffixes):
            linked = File.read(path, self.file.encoding)
            self._bytes += len(linked.data)
            check_limit(self.file.name, self._bytes / 2**20, MAX_FILE_MB, "MB with its links")
            yield linked

    def _paths(self, link: str, suffixes: tuple[str, ...]) -> list[Path]:
        def refused(why: str) -> InputError:
            return InputError(f"{self.file.name} refers to {quoted(link)}, {why}")

        name = link.removeprefix("file://")
        if "://" in name or not name.lower().endswith(suffixes):
            raise refused("which is not opened. Save what it gives as a file, and refer to that.")
        if self.file.folder is None:
            raise refused("which an upload cannot reach. Upload that file itself.")
        folder = self.file.folder.resolve()
        outside = refused("which is outside its folder. Move it in, or give that file itself.")
        if Path(name).anchor or ".." in Path(name).parts:
            raise outside
        try:
            paths = sorted(folder.glob(name)) if "*" in name else [folder / name]
        except ValueError:
            paths = []
        if not all(path.resolve().is_relative_to(folder) for path in paths):
            raise outside
        if not paths:
            raise refused("which matches no file. Correct it.")
        return paths
