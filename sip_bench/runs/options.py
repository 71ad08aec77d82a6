"""What a person chooses when starting a run. Whatever is None is left to the defaults."""

import math
from typing import Self

from sip_bench.core.errors import InputError
from sip_bench.core.records import Run
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.stats.decision import Goal, check_margin

MOST_REPEATS = 100
MOST_CONCURRENCY = 1000


class RunOptions(VariantOptions):
    judge: str | None = None
    rubric: str | None = None
    guards: list[str] = []
    musts: list[str] = []
    goal: str | None = None
    margin: float | None = None
    sample: int | None = None
    category: str | None = None
    pass_mark: float = 0.7
    label: str | None = None
    baseline: str | None = None
    """A run's id, if not the suite's baseline."""
    repeats: int = 1
    concurrency: int | None = None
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

    def check(self) -> None:
        for name, value, low, high in (
            ("pass mark, a share of the scale,", self.pass_mark, 0, 1),
            ("number of repeats", self.repeats, 1, MOST_REPEATS),
            ("concurrency", self.concurrency, 1, MOST_CONCURRENCY),
        ):
            if value is not None and not low <= value <= high:
                raise InputError(f"The {name} must be from {low} to {high:,}, not {value}.")
        check_cap(self.max_cost)
        check_margin(self.margin)
        Goal.named(self.goal or Goal.BETTER)


def check_cap(max_cost: float | None) -> None:
    if max_cost is not None and not 0 < max_cost < math.inf:
        raise InputError(f"The cap on cost must be above 0 dollars, not {max_cost}.")
