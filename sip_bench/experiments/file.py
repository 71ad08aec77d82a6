"""An experiment as it is written in the project file."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Annotated, Any, NamedTuple, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE, Project
from sip_bench.core.records import Json, Record
from sip_bench.core.validation import first_problem
from sip_bench.runs.options import RunOptions
from sip_bench.runs.variant_options import VariantOptions

MOST_CANDIDATES = 32
VARIANT_KEYS = (
    *(name for name, field in VariantOptions.model_fields.items() if field.description),
    "param",
    "label",
)
_SEVERAL_IN_A_BASELINE = ("prompt", "param", "without", "tools")


class Side(NamedTuple):
    """What was asked of one variant, and where that was written."""

    place: str
    changes: Json


class ExperimentEntry(Record):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    cases: str | None = None
    logs: str | None = None
    channels: list[str] = []
    columns: dict[str, str] = {}
    encoding: str | None = None
    cases_per_tier: Annotated[int, Field(ge=1, le=1000)] = 5
    holdout: float | None = None
    judge: str | None = None
    rubric: str | None = None
    goal: str | None = None
    margin: float | None = None
    repeats: int = 1
    pass_mark: float = 0.7
    allow: list[str] = []
    musts: list[str] = []
    guards: list[str] = []
    max_cost: float | None = None
    concurrency: int | None = None
    baseline: Json = {}
    candidates: list[Json] = []

    def options(self, side: Side) -> RunOptions:
        """Return the options of one side's run, which replays whatever has been paid for."""
        shared = self.model_dump(include=set(RunOptions.model_fields) - {"baseline"})
        with at(side.place):
            return RunOptions(**shared, **side.changes, reuse=True)

    @field_validator("channels", "allow", "musts", "guards", "candidates", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return given if isinstance(given, list) else [given]

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.cases, self.logs, self.channels or None].count(None) != 2:
            raise ValueError('Give one of cases, logs and channels, as in cases = "cases.csv".')
        return self


class Written(NamedTuple):
    name: str
    entry: ExperimentEntry
    place: str

    @property
    def baseline(self) -> Side:
        side = Side(f"{self.place}.baseline", self.entry.baseline)
        _check_keys(side)
        for key, value in side.changes.items():
            if isinstance(value, list) and key not in _SEVERAL_IN_A_BASELINE:
                raise InputError(f"{side.place}.{key}: A baseline is one variant. Give one value.")
        return side

    @property
    def candidates(self) -> list[Side]:
        return multiplied(self.entry.candidates, f"{self.place}.candidates")


def find(project: Project, name: str | None, source: str = FILE) -> Written:
    """Return the experiment of that name, or the only one."""
    names = ", ".join(project.experiments)
    if not names:
        raise InputError(f"There is no {FILE} with an experiment here. Run `sip-benchmark init`.")
    if name is None and len(project.experiments) > 1:
        raise InputError(f"{source} has several experiments. Name one of them: {names}.")
    name = name or next(iter(project.experiments))
    if name not in project.experiments:
        raise InputError(f'{source} has no experiment "{name}". Name one of these: {names}.')
    place = f"{source}, experiments.{name}"
    try:
        written = Written(name, ExperimentEntry(**project.experiments[name]), place)
    except ValidationError as error:
        raise InputError(f"{place}: {first_problem(error, ExperimentEntry)}") from None
    written.entry.options(Side(place, {}))
    for side in (written.baseline, *written.candidates):
        written.entry.options(side)
    return written


def multiplied(candidates: Sequence[Mapping[str, Any]], place: str) -> list[Side]:
    """A list in a candidate multiplies it: there is one for each combination of the values."""
    sides: list[Side] = []
    for number, candidate in enumerate(candidates, 1):
        side = Side(f"{place}, number {number}", dict(candidate))
        _check_keys(side)
        factors = {k: v if isinstance(v, list) else [v] for k, v in candidate.items()}
        if empty := next((key for key, values in factors.items() if not values), None):
            raise InputError(f"{side.place}: The list of {empty} is empty. Give it a value.")
        if len(sides) + math.prod(map(len, factors.values())) > MOST_CANDIDATES:
            raise InputError(
                f"{place}: That makes more than {MOST_CANDIDATES} candidates. Shorten a list."
            )
        for values in itertools.product(*factors.values()):
            sides.append(Side(side.place, dict(zip(factors, values, strict=True))))
    return sides


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place of a mistake ahead of its message."""
    try:
        yield
    except InputError as error:
        if not place:
            raise
        raise InputError(f"{place}: {error}") from None


def _check_keys(side: Side) -> None:
    for key in side.changes:
        if key in ExperimentEntry.model_fields:
            raise InputError(
                f'{side.place}: "{key}" is the same for every variant. Write it on the experiment.'
            )
        if key not in VARIANT_KEYS:
            [nearest] = get_close_matches(key, VARIANT_KEYS, n=1, cutoff=0)
            raise InputError(
                f'{side.place}: There is no setting "{key}". Did you mean "{nearest}"?'
            )
