"""How well a run's predictions tell hits from flops. No judge has a part in this."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean, quantiles
from typing import Literal, Self

from sip_bench.core.records import Trial
from sip_bench.stats import ranking
from sip_bench.verdicts.results import Results

CHANCE = 0.5
_MOST_MISSES = 5
_MOST_GROUPS = 5
_CASES_PER_GROUP = 6

Predictions = Mapping[str, float]
"""Percentiles, by case."""
Finding = Literal["better", "worse", "unclear"]


@dataclass(frozen=True, kw_only=True)
class Forecasts:
    cases: int
    auc: float | None
    auc_interval: tuple[float, float] | None
    accuracy: float | None
    spearman: float | None

    @classmethod
    def of(cls, results: Results, predicted: Predictions) -> Self:
        hits, flops = _by_tier(results, predicted)
        auc = ranking.auc(hits, flops)
        return cls(
            cases=len(predicted),
            auc=auc,
            auc_interval=None if auc is None else ranking.auc_interval(auc, len(hits), len(flops)),
            accuracy=ranking.tier_accuracy(hits, flops),
            spearman=ranking.spearman(
                [*predicted.values()], [_real(results, case) for case in predicted]
            ),
        )


@dataclass(frozen=True)
class AucLead:
    """A predictor's AUC less a rival's, on the same cases."""

    delta: float
    interval: tuple[float, float]
    finding: Finding
    detectable: float

    @classmethod
    def of(cls, delta: float, interval: tuple[float, float]) -> Self:
        low, high = interval
        finding: Finding = "better" if low > 0 else "worse" if high < 0 else "unclear"
        return cls(delta, interval, finding, ranking.detectable_in(interval))


@dataclass(frozen=True)
class CalibrationBin:
    """Cases with like predictions, and their mean percentiles."""

    cases: int
    predicted: float
    real: float


@dataclass(frozen=True, kw_only=True)
class Miss:
    case_id: str
    title: str
    predicted_percentile: float
    real_percentile: float
    reasons: list[str]


def predictions(results: Results) -> dict[str, float]:
    """Return the predicted percentile of each case that has one."""

    def predicted(trial: Trial) -> float | None:
        return trial.output["predicted_percentile"] if trial.output else None

    return {case: p for case, p in results.per_case(predicted).items() if p is not None}


def by_title(results: Results, predicted: Predictions) -> dict[str, float]:
    """The title baseline's predictions for the same cases."""
    return {case: results.cases[case].truth["title_baseline"] for case in predicted}


def lead_over_chance(own: Forecasts) -> AucLead | None:
    if own.auc is None or own.auc_interval is None:
        return None
    low, high = own.auc_interval
    return AucLead.of(own.auc - CHANCE, (low - CHANCE, high - CHANCE))


def lead_over(results: Results, predicted: Predictions, rival: Predictions) -> AucLead | None:
    ours, theirs = _by_tier(results, predicted), _by_tier(results, rival)
    own, other = ranking.auc(*ours), ranking.auc(*theirs)
    if own is None or other is None:
        return None
    return AucLead.of(own - other, ranking.auc_difference_interval(ours, theirs))


def calibration(results: Results, predicted: Predictions) -> list[CalibrationBin]:
    """Split the predictions into groups of about one size, lowest first, keeping ties together."""
    # One group of as many hits as flops would make any guess look well calibrated.
    number = min(_MOST_GROUPS, max(2, len(predicted) // _CASES_PER_GROUP))
    edges = quantiles(predicted.values(), n=number) if len(predicted) > 1 else []
    ordered = sorted(predicted, key=predicted.__getitem__)
    groups = [
        [*cases] for _, cases in groupby(ordered, lambda c: bisect_right(edges, predicted[c]))
    ]
    return [
        CalibrationBin(
            len(cases),
            predicted=fmean(predicted[case] for case in cases),
            real=fmean(_real(results, case) for case in cases),
        )
        for cases in groups
    ]


def worst_misses(results: Results, predicted: Predictions) -> list[Miss]:
    """Return the predictions on the wrong side of 50 that are farthest from the truth."""

    def miss(case: str) -> Miss:
        real = _real(results, case)
        said = max(
            (trial.output for trial in results.by_case[case] if trial.output),
            key=lambda output: abs(output["predicted_percentile"] - real),
        )
        return Miss(
            case_id=case,
            title=results.cases[case].truth["title"],
            predicted_percentile=predicted[case],
            real_percentile=real,
            reasons=said["reasons"],
        )

    wrong = [c for c, p in predicted.items() if (p - 50) * (_real(results, c) - 50) <= 0]
    wrong.sort(key=lambda case: -abs(predicted[case] - _real(results, case)))
    return list(map(miss, wrong[:_MOST_MISSES]))


def _by_tier(results: Results, predicted: Predictions) -> ranking.Ratings:
    def of(tier: str) -> list[float]:
        return [p for case, p in predicted.items() if results.cases[case].truth["tier"] == tier]

    return of("high"), of("low")


def _real(results: Results, case: str) -> float:
    return float(results.cases[case].truth["percentile"])
