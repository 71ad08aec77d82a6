"""What a judge does."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from sip_bench.core.records import GOAL, Answer, Case, Dimension, ModelJudge, Scale, Score
from sip_bench.llm.caller import Caller

Scores = dict[str, Score]
"""A judge's main score under the name `GOAL`, and any others under names of their own."""

Scorer = Callable[[Case, Answer, Caller], Awaitable[Scores]]
"""A judge at work. It raises a `CallError` if it cannot score, which leaves the trial unscored."""


def explained(name: str, value: float, reason: str, *, unreadable: bool = False) -> Scores:
    """A main score whose one dimension holds its reason."""
    dimension = Dimension(score=value, reason=reason, unreadable=unreadable)
    return {GOAL: Score(value=value, dimensions={name: dimension})}


@dataclass(frozen=True)
class Rules:
    scale: Scale
    score: Callable[[Case, Answer], Score]


@dataclass(frozen=True, kw_only=True)
class BuiltInJudges:
    """The judges of one domain."""

    grade: Callable[[ModelJudge, Case, Answer, Caller], Awaitable[Scores]]
    """How a model is asked for a score."""
    prompt: str
    """The name of the prompt that it is asked with."""
    takes_rubric: bool = False
    rules: Mapping[str, Rules]
    checks: Sequence[str] = ()
    """The checks that can be a run's goal. Any check can be a guard or a must."""
    retrieval: Sequence[str] = ()

    @property
    def without_model(self) -> list[str]:
        """The first is the default where there is no key."""
        return [*self.rules, *self.checks]
