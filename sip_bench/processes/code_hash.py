"""Loading a team's function once, to learn that it loads and which code stands behind it."""

import ast
import json
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from sip_bench.core.errors import InputError
from sip_bench.core.project import Entry
from sip_bench.core.settings import Settings
from sip_bench.core.text import fingerprint
from sip_bench.processes.pools import FunctionPool

# A page plans its run again at every click, and an import may be slow.
_loaded: dict[tuple[object, ...], tuple[set[Path], str]] = {}


def load_function(entry: Entry, settings: Settings) -> str:
    """Give a hash of the team's own files that it uses, the same on every machine."""
    key = type(entry), entry.function, entry.python, settings.folder
    files, known = _loaded.get(key, (set(), None))
    if known != _hash(files):
        files = _own_files(entry, settings)
        _loaded[key] = files, _hash(files)
    return _loaded[key][1]


def _own_files(entry: Entry, settings: Settings) -> set[Path]:
    with closing(FunctionPool(entry, settings, 1)) as pool:
        _, imported = pool.start()
    if imported.fault:
        cause = settings.redact(imported.fault)
        raise InputError(f"{entry.function} cannot be loaded from {settings.folder}. {cause}")
    loaded = json.loads(imported.text)
    roots = list(map(Path, loaded["roots"]))
    files, waiting = set(), list(map(Path, loaded["files"]))
    while waiting:
        if (file := waiting.pop()) not in files and file.is_file():
            files.add(file)
            waiting += _imported_by(file, roots) if file.suffix == ".py" else []
    return files


def _imported_by(file: Path, roots: list[Path]) -> Iterator[Path]:
    """Where its imports could lie. One inside a function has not been loaded yet."""
    with suppress(SyntaxError):  # its own interpreter may be newer than ours
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
                for alias in node.names:
                    for place in file.parents[level - 1 : level] if level else roots:
                        for part in filter(None, f"{package}.{alias.name}".split(".")):
                            place = place / part
                            yield from (place.with_suffix(".py"), place / "__init__.py")


def _hash(files: set[Path]) -> str:
    contents = (file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.is_file())
    return fingerprint(sorted(contents))[:16]
