"""A run's scores by case and metric, without its answers. Every mean is worked out here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from sip_bench.core.records import GOAL, Counts, Outcome, Run, Status
from sip_bench.stats.paired import too_many_missing

Repeats = Sequence[float | None]


def mean_of_repeats(repeats: Iterable[float | None]) -> float | None:
    """Average those that have a value."""
    values = [value for value in repeats if value is not None]
    if len(values) < 2:
        return values[0] if values else None
    # A float average of equal scores can land a hair off the scale.
    return min(max(fmean(values), min(values)), max(values))


@dataclass(frozen=True, eq=False)
class ScoreTable:
    run: Run
    outcomes: Mapping[str, Sequence[Outcome | None]]
    """How each of a case's repeats ended, or None if it has not."""
    points: Mapping[str, Mapping[str, Repeats]]
    """By metric and then by case, what each repeat counts for."""

    def metric(self, name: str) -> dict[str, float | None]:
        """Give each case's mean over its repeats."""
        by_case = self.points.get(name, {})
        return {case: mean_of_repeats(by_case.get(case, ())) for case in self.outcomes}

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
        tally = Counter(outcome for repeats in self.outcomes.values() for outcome in repeats)
        unreached = 0 if self.run.status.active else tally[None]
        return Counts(
            total=tally.total(),
            scored=tally[Outcome.SCORED],
            failed=tally[Outcome.FAILED],
            unscored=tally[Outcome.UNSCORED] + unreached,
        )

    @property
    def troubled(self) -> set[str]:
        """The cases with a trial that failed or has no score."""
        return {case for case, each in self.outcomes.items() if set(each) != {Outcome.SCORED}}

    def lacks_too_much(self, cases: Iterable[str] | None = None) -> bool:
        """Count by cases and by trials, since the repeats that lack a score may be the bad ones."""
        by_case = self.points[GOAL]
        chosen = [
            by_case[case] for case in (by_case if cases is None else cases) if case in by_case
        ]
        lacking = [repeats for repeats in chosen if None in repeats]
        whole_cases = sum(set(repeats) == {None} for repeats in lacking)
        trials = sum(repeats.count(None) for repeats in lacking)
        return any(
            too_many_missing(missing, total - missing)
            for missing, total in ((whole_cases, len(chosen)), (trials, sum(map(len, chosen))))
        )

    def incomplete_on(self, cases: Iterable[str] | None = None) -> bool:
        return self.run.status is not Status.COMPLETE or self.lacks_too_much(cases)
