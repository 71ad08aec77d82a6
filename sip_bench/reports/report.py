"""A run with its verdict: what every format and page shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from sip_bench.core.errors import InputError
from sip_bench.core.records import Run, Trial
from sip_bench.reports import traces
from sip_bench.stats.decision import Verdict
from sip_bench.suites.domain import Domain, Section
from sip_bench.verdicts import gates
from sip_bench.verdicts.comparison import THRESHOLD, Comparison, compare
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.summary import Summary


@dataclass(frozen=True, eq=False)
class Report:
    domain: Domain
    results: Results
    comparison: Comparison | None = None
    not_compared: str | None = None
    """Why there is no comparison with the run's baseline, if it has one."""
    whole: Callable[[Trial], Trial] = lambda trial: trial
    """Gives one of the run's trials its transcript, where those were left in the store."""

    @classmethod
    def of(
        cls,
        domain: Domain,
        results: Results,
        baseline: Results | None,
        threshold: float = THRESHOLD,
    ) -> Self:
        try:
            comparison = compare(baseline, results, threshold=threshold) if baseline else None
            return cls(domain, results, comparison)
        except InputError as error:
            return cls(domain, results, not_compared=str(error))

    @property
    def run(self) -> Run:
        return self.results.run

    @property
    def is_baseline(self) -> bool:
        return self.results.suite.baseline_id == self.run.id

    @property
    def verdict(self) -> Verdict | None:
        """Worked out on reading, so that it follows a resume, a correction or a new baseline."""
        if self.run.status.active:
            return None
        if self.comparison:
            return self.comparison.decision.verdict
        if self.results.incomplete or self.results.broken:
            return Verdict.INCOMPLETE
        return Verdict.BASELINE if self.is_baseline else None

    @cached_property
    def summary(self) -> Summary:
        return Summary.of(self.results, self.results.scores)

    @cached_property
    def section(self) -> Section:
        return self.domain.section(self.results)

    @property
    def answer(self) -> str | None:
        """The domain's finding, if it heads the report: no two variants are being compared."""
        if self.run.status.active or self.results.incomplete or self.not_compared:
            return None
        rival = self.comparison and self.comparison.baseline.run.variant
        return None if rival and not self.domain.target(rival).reference else self.section.answer

    @property
    def is_reference(self) -> bool:
        """Whether it tests a free reference, such as chance, which has an answer and no verdict."""
        return bool(self.answer) and self.domain.target(self.run.variant).reference

    @property
    def findings(self) -> list[str]:
        """What the domain says below the heading, and what to change in an agent's code."""
        below = None if self.answer else self.section.answer
        return [*filter(None, [below]), *self.section.lines, *traces.advice(self.results)]

    def gate_failure(self, gate: str | None) -> str | None:
        """Why the gate fails, if there is one and it does."""
        if gate and self.comparison is None:
            return self.not_compared or "There is no baseline to compare with."
        return gates.failure(gate, self.comparison) if gate and self.comparison else None
