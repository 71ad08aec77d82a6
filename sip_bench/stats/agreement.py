"""How far two raters agree, beyond what chance would give (Cohen, 1960)."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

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
