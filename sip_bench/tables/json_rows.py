"""Finding the rows in JSON and YAML, which may keep them at any depth."""

from collections.abc import Iterable, Iterator
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.tables.documents import Document
from sip_bench.tables.rows import FileTable, Layout, quoted

_USUAL_KEYS = ("cases", "tests")
_A_ROW_TO_A_LINE = (".jsonl", ".ndjson")


def document_tables(name: str, documents: list[Document], layout: Layout) -> Iterator[FileTable]:
    """Every way to see the documents as a table."""

    def entries(value: Any, around: Json, under: str = "") -> FileTable:
        title = f"{name} (under {under})" if under else name
        return _table(title, "entry", enumerate(_rows(value, around, layout), 1))

    match documents:
        case [(_, list(texts))] if all(isinstance(text, str) for text in texts):
            yield entries([{"input": text} for text in texts], {})
        case [(_, list(records))]:
            yield entries(records, {})
        case [(_, dict(whole))] if not name.lower().removesuffix(".gz").endswith(_A_ROW_TO_A_LINE):
            if _lists(whole, layout):
                yield entries(whole, {})
            elif usual := [key for key in _USUAL_KEYS if _is_rows(whole.get(key))]:
                yield entries(whole[usual[0]], whole)
            elif records := _by_column(whole, layout) or _by_id(whole, layout):
                yield entries(records, {})
            else:
                for key, value in whole.items():
                    if _is_rows(value) or (isinstance(value, dict) and _lists(value, layout)):
                        yield entries(value, whole, key)
                if _is_known(whole, layout):
                    yield entries(whole, {})
                for key, value in whole.items():
                    if len(records := _by_id(value, layout)) > 1:
                        yield entries(records, whole, key)
                    elif isinstance(value, dict) and not _lists(value, layout):
                        for path, records, around in _deeper(value, key, layout):
                            yield entries(records, around, path)
        case _:
            lines = ((n, cells) for n, value in documents for cells in _rows(value, {}, layout))
            yield _table(name, "line", lines)


def _deeper(around: Json, path: str, layout: Layout) -> Iterator[tuple[str, list[Json], Json]]:
    """Rows with known fields, under keys that say nothing, such as an account's id."""
    for key, value in around.items():
        if _is_rows(value) and _is_known(value[0], layout):
            yield f"{path}.{key}", value, around
        elif records := _by_id(value, layout):
            yield f"{path}.{key}", records, around
        elif isinstance(value, dict):
            yield from _deeper(value, f"{path}.{key}", layout)


def _by_column(whole: Json, layout: Layout) -> list[Json]:
    """Read pandas' layout, in which each header holds its cells in a list or by row number."""
    columns = [
        list(cells.values()) if isinstance(cells, dict) and "".join(cells).isdigit() else cells
        for cells in whole.values()
    ]
    if not layout.fit(list(whole)) or any(
        not isinstance(cells, list) or len(cells) != len(columns[0]) or _is_rows(cells)
        for cells in columns
    ):
        return []
    return [dict(zip(whole, row, strict=True)) for row in zip(*columns, strict=True)]


def _by_id(value: Any, layout: Layout) -> list[Json]:
    """The records of an object that keeps each under its id."""
    if isinstance(value, dict) and all(_is_known(row, layout) for row in value.values()):
        return [{"id": key} | row for key, row in value.items()]
    return []


def _rows(value: Any, around: Json, layout: Layout) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _rows(item, around, layout)
    elif not isinstance(value, dict):
        yield value
    elif keys := _lists(value, layout):
        for key in keys:
            yield from _rows(_by_id(value[key], layout) or value[key], around | value, layout)
    else:
        yield layout.flatten(value, around)


def _lists(record: Json, layout: Layout) -> list[str]:
    return [
        key for key in layout.lists if _is_rows(record.get(key)) or _by_id(record.get(key), layout)
    ]


def _is_known(record: Any, layout: Layout) -> bool:
    return isinstance(record, dict) and layout.fit(list(layout.flatten(record, {}))) > 0


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _table(name: str, unit: str, records: Iterable[tuple[int, Any]]) -> FileTable:
    def objects() -> Iterator[tuple[int, Json]]:
        for number, cells in records:
            if isinstance(cells, dict):
                yield number, cells
            elif cells is not None:
                raise InputError(
                    f"{unit.capitalize()} {number} of {name} is {quoted(cells)}, "
                    'not an object with named fields such as {"id": "a"}.'
                )

    return FileTable.of(name, unit, objects())
