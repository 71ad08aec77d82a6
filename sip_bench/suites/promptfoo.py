"""promptfoo's tests: the `__` columns of its CSV, and `vars` with `assert` in its YAML."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.core.json_values import map_texts
from sip_bench.core.options import option
from sip_bench.core.records import Check, Json
from sip_bench.suites.assertions import SUPPORTED, Lacking, assertion_in_cell, translate
from sip_bench.tables.rows import FileTable, cell_text, listed, quoted

_LABELS = ("__description", "__metadata", "__metric")
_VARIABLE = re.compile(r"\{\{([^{}]*)\}\}")
_FILE = "file://, other than a text file beside the configuration"


class Asserted(NamedTuple):
    checks: list[Check]
    rubrics: list[str]
    lacking: list[str]
    """The features that were passed over."""


def is_special(header: str) -> bool:
    return header.startswith("__")


def is_assertion(header: str) -> bool:
    return header.lower().startswith(("__expected", "__assert"))


def as_columns(test: Json, around: Json) -> Json:
    """A test of a YAML or JSON configuration, laid out as its CSV would be."""
    default = around.get("defaultTest") or {}
    cells: Json = {"__scenarios": True} if around.get("scenarios") else {}
    for origin, part in (("default", default), ("own", test)):
        if not isinstance(part, dict):
            return {"__defaultTest": part}
        for key, value in part.items():
            match key, value:
                case "vars", dict():
                    cells |= value
                    if any(map(_is_texts, value.values())):
                        cells["__list of values for a variable"] = True
                case "metadata", dict():
                    cells |= {f"__metadata:{name}": item for name, item in value.items()}
                case "options", dict():
                    # Its `provider` is the model that grades, which here is the run's choice.
                    cells |= {f"__{n}": item for n, item in value.items() if n != "provider"}
                case "assert", _:
                    cells[f"__assert ({origin})"] = value
                case "id" | "category" | "cluster", _:
                    cells[key] = value
                case _:
                    cells[f"__{key}"] = value
    return cells


def _is_texts(items: Any) -> bool:
    return isinstance(items, list) and bool(items) and isinstance(items[0], str)


def expectations(cells: Json) -> Asserted:
    """What a row's special columns ask for."""
    variables = {header: cell for header, cell in cells.items() if not is_special(header)}
    asserted = Asserted([], [], [_FILE for value in variables.values() if is_file(value)])
    for header, cell in cells.items():
        if header in variables or cell in (None, "", []) or header.lower().startswith(_LABELS):
            continue
        if not is_assertion(header):
            asserted.lacking.append(header.removeprefix("__"))
            continue
        for assertion in _assertions_in(cell):
            try:
                found = _translate(assertion, variables)
            except Lacking as feature:
                asserted.lacking.append(str(feature))
                continue
            if isinstance(found, str):
                asserted.rubrics.append(found)
            else:
                asserted.checks.extend(found)
    return asserted


def answer_variables(table: FileTable) -> set[str]:
    """Return the variables that an answer must equal, unless there is no other for the input."""
    if sum(not is_special(header) for header in table.headers) == 1:
        return set()
    headers = list(filter(is_assertion, table.headers))
    cells = (row.cells.get(header) for row in table.rows for header in headers)
    return {
        found[1].strip()
        for cell in cells
        for assertion in _assertions_in(cell)
        if isinstance(assertion, dict) and assertion.get("type") == "equals"
        if (found := _VARIABLE.fullmatch(cell_text(assertion.get("value")).strip()))
    }


def _assertions_in(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else [assertion_in_cell(cell_text(cell))]


def lacking_notes(table: FileTable, lacking: Mapping[str, list[int]], *, skip: bool) -> list[str]:
    """Refuses the file, unless a person chose to go on without what is lacking."""
    if not lacking:
        return []
    features = "; ".join(
        f"{quoted(feature)} ({table.unit} {listed(numbers, 5)})"
        for feature, numbers in lacking.items()
    )
    if not skip:
        raise InputError(
            f"{table.name} uses what Sip Bench lacks: {features}. It has {SUPPORTED}. Use those, "
            f"or skip what is unsupported "
            f"({option('skip_unsupported')}) and judge with a Python function."
        )
    return [f"Skipped as unsupported, so scores may differ from promptfoo's: {features}."]


def is_file(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("file://")


def _translate(assertion: Any, variables: Json) -> list[Check] | str:
    if isinstance(assertion, dict) and "$ref" in assertion:
        raise Lacking("$ref")
    if not isinstance(assertion, dict) or "type" not in assertion:
        raise InputError(f"has the assertion {quoted(assertion)}, which has no type. Give it one.")
    kind = cell_text(assertion["type"])
    translate(kind, assertion.get("value"))  # a type that is lacking is named before its value is
    if "transform" in assertion or assertion.get("weight") == 0:
        raise Lacking("transform" if "transform" in assertion else "weight: 0")
    return translate(kind, map_texts(partial(_filled, variables), assertion.get("value")))


def _filled(variables: Json, text: str) -> str:
    """promptfoo puts a test's variables into its assertions."""

    def variable(found: re.Match[str]) -> str:
        if found[1].strip() not in variables:
            raise Lacking(f"{found[0]} in an assertion, which is no variable")
        return cell_text(variables[found[1].strip()])

    if is_file(text):
        raise Lacking(_FILE)
    return _VARIABLE.sub(variable, text)
