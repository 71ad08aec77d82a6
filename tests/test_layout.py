"""The import order that docs/architecture.md describes."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"__init__", "__main__"},
    {"cli", "ui"},
    {"doctor"},
    {"runs"},
    {"side_by_side"},
    {"suites", "reports"},
    {"targets", "judges"},
    {"sources"},
    {"llm", "prompts"},
    {"store"},
    {"stats", "hazel"},
    {"project", "access", "secrecy", "processes", "ideas", "questions"},
    {"records", "settings", "errors", "text"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
SOURCES = {
    path: path.relative_to(ROOT / "sip_bench").parts[0].removesuffix(".py")
    for path in (ROOT / "sip_bench").rglob("*.py")
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down():
    upward = [
        (str(path), ".".join(name))
        for path, part in SOURCES.items()
        for name in imports(path)
        if name[0] == "sip_bench" and DEPTH[name[1]] < DEPTH[part]
    ]
    assert upward == []


@pytest.mark.parametrize(("library", "users"), [("streamlit", {"ui"}), ("typer", {"cli"})])
def test_only_a_face_imports_its_library(library, users):
    assert {
        part for path, part in SOURCES.items() if library in (n[0] for n in imports(path))
    } == users


def test_sql_on_our_tables_is_in_the_store_alone():
    querying = re.compile(r"\bdb\.(query|insert)\(")
    files = [*SOURCES, *(ROOT / "pages").glob("*.py")]
    assert {SOURCES.get(path) for path in files if querying.search(path.read_text("utf-8"))} == {
        "store"
    }
