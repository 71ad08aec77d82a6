"""How far two raters agree, beyond what chance would give (Cohen, 1960)."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import correlation, fmean

from sip_bench.core.records import JudgeRecord
from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.summary import wilson_interval

FEW_CASES = 30
_STRENGTHS = ((0.8, "almost perfect"), (0.6, "substantial"), (0.4, "moderate"), (0.2, "fair"))


@dataclass(frozen=True, kw_only=True)
class Agreement:
    cases: int
    agreed: int
    kappa: float | None
    """Undefined when both raters gave one and the same label throughout."""

    @property
    def share(self) -> float:
        return self.agreed / self.cases

    @property
    def strength(self) -> str | None:
        """The words of Landis and Koch (1977)."""
        if self.kappa is None:
            return None
        weakest = "slight" if self.kappa > 0 else "no better than chance"
        return next((word for floor, word in _STRENGTHS if self.kappa > floor), weakest)


def agreement(labels: Sequence[tuple[Hashable, Hashable]]) -> Agreement | None:
    """From the two labels of each case. None if there are no cases."""
    if not labels:
        return None
    cases = len(labels)
    agreed = sum(one == other for one, other in labels)
    ones, others = (Counter(side) for side in zip(*labels, strict=True))
    by_chance = sum(ones[label] * others[label] for label in ones)  # out of cases²
    room = cases**2 - by_chance
    kappa = (agreed * cases - by_chance) / room if room else None
    return Agreement(cases=cases, agreed=agreed, kappa=kappa)


def judge_record(scores: Sequence[tuple[float, float]], pass_score: float) -> JudgeRecord | None:
    """From the judge's score and a person's for each answer. None if there are no answers."""
    passes = [(judge >= pass_score, person >= pass_score) for judge, person in scores]
    if (found := agreement(passes)) is None:
        return None
    return JudgeRecord(
        labels=found.cases,
        agreed=found.agreed,
        interval=wilson_interval(found.agreed, found.cases),
        kappa=found.kappa,
        mean_gap=fmean(judge - person for judge, person in scores),
        mean_error=fmean(abs(judge - person) for judge, person in scores),
        beats_chance=found.agreed == found.cases or _correlated(scores),
    )


def _correlated(scores: Sequence[tuple[float, float]]) -> bool:
    """Whether the scores rise together, at one-sided 0.05. By luck, kappa is often over 0."""
    judges, people = zip(*scores, strict=True)
    if len(scores) < 3 or len(set(judges)) == 1 or len(set(people)) == 1:
        return False
    r, degrees = correlation(judges, people), len(scores) - 2
    return r * math.sqrt(degrees) > t_quantile(degrees, 0.95) * math.sqrt(max(0, 1 - r**2))
