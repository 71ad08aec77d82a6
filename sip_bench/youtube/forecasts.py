"""How well a run's predictions tell hits from flops. No judge has a part in this."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean, quantiles
from typing import Literal, Self

from sip_bench.core.records import CaseSummary
from sip_bench.stats import ranking
from sip_bench.verdicts.results import Results

CHANCE = 0.5
_MOST_MISSES = 5
_MOST_GROUPS = 5
_CASES_PER_GROUP = 6

Finding = Literal["better", "worse", "unclear"]


@dataclass(frozen=True)
class Forecast:
    """A case's mean prediction, beside what happened."""

    case_id: str
    title: str
    predicted_percentile: float
    real_percentile: float
    reasons: list[str]
    """The reasons of the repeat that was farthest off."""


@dataclass(frozen=True, kw_only=True)
class Figures:
    cases: int
    auc: float | None
    auc_interval: tuple[float, float] | None
    accuracy: float | None
    spearman: float | None

    @classmethod
    def of(cls, forecasts: list[Forecast]) -> Self:
        hits, flops = _by_tier(forecasts)
        auc = ranking.auc(hits, flops)
        return cls(
            cases=len(forecasts),
            auc=auc,
            auc_interval=None if auc is None else ranking.auc_interval(auc, len(hits), len(flops)),
            accuracy=ranking.tier_accuracy(hits, flops),
            spearman=ranking.spearman(*percentiles(forecasts)),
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


def of_run(results: Results) -> list[Forecast]:
    """The forecast for each case that has one."""

    def forecast(case: CaseSummary, predicted: float) -> Forecast:
        real = case.truth["percentile"]
        outputs = (trial.output for trial in results.by_case[case.id] if trial.output)
        worst = max(outputs, key=lambda output: abs(output["predicted_percentile"] - real))
        return Forecast(case.id, case.truth["title"], predicted, real, worst["reasons"])

    means = results.per_case(lambda t: t.output["predicted_percentile"] if t.output else None)
    return [forecast(results.cases[c], mean) for c, mean in means.items() if mean is not None]


def by_title(results: Results, forecasts: list[Forecast]) -> list[Forecast]:
    """The title baseline's forecasts for the same cases."""
    return [
        replace(each, predicted_percentile=results.cases[each.case_id].truth["title_baseline"])
        for each in forecasts
    ]


def lead_over_chance(own: Figures) -> AucLead | None:
    if own.auc is None or own.auc_interval is None:
        return None
    low, high = own.auc_interval
    return AucLead.of(own.auc - CHANCE, (low - CHANCE, high - CHANCE))


def lead_over(forecasts: list[Forecast], rival: list[Forecast]) -> AucLead | None:
    ours, theirs = _by_tier(forecasts), _by_tier(rival)
    own, other = ranking.auc(*ours), ranking.auc(*theirs)
    if own is None or other is None:
        return None
    return AucLead.of(own - other, ranking.auc_difference_interval(ours, theirs))


def calibration(forecasts: list[Forecast]) -> list[CalibrationBin]:
    """Split the predictions into groups of about one size, lowest first, keeping ties together."""
    # One group of as many hits as flops would make any guess look well calibrated.
    number = min(_MOST_GROUPS, max(2, len(forecasts) // _CASES_PER_GROUP))
    edges = quantiles(percentiles(forecasts)[0], n=number) if len(forecasts) > 1 else []
    ordered = sorted(forecasts, key=lambda each: each.predicted_percentile)
    grouped = groupby(ordered, lambda each: bisect_right(edges, each.predicted_percentile))
    groups = (list(group) for _, group in grouped)
    return [CalibrationBin(len(group), *map(fmean, percentiles(group))) for group in groups]


def worst_misses(forecasts: list[Forecast]) -> list[Forecast]:
    """The predictions on the wrong side of 50 that are farthest from the truth."""
    wrong = [f for f in forecasts if (f.predicted_percentile - 50) * (f.real_percentile - 50) <= 0]
    wrong.sort(key=lambda miss: -abs(miss.predicted_percentile - miss.real_percentile))
    return wrong[:_MOST_MISSES]


def hits_and_flops(forecasts: list[Forecast]) -> tuple[list[Forecast], list[Forecast]]:
    hits = [each for each in forecasts if each.real_percentile > 50]
    return hits, [each for each in forecasts if each.real_percentile <= 50]


def percentiles(forecasts: list[Forecast]) -> tuple[list[float], list[float]]:
    """The predicted percentiles, and the real ones."""
    return [f.predicted_percentile for f in forecasts], [f.real_percentile for f in forecasts]


def _by_tier(forecasts: list[Forecast]) -> ranking.Ratings:
    hits, flops = hits_and_flops(forecasts)
    return percentiles(hits)[0], percentiles(flops)[0]
