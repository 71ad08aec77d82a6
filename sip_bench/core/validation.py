"""Wording what pydantic finds wrong, from the titles and ranges that a model's fields declare."""

from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo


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
