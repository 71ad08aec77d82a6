"""The one reader of tables, whatever they hold."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from sip_bench.core.errors import InputError
from sip_bench.tables import limits
from sip_bench.tables.delimited import delimited_table
from sip_bench.tables.documents import json_documents, yaml_documents
from sip_bench.tables.files import GZIP_MARK, ZIP_MARKS, File
from sip_bench.tables.json_rows import document_tables
from sip_bench.tables.limits import check_limit
from sip_bench.tables.rows import FileTable, Layout, listed

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_YAML_SUFFIXES = (".yaml", ".yml")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", *_JSON_SUFFIXES, *_YAML_SUFFIXES)
SUFFIXES = (*_TEXT_SUFFIXES, ".xlsx", ".parquet", ".zip", ".gz")
_KINDS = "CSV, TSV, XLSX, JSON, JSONL, YAML or Parquet"
_OTHER_KINDS = re.compile(r"\.(?:xls|ods|numbers|pdf|docx|html|xml|tar|tgz|arrow)")


def read_table(file: File, layout: Layout) -> FileTable:
    """Return the first sheet, packed file or list that fits the layout best."""
    if _OTHER_KINDS.fullmatch(file.suffix):
        raise InputError(f"{file.name} is a kind of file that is not read. Save it as {_KINDS}.")
    tables: list[FileTable] = []
    rows = 0
    for table in _tables(file, layout):
        rows += len(table.rows)
        check_limit(file.name, rows, limits.MAX_ROWS, "rows")
        check_limit(file.name, len(table.rows) * len(table.headers), limits.MAX_VALUES, "values")
        if table.rows:
            tables.append(table)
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


def _tables(file: File, layout: Layout) -> Iterable[FileTable]:
    if file.zipped:
        if (members := _unpack(file)) is not None:
            return (table for member in members for table in _tables(member, layout))
        from sip_bench.tables.workbooks import sheet_tables

        return sheet_tables(file, layout)
    if file.parquet:
        from sip_bench.tables.parquet import parquet_records

        records, notes = parquet_records(file)
        tables: Iterable[FileTable] = document_tables(file.name, [(1, records)], layout)
    else:
        tables, notes = _text_tables(file, layout), file.encoding_notes()
    return (replace(table, notes=notes + table.notes) for table in tables)


def _text_tables(file: File, layout: Layout) -> Iterable[FileTable]:
    text = file.text()
    if file.suffix in _YAML_SUFFIXES:
        return document_tables(file.name, yaml_documents(file.name, text), layout)
    if file.suffix in _JSON_SUFFIXES or re.match(r'[\s\[]*\{\s*"', text):
        return document_tables(file.name, json_documents(file.name, text), layout)
    if len(re.findall("[\x00-\x08]", text[:1000])) > 10:
        raise InputError(f"{file.name} is not text. Save it as {_KINDS}, with no password.")
    return [delimited_table(file.name, text, layout)]


def _unpack(file: File) -> list[File] | None:
    """Return the packed files, or None for a workbook. zipfile keeps to the declared sizes."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            members = archive.infolist()
            check_limit(file.name, len(members), limits.MAX_PACKED_FILES, "packed files")
            size = sum(member.file_size for member in members) / 2**20
            check_limit(file.name, size, limits.MAX_UNPACKED_MB, "MB when unpacked")
            if "[Content_Types].xml" in archive.namelist():
                return None
            if file.suffix == ".xlsx":
                raise zipfile.BadZipFile
            return [
                _member(archive, member, file.encoding) for member in members if _is_table(member)
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError):
        raise InputError(
            f"{file.name} is damaged or has a password. Download or save it again."
        ) from None


def _is_table(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename.lower())
    is_twin = path.name.startswith(".")  # macOS adds one for each file
    return path.suffix in SUFFIXES and not is_twin


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, encoding: str | None) -> File:
    check_limit(member.filename, member.file_size / 2**20, limits.MAX_FILE_MB, "MB")
    with archive.open(member) as stream:
        data = stream.read(member.file_size + 1)
    if data.startswith((*ZIP_MARKS, GZIP_MARK)):  # its size would escape the limit
        raise InputError(f"{member.filename} is packed twice. Unpack it first.")
    return File(member.filename, data, encoding)
