"""A run's trials as columns of figures, which are all that most verdicts read of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from sip_bench.core.records.trials import Outcome, Trial

Column = Sequence[float | None]


class Columns(NamedTuple):
    """Each has one entry for each trial, in the order of the suite's cases."""

    ids: Sequence[int]
    case_ids: Sequence[str]
    outcomes: Sequence[Outcome | None]
    given: dict[str, Column]
    """By name, the scores that judges gave."""
    costs: Column
    latencies: Column
    lengths: Column

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Self:
        names = dict.fromkeys(name for trial in trials for name in trial.scores)
        return cls(
            ids=[trial.id for trial in trials],
            case_ids=[trial.case_id for trial in trials],
            outcomes=[trial.outcome for trial in trials],
            given={
                n: [t.scores[n].value if n in t.scores else None for t in trials] for n in names
            },
            costs=[trial.cost_usd for trial in trials],
            latencies=[trial.latency_ms for trial in trials],
            lengths=[trial.answer_length for trial in trials],
        )

    def of_cases(self, case_ids: Iterable[str]) -> Self:
        """Keep the trials of these cases, in their order."""
        places = {case: place for place, case in enumerate(case_ids)}
        ranks = list(map(places.get, self.case_ids))
        rows = [row for _, row in sorted((r, n) for n, r in enumerate(ranks) if r is not None)]

        def kept(column: Sequence[Any]) -> list[Any]:
            return [column[row] for row in rows]

        plain = {name: kept(each) for name, each in self._asdict().items() if name != "given"}
        return type(self)(**plain, given={name: kept(each) for name, each in self.given.items()})

    def scores(self, name: str) -> Column:
        return self.given.get(name) or [None] * len(self.ids)


@dataclass(frozen=True, eq=False)
class StoredTrials(Sequence[Trial]):
    """A run's trials, which are loaded only when something first reads them."""

    columns: Columns
    notable: Sequence[Trial]
    """At least those with a label, with no score, or with an answer not known to be clean."""
    load: Callable[[], list[Trial]]

    def __len__(self) -> int:
        return len(self.columns.ids)

    def __iter__(self) -> Iterator[Trial]:
        return iter(self._all)

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    @cached_property
    def _all(self) -> list[Trial]:
        notable = {trial.id: trial for trial in self.notable}
        return [notable.get(trial.id, trial) for trial in self.load()]
