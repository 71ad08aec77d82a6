"""What a candidate has to show before it may ship."""

from enum import StrEnum

from pydantic import Field

from sip_bench.core.errors import InputError
from sip_bench.core.records.base import Record
from sip_bench.core.records.variants import Variant

LEVEL = 0.05
"""The usual two-sided level of a test."""
MARGIN = 0.05
"""As a share of the scale's range: smaller differences are too small to matter."""


class Goal(StrEnum):
    BETTER = "better"
    NO_WORSE = "no-worse"

    @classmethod
    def named(cls, name: str) -> "Goal":
        try:
            return cls(name)
        except ValueError:
            raise InputError(f'The goal is "better" or "no-worse", not {name!r}.') from None

    def bar(self, margin: float) -> float:
        """Return what the true difference has to be above."""
        return -margin if self is Goal.NO_WORSE else 0.0


class Verdict(StrEnum):
    INCOMPLETE = "INCOMPLETE"
    BASELINE = "BASELINE"
    REJECT = "REJECT"
    DEPLOY = "DEPLOY"
    EQUIVALENT = "EQUIVALENT"
    INCONCLUSIVE = "INCONCLUSIVE"


class Waiver(StrEnum):
    """A rule that a person may switch off. The report then says so."""

    PRIVACY = "privacy"
    COST = "cost"
    LENGTH = "length"
    JUDGE = "judge"

    @classmethod
    def named(cls, name: str) -> "Waiver":
        try:
            return cls(name)
        except ValueError:
            raise InputError(f"Allow one of {', '.join(cls)}, not {name!r}.") from None


class DecisionRule(Record):
    goal: Goal = Goal.BETTER
    margin: float = Field(default=MARGIN, ge=0, lt=1)
    """The largest difference that is too small to matter, as a share of a metric's scale."""
    level: float = Field(default=LEVEL, gt=0, lt=1)
    """The two-sided level of the test for a lone candidate at its first try."""
    rivals: int = Field(default=1, ge=1)
    """How many candidates face the baseline at once, including any that were dropped."""
    step: int = Field(default=1, ge=1)
    """This candidate's place in Holm's procedure among its rivals, counted from 1."""
    attempt: int = Field(default=1, ge=1)
    """Which try this is on these cases, counted from 1. Later tries face a stricter test."""
    allow: tuple[Waiver, ...] = ()
    removed: tuple[str, ...] = ()
    """The names of the baseline's guards and musts that a person removed."""

    @property
    def first_try_level(self) -> float:
        """This candidate's share of the level, among its rivals."""
        return self.level / max(1, self.rivals - self.step + 1)


def level_of_try(level: float, attempt: int) -> float:
    """The inverse squares sum to 1.64, which bounds the chance of any false win."""
    return level / attempt**2


class ConfirmationResult(Record):
    """What came of running a candidate and its baseline afresh."""

    run_id: str
    """The candidate's side of the confirmation."""
    baseline_id: str
    """The baseline that was run afresh. Only against this one can the result give a win."""
    baseline_variant: Variant | None = None
    """A rejection or a doubt holds against any run of this variant."""
    unseen: bool
    """It ran on cases that no try had seen."""
    verdict: Verdict
    interval: tuple[float, float] | None = None
    blocked_by: tuple[str, ...] = ()
    held_by: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()
    """The guards that it showed to be safe, or in which it found no loss beyond their margin."""
