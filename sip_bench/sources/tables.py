"""The one reader of tables, for channel files and case files alike."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from sip_bench.errors import InputError
from sip_bench.records import Json
from sip_bench.sources.documents import Document, json_documents, yaml_documents
from sip_bench.sources.files import File
from sip_bench.sources.grids import delimited_table
from sip_bench.sources.limits import (
    MAX_COLUMNS,
    MAX_FILE_MB,
    MAX_PACKED_FILES,
    MAX_ROWS,
    MAX_UNPACKED_MB,
    check_limit,
)
from sip_bench.sources.rows import Layout, Row, Table, listed, quoted

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", *JSON_SUFFIXES, *YAML_SUFFIXES, ".zip")
_KINDS = "CSV, TSV, XLSX, JSON, JSONL or YAML"
_OTHER_KINDS = (".xls", ".ods", ".numbers", ".parquet", ".pdf", ".docx", ".gz", ".html", ".xml")


def read_table(file: File, layout: Layout) -> Table:
    """Of several sheets, packed files or lists, the first that fits the layout best."""
    if file.suffix in _OTHER_KINDS:
        raise InputError(f"{file.name} is a kind of file that is not read. Save it as {_KINDS}.")
    tables = [table for table in _tables(file, layout) if table.rows]
    if not tables:
        raise InputError(
            f"{file.name} holds no rows. It needs a header with rows below it, or a list of "
            f"objects, as {_KINDS}."
        )
    best = max(tables, key=lambda table: layout.fit(table.headers))
    fit = layout.fit(best.headers)
    if rivals := [t.name for t in tables if t is not best and layout.fit(t.headers) == fit]:
        best.notes.append(f"Only {best.name} is read, and not {listed(rivals)}.")
    return best


def _tables(file: File, layout: Layout) -> list[Table]:
    if file.zipped:
        return _packed_tables(file, layout)
    text = file.text()
    if file.suffix in YAML_SUFFIXES:
        return _document_tables(file.name, yaml_documents(file.name, text), layout)
    if file.suffix in JSON_SUFFIXES or re.match(r'[\s\[]*\{\s*"', text):
        return _document_tables(file.name, json_documents(file.name, text), layout)
    if "\x00" in text[:100]:
        raise InputError(f"{file.name} is not text. Save it as {_KINDS}, with no password.")
    return [delimited_table(file.name, text, layout)]


def _packed_tables(file: File, layout: Layout) -> list[Table]:
    if (members := _unpack(file)) is None:
        from sip_bench.sources.workbooks import sheet_tables

        return sheet_tables(file, layout)
    return [table for member in members for table in _tables(member, layout)]


def _unpack(file: File) -> list[File] | None:
    """None for a workbook. The sizes can be trusted: zipfile reads no more than is declared."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            members = archive.infolist()
            check_limit(file.name, len(members), MAX_PACKED_FILES, "packed files")
            size = sum(member.file_size for member in members) / 2**20
            check_limit(file.name, size, MAX_UNPACKED_MB, "MB when unpacked")
            if "[Content_Types].xml" in archive.namelist():
                return None
            if file.suffix == ".xlsx":
                raise zipfile.BadZipFile
            return [_member(archive, member) for member in members if _is_table(member)]
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError):
        raise InputError(
            f"{file.name} is damaged or has a password. Download or save it again."
        ) from None


def _is_table(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename.lower())
    return path.suffix in SUFFIXES and path.suffix != ".zip" and not path.name.startswith(".")


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    check_limit(member.filename, member.file_size / 2**20, MAX_FILE_MB, "MB")
    with archive.open(member) as stream:
        file = File(member.filename, stream.read(member.file_size + 1))
    if file.zipped and file.suffix != ".xlsx":
        raise InputError(f"{file.name} is a zip inside a zip. Unpack it first.")
    return file


def _document_tables(name: str, documents: list[Document], layout: Layout) -> list[Table]:
    if len(documents) != 1:
        records = ((line, cells) for line, value in documents for cells in _rows(value, {}, layout))
        return [_table(name, "line", records)]

    def entries(name: str, value: Any, around: Json) -> Table:
        return _table(name, "entry", enumerate(_rows(value, around, layout), 1))

    [(_, document)] = documents
    if not isinstance(document, dict) or _lists(document, layout):
        return [entries(name, document, {})]
    # Rows under a key of the author's own, or else a single row.
    tables = [
        entries(f"{name} (under {key})", value, document)
        for key, value in document.items()
        if _is_rows(value) or (isinstance(value, dict) and _lists(value, layout))
    ]
    alone = entries(name, document, {})
    return [*tables, alone] if layout.fit(alone.headers) else tables


def _rows(value: Any, around: Json, layout: Layout) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _rows(item, around, layout)
    elif not isinstance(value, dict):
        yield value
    elif keys := _lists(value, layout):
        for key in keys:
            yield from _rows(value[key], around | value, layout)
    else:
        yield layout.flatten(value, around)


def _lists(record: Json, layout: Layout) -> list[str]:
    return [key for key in layout.lists if _is_rows(record.get(key))]


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _table(name: str, unit: str, records: Iterable[tuple[int, Any]]) -> Table:
    rows: list[Row] = []
    headers: Json = {}
    for number, cells in records:
        if isinstance(cells, dict):
            rows.append(Row(number, cells))
            headers |= cells
        elif cells is not None:
            raise InputError(
                f"{unit.capitalize()} {number} of {name} is {quoted(cells)}, "
                'not an object with named fields such as {"id": "a"}.'
            )
        check_limit(name, len(rows), MAX_ROWS, "rows")
        check_limit(name, len(headers), MAX_COLUMNS, "columns")
    return Table(name, unit, list(headers), rows)
