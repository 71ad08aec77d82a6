"""The flags that choose what is under test, made from the fields of `VariantOptions`."""

from inspect import Parameter, Signature
from typing import Annotated, Any, get_args

from sip_bench.cli.terminal import text
from sip_bench.core.errors import InputError
from sip_bench.runs.variant_options import VariantOptions

_FIELDS = {
    "param" if name == "params" else name: field
    for name, field in VariantOptions.model_fields.items()
    if field.description
}
_REPEATABLE = ("param", "prompt", "without")

MaxSteps = Annotated[int | None, text(str(_FIELDS["max_steps"].description))]


def variant_flags(**given: Any) -> dict[str, Any]:
    chosen = {}
    for name, values in given.items():
        if not values:
            continue
        if name in _REPEATABLE or values is True:
            chosen[name] = values
        elif len(values) == 1:
            chosen[name] = values[0]
        else:
            raise InputError(
                f"{_flag(name)} is given twice, and a run takes one. To compare several, list "
                "them in an experiment's candidates, and use `sip-benchmark eval`."
            )
    return chosen


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parameter(name: str) -> Parameter:
    """Each flag with a value is read as a list, since otherwise the last would win in silence."""
    field = _FIELDS[name]
    meaning = f"{field.description} Repeatable." if name in _REPEATABLE else str(field.description)
    number = next((kind for kind in (int, float) if kind in get_args(field.annotation)), None)
    kind: Any = bool if field.annotation is bool else list[number or str] | None  # type: ignore[misc]
    annotation = Annotated[kind, text(meaning, _flag(name))]
    default = False if kind is bool else None
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=annotation)


variant_flags.__signature__ = Signature(list(map(_parameter, _FIELDS)))  # type: ignore[attr-defined]
