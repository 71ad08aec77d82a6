"""A run's scores by case and metric, without its answers. Every mean is worked out here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TypeVar

from sip_bench.core.records import GOAL, Counts, Outcome, Run, Status
from sip_bench.core.records.columns import Column
from sip_bench.stats.paired import too_many_missing

Value = TypeVar("Value")


def mean_of_repeats(repeats: Iterable[float | None]) -> float | None:
    """Average those that have a value."""
    values = [value for value in repeats if value is not None]
    if len(values) < 2:
        return values[0] if values else None
    # A float average of equal scores can land a hair off the scale.
    return min(max(fmean(values), min(values)), max(values))


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """Each of its columns has one entry for each trial."""

    run: Run
    case_ids: Sequence[str]
    outcomes: Sequence[Outcome | None]
    points: Mapping[str, Column]
    """By metric, what each trial counts for."""

    def by_case(self, column: Iterable[Value]) -> dict[str, list[Value]]:
        grouped = defaultdict(list)
        for case, value in zip(self.case_ids, column, strict=True):
            grouped[case].append(value)
        return dict(grouped)

    def means(self, column: Column) -> dict[str, float | None]:
        """Give each case's mean over its repeats."""
        if len(alone := dict(zip(self.case_ids, column, strict=True))) == len(column):
            return alone
        return {case: mean_of_repeats(each) for case, each in self.by_case(column).items()}

    def metric(self, name: str) -> dict[str, float | None]:
        return self.means(self.points.get(name) or [None] * len(self.case_ids))

    @cached_property
    def scores(self) -> dict[str, float | None]:
        return self.metric(GOAL)

    @property
    def mean(self) -> float | None:
        """The goal's mean, in which each case counts once."""
        scores = [score for score in self.scores.values() if score is not None]
        return fmean(scores) if scores else None

    @cached_property
    def counts(self) -> Counts:
        """Once a run has ended, the trials that it never reached count as unscored."""
        tally = Counter(self.outcomes)
        unreached = 0 if self.run.status.active else tally[None]
        return Counts(
            total=tally.total(),
            scored=tally[Outcome.SCORED],
            failed=tally[Outcome.FAILED],
            unscored=tally[Outcome.UNSCORED] + unreached,
        )

    def cases_with(self, *outcomes: Outcome | None) -> set[str]:
        ended = zip(self.case_ids, self.outcomes, strict=True)
        return {case for case, outcome in ended if outcome in outcomes}

    def where_scored(self, column: Iterable[Value]) -> list[Value]:
        return [v for v, end in zip(column, self.outcomes, strict=True) if end is Outcome.SCORED]

    @cached_property
    def distinct_points(self) -> set[float | None]:
        """Those that the goal's judge, or a label, gave to any answer."""
        return set(self.where_scored(self.points[GOAL]))

    @cached_property
    def answered(self) -> set[str]:
        return self.cases_with(Outcome.SCORED)

    @cached_property
    def failures(self) -> dict[str, float | None]:
        """The share of each case's trials that failed, of those that failed or have a score."""
        shares: dict[Outcome | None, float] = {Outcome.FAILED: 1.0, Outcome.SCORED: 0.0}
        return self.means(list(map(shares.get, self.outcomes)))

    @cached_property
    def lacking(self) -> dict[str, list[float | None]]:
        """The points of the cases in which some repeat has none."""
        if None not in self.points[GOAL]:
            return {}
        return {
            case: each for case, each in self.by_case(self.points[GOAL]).items() if None in each
        }

    def lacks_too_much(self, cases: Iterable[str] | None = None) -> bool:
        """Count by cases and by trials, since the repeats that lack a score may be the bad ones."""
        if not self.lacking:
            return False
        sizes = Counter(self.case_ids)
        chosen = set(sizes) if cases is None else sizes.keys() & set(cases)
        gaps = {case: self.lacking[case].count(None) for case in chosen & self.lacking.keys()}
        by_cases = sum(gaps[case] == sizes[case] for case in gaps), len(chosen)
        by_trials = sum(gaps.values()), sum(sizes[case] for case in chosen)
        return any(too_many_missing(gap, total - gap) for gap, total in (by_cases, by_trials))

    def incomplete_on(self, cases: Iterable[str] | None = None) -> bool:
        return self.run.status is not Status.COMPLETE or self.lacks_too_much(cases)
