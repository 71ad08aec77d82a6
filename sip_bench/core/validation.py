"""Wording what pydantic finds wrong, from the titles and ranges that a model's fields declare."""

from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

_MOST_PROBLEMS = 4


def range_of(field: FieldInfo) -> tuple[Any, Any]:
    """The least and the greatest value that a field takes. None stands for no limit."""
    low = next((limit.ge for limit in field.metadata if hasattr(limit, "ge")), None)
    high = next((limit.le for limit in field.metadata if hasattr(limit, "le")), None)
    return low, high


def first_problem(error: ValidationError, model: type[BaseModel]) -> str:
    """A sentence that names the setting, and says what to write in its place."""
    problem = error.errors()[0]
    if problem["type"] == "value_error":
        return problem["msg"].removeprefix("Value error, ")
    name = str(problem["loc"][0])
    if name not in model.model_fields:
        nearest = get_close_matches(name, model.model_fields, n=1, cutoff=0)[0]
        return f'There is no setting "{name}". Did you mean "{nearest}"?'
    field = model.model_fields[name]
    low, high = range_of(field)
    if low is None or high is None:
        return f"{name}: {problem['msg']}."
    kind = "a whole number " if problem["type"].startswith("int_") else ""
    return (
        f"{field.title or name} must be {kind}from {low:,} to {high:,}, not {problem['input']!r}."
    )


def problems(error: ValidationError) -> str:
    """List each problem with its place. No value is quoted, because it could be a key."""
    found = []
    for problem in error.errors():
        said = problem["msg"].removeprefix("Value error, ").removesuffix(".")
        if problem["type"] == "extra_forbidden":
            said = "no such setting; check its spelling"
        place = ".".join(map(str, problem["loc"]))
        found.append(f"{place}: {said}" if place else said)
    if (more := len(found) - _MOST_PROBLEMS) > 0:
        found[_MOST_PROBLEMS:] = [f"and {more:,} more"]
    return "; ".join(found)
