"""Answers that the cases already hold, such as what production said."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import Answer, Case, Json, Variant
from sip_bench.core.text import count
from sip_bench.tables.columns import name_key
from sip_bench.tables.rows import cell_text, listed, quoted

_ROLES: list[Callable[[Case], object]] = [
    lambda case: case.input.get("input"),
    *map(attrgetter, ["id", "category", "cluster"]),
]


def answer_in(name: str, case: Case) -> Answer:
    return Answer(output=_cell(name, case))


def check(name: str, variant: Variant, cases: Sequence[Case]) -> None:
    """A blank is refused: as a failure, it would hand any rival a win that it has not earned."""
    lacking = [case for case in cases if not cell_text(_cell(name, case)).strip()]
    if len(lacking) == len(cases):
        columns = list(dict.fromkeys(header for case in cases for header in _columns(case)))
        raise InputError(
            f"No case has an answer in the column {quoted(name)}. The columns are "
            f"{listed(columns) or 'none'}. If it was taken for the expected answer, set the "
            "suite up again with another column, or none, in that role."
        )
    if lacking:
        raise InputError(
            f"The column {quoted(name)} is empty in {count(len(lacking), 'case')}, such as "
            f"{quoted(lacking[0].id)}. Fill it in, or take those cases out."
        )


def offered(cases: Sequence[Case]) -> list[str]:
    """The columns that could hold answers: those that every case fills, and that have no role."""
    own = [case for case in cases if not case.model_written]
    return [
        name
        for name in (_columns(own[0]) if own else [])
        if all(cell_text(_columns(case).get(name)).strip() for case in own)
        and not any(all(_columns(case)[name] == role(case) for case in own) for role in _ROLES)
    ]


def _columns(case: Case) -> Json:
    return {**case.input.get("variables", {}), **case.truth.get("withheld", {})}


def _cell(name: str, case: Case) -> Any:
    columns = _columns(case)
    if name in columns:
        return columns[name]
    return next((v for header, v in columns.items() if name_key(header) == name_key(name)), None)
