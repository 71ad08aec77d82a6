"""One run's figures. Each case counts once, however often it was repeated."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from statistics import median
from typing import Self

from sip_bench.core.records import GOAL
from sip_bench.stats import summary
from sip_bench.verdicts.results import Results


@dataclass(frozen=True, kw_only=True)
class Summary:
    mean: float | None
    standard_deviation: float | None
    median: float | None
    trimmed_mean: float | None
    pass_rate: float | None
    cost_per_trial_usd: float | None
    """Of the variant's own calls, as if none had been reused."""
    latency_per_trial_ms: float | None

    @classmethod
    def of(cls, results: Results, case_ids: Collection[str]) -> Self:
        scores = [score for case in case_ids if (score := results.scores[case]) is not None]
        wanted, columns = set(case_ids), results.columns
        points = zip(columns.case_ids, results.table.points[GOAL], strict=True)
        counted = [case in wanted and value is not None for case, value in points]
        costs = [cost for cost in compress(columns.costs, counted) if cost is not None]
        latencies = [ms for ms in compress(columns.latencies, counted) if ms is not None]
        pass_score = results.run.pass_score
        return cls(
            mean=summary.mean(scores),
            standard_deviation=summary.standard_deviation(scores),
            median=median(scores) if scores else None,
            trimmed_mean=summary.trimmed_mean(scores),
            pass_rate=summary.mean([score >= pass_score for score in scores]),
            cost_per_trial_usd=summary.mean(costs) if len(costs) == sum(counted) else None,
            latency_per_trial_ms=summary.mean(latencies),
        )
