"""What a person chooses when starting a run. Whatever is None is left to the defaults."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from sip_bench.core.records import DecisionRule, Goal, Run, Waiver
from sip_bench.runs.estimate import check_cap
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.stats.decision import check_margin

MOST_REPEATS = 100
MOST_CONCURRENCY = 1000


class RunOptions(VariantOptions):
    judge: str | None = None
    rubric: str | None = None
    guards: list[str] = []
    musts: list[str] = []
    goal: str | None = None
    margin: float | None = None
    allow: list[str] = []
    sample: int | None = None
    category: str | None = None
    case_id: str | None = None
    """The one case to try out."""
    pass_mark: Annotated[float, Field(title="The pass mark, a share of the scale,", ge=0, le=1)] = (
        0.7
    )
    label: str | None = None
    baseline: str | None = None
    """The id or the label of a run, if that is not the suite's baseline."""
    repeats: Annotated[int, Field(title="The number of repeats", ge=1, le=MOST_REPEATS)] = 1
    concurrency: Annotated[
        int | None, Field(title="The concurrency", ge=1, le=MOST_CONCURRENCY)
    ] = None
    max_cost: float | None = None
    reuse: bool = False
    stop_early: bool = False

    @classmethod
    def like(cls, run: Run) -> Self:
        """The same variant again, to be compared with that run."""
        return cls(
            target=run.variant.target,
            model=run.variant.model,
            prompts=run.variant.prompts,
            pass_mark=run.pass_mark,
            baseline=run.id,
            repeats=run.repeats,
            concurrency=run.concurrency,
        )

    def rule(self, otherwise: DecisionRule, removed: Sequence[str] = ()) -> DecisionRule:
        """Return the rule that these options ask for, as for a lone candidate at its first try."""
        return DecisionRule(
            goal=Goal.named(self.goal or otherwise.goal),
            margin=otherwise.margin if self.margin is None else self.margin,
            allow=tuple(dict.fromkeys([*otherwise.allow, *map(Waiver.named, self.allow)])),
            removed=tuple(removed),
        )

    @field_validator("allow", mode="before")
    @classmethod
    def _one_or_several_waivers(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        check_cap(self.max_cost)
        check_margin(self.margin)
        self.rule(DecisionRule())
        return self
