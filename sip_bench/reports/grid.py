"""Cases down, runs across. All scores are kept at hand; answers are read a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

from sip_bench.core.document import Cell
from sip_bench.core.errors import InputError
from sip_bench.core.records import CaseSummary, Outcome, Role, Run, Trial
from sip_bench.reports import answers
from sip_bench.reports.writers.csv import csv_table
from sip_bench.runs.results import open_results
from sip_bench.runs.score_table import load_table
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.paired import Scores, pair
from sip_bench.store import grid, suites, trials
from sip_bench.store.database import Database
from sip_bench.verdicts.comparable import scored_alike
from sip_bench.verdicts.comparison import compare
from sip_bench.verdicts.pairing import Pairing

_CASES_AT_ONCE = 1000


class Show(StrEnum):
    ALL = "all"
    DISAGREE = "disagree"
    WORSE = "worse"
    BETTER = "better"
    FAILED = "failed"


class Order(StrEnum):
    LOSS = "loss"
    GAIN = "gain"
    SPREAD = "spread"
    LOWEST = "lowest"
    SUITE = "suite"


class GridColumn(NamedTuple):
    run: Run
    scores: Scores
    troubled: set[str]
    changes: dict[str, float]
    """From the first column, for the cases whose scores may be compared."""
    blocking: dict[str, list[str]]
    """By case, the musts that it newly fails, and the blocking guards in which it fell."""


class GridRow(NamedTuple):
    case: CaseSummary
    trials: list[list[Trial]]
    """For each column, its repeats."""


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[GridColumn]
    categories: dict[str, str | None]
    """Of every case that some run has, in the suite's order."""

    @classmethod
    def of(cls, db: Database, runs: Sequence[Run]) -> Self:
        """The first run is the baseline."""
        columns: list[GridColumn] = []
        for run in runs:
            table = load_table(db, run)
            changes = _changes(db, columns[0], run, table.scores) if columns else {}
            blocking = _blocking(db, runs[0], run) if columns else {}
            troubled = table.cases_with(Outcome.FAILED, Outcome.UNSCORED, None)
            columns.append(GridColumn(run, table.scores, troubled, changes, blocking))
        listed: dict[str, str | None] = {}
        for version in dict.fromkeys((run.suite_id, run.suite_version) for run in runs):
            listed |= grid.categories(db, *version)
        tried = set().union(*(column.scores for column in columns))
        return cls(columns, {case: group for case, group in listed.items() if case in tried})

    @property
    def runs(self) -> list[Run]:
        return [column.run for column in self.columns]

    def cases(self, show: Show = Show.ALL, order: Order = Order.SUITE) -> list[str]:
        """Runs disagree on a case if their scores lie further apart than the margin."""
        first, ends = self.columns[0], self._extremes
        low, high = first.run.judge.scale
        margin = first.run.rule.margin * (high - low)
        troubled = set().union(*(column.troubled for column in self.columns))
        blocking = set().union(*(column.blocking for column in self.columns))
        tests: dict[Show, Callable[[str], bool]] = {
            Show.ALL: bool,
            Show.DISAGREE: lambda case: ends[case][1] - ends[case][0] > margin,
            Show.WORSE: lambda case: ends[case][0] < 0 or case in blocking,
            Show.BETTER: lambda case: ends[case][1] > 0,
            Show.FAILED: troubled.__contains__,
        }
        keys: dict[Order, Callable[[str], Any]] = {
            Order.LOSS: lambda case: (case not in blocking, ends[case]),
            Order.GAIN: lambda case: -ends[case][1],
            Order.SPREAD: lambda case: ends[case][0] - ends[case][1],
            Order.LOWEST: lambda case: min(
                low if (score := c.scores.get(case, high)) is None else score for c in self.columns
            ),
            Order.SUITE: lambda _: 0,
        }
        return sorted(filter(tests[show], self.categories), key=keys[order])

    @cached_property
    def _extremes(self) -> dict[str, tuple[float, float]]:
        """Each case's greatest loss and greatest gain."""
        changes = ([c.changes.get(case, 0.0) for case in self.categories] for c in self.columns)
        across = list(zip(*changes, strict=True))
        ends = zip(map(min, across), map(max, across), strict=True)
        return dict(zip(self.categories, ends, strict=True))


def rows(db: Database, runs: Sequence[Run], case_ids: Sequence[str]) -> list[GridRow]:
    """A case is shown as the last of these runs to have it was asked it."""
    cases: dict[str, CaseSummary] = {}
    for run in reversed(runs):
        if lacking := [case for case in case_ids if case not in cases]:
            cases |= {case.id: case for case in suites.cases(db, suites.of_run(db, run), lacking)}
    found = {case: GridRow(cases[case], [[] for _ in runs]) for case in case_ids}
    for place, run in enumerate(runs):
        for trial in trials.of_cases(db, run.id, case_ids):
            found[trial.case_id].trials[place].append(trial)
    return list(found.values())


def as_csv(ws: Workspace, runs: Sequence[Run], names: Sequence[str], cases: Sequence[str]) -> str:
    """A row for each repeat of each case, with every run's answer, score and reasons."""
    domain = ws.domain(runs[0])

    def cells(run: Run, trial: Trial | None) -> list[Cell]:
        if trial is None:
            return [None] * 3
        answer = domain.output_text(trial.output)
        return [answer, trial.points(run.judge.scale), answers.reasons(trial)]

    def lines() -> Iterator[list[Cell]]:
        for start in range(0, len(cases), _CASES_AT_ONCE):
            for case, tried in rows(ws.db, runs, cases[start : start + _CASES_AT_ONCE]):
                for repeat in range(max(map(len, tried))):
                    line: list[Cell] = [case.id, repeat + 1, case.category, case.text]
                    line.append(domain.truth_text(case))
                    for run, repeats in zip(runs, tried, strict=True):
                        line += cells(run, next((t for t in repeats if t.repeat == repeat), None))
                    yield line

    each = [f"{name}: {part}" for name in names for part in ("answer", "score", "reasons")]
    return csv_table(["case_id", "repeat", "category", "input", "truth", *each], lines())


def _blocking(db: Database, baseline: Run, run: Run) -> dict[str, list[str]]:
    try:
        sides = [open_results(db, side) for side in (baseline, run)]
        comparison = compare(sides[0], sides[1])
    except InputError:
        return {}
    found = {case: list(names) for case, names in comparison.broken_musts.items()}
    for metric in run.metrics:
        if metric.role is Role.GUARD and metric.name in comparison.decision.blocked_by:
            scores = (
                comparison.baseline.metric(metric.name),
                sides[1].metric(metric.name),
            )
            for case, (before, after) in pair(*scores).items():
                if after < before:
                    found.setdefault(case, []).append(metric.name)
    return found


def _changes(db: Database, first: GridColumn, run: Run, scores: Scores) -> dict[str, float]:
    baseline, before = first.run, first.scores
    same_cases = (baseline.suite_id, baseline.suite_version) == (run.suite_id, run.suite_version)
    rescored = run.rescored_id == baseline.id or baseline.rescored_id == run.id
    if rescored or not (same_cases and scored_alike(baseline, run)):
        try:
            pairing = Pairing.of(*(open_results(db, r) for r in (baseline, run)))
        except InputError:
            return {}
        before, scores = pairing.before, pairing.after
    return {case: round(new - old, 9) for case, (old, new) in pair(before, scores).items()}
