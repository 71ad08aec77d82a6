"""Which of a team's files stand behind its function or its command."""

import ast
import json
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE, Entry, TargetEntry
from sip_bench.core.settings import Settings
from sip_bench.core.text import fingerprint
from sip_bench.processes.pools import FunctionPool

_SOURCES = (
    *(".py", ".js", ".mjs", ".cjs", ".ts", ".go", ".rb", ".rs", ".java", ".php", ".sh"),
    *(".txt", ".md", ".yaml", ".yml", ".json", ".toml", ".j2", ".jinja", ".prompt"),
)
_NOT_ITS_OWN = (".", "node_modules", "site-packages", "__pycache__", "reports")
_MOST_FOLDERS = 2000

# A page plans its run again at every click, and an import may be slow.
_loaded: dict[tuple[object, ...], tuple[set[Path], str]] = {}


def load_function(entry: Entry, settings: Settings) -> str:
    """Give a hash of the team's own files that it uses, the same on every machine."""
    return _load(entry, settings)[1]


def own_files(entry: TargetEntry, settings: Settings) -> set[Path]:
    """The files that an agent's code is in. There are none if that code is out of our sight."""
    if entry.function and not entry.callable:
        return _load(entry, settings)[0]
    named = (settings.folder / word for word in entry.arguments if len(word) < 256)
    scripts = {path for path in named if path.is_file() and settings.folder in path.parents}
    return scripts and scripts | _sources_in(settings.folder)


def code_stamp(entry: TargetEntry, settings: Settings) -> str | None:
    """A hash that changes with an agent's code, and with any prompt that it may read as it runs."""
    files = own_files(entry, settings)
    return _hash(files | _sources_in(settings.folder)) if files else None


def _sources_in(folder: Path) -> set[Path]:
    files: set[Path] = set()
    for parent, folders, names in islice(os.walk(folder), _MOST_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith(_NOT_ITS_OWN))
        files.update(Path(parent, n) for n in names if n.endswith(_SOURCES) and n != FILE)
    return {file for file in files if file.is_file() and os.access(file, os.R_OK)}


def _load(entry: Entry, settings: Settings) -> tuple[set[Path], str]:
    key = type(entry), entry.function, entry.python, settings.folder
    files, known = _loaded.get(key, (set(), None))
    if known != _hash(files):
        files = _loaded_by(entry, settings)
        _loaded[key] = files, _hash(files)
    return _loaded[key]


def _loaded_by(entry: Entry, settings: Settings) -> set[Path]:
    with closing(FunctionPool(entry, settings, 1)) as pool:
        _, imported = pool.start({})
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
