"""An experiment as it is written in the project file."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE, Project
from sip_bench.core.records import Json, Record
from sip_bench.core.validation import first_problem
from sip_bench.experiments.matrix import WrittenVariant, at, check_keys, multiplied
from sip_bench.runs.options import RunOptions

_SEVERAL_IN_A_BASELINE = ("prompt", "param", "without", "tools")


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

    def options(self, side: WrittenVariant) -> RunOptions:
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
    def baseline(self) -> WrittenVariant:
        side = WrittenVariant(f"{self.place}.baseline", self.entry.baseline)
        check_keys(side)
        for key, value in side.changes.items():
            if isinstance(value, list) and key not in _SEVERAL_IN_A_BASELINE:
                raise InputError(f"{side.place}.{key}: A baseline is one variant. Give one value.")
        return side

    @property
    def candidates(self) -> list[WrittenVariant]:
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
    written.entry.options(WrittenVariant(place, {}))
    for side in (written.baseline, *written.candidates):
        written.entry.options(side)
    return written
