"""What was measured of a candidate against its baseline. The rules read this, and object to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sip_bench.core.records import ConfirmationResult, DecisionRule, Verdict, Waiver
from sip_bench.stats.decision import Decision
from sip_bench.stats.guards import Finding
from sip_bench.verdicts.corrected import Corrected
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.scorecard import Line
from sip_bench.verdicts.steps import Step


@dataclass(frozen=True, kw_only=True, eq=False)
class GoalEvidence:
    pairing: Pairing
    rule: DecisionRule
    on_goal: Decision
    """What the goal alone says."""
    by_judge: Decision
    """What the goal says on the judge's own scores, without any label."""
    corrected: Corrected | None
    """What the goal says on people's scale, once they have labelled a random sample."""
    judge_is_blind: bool
    without_model_written: Decision | None
    """What the goal says on the team's own cases, if a model wrote others."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence(GoalEvidence):
    safeguards: dict[str, Line]
    harms: dict[str, Finding]
    """The categories that were harmed, by name."""

    @property
    def baseline(self) -> Results:
        return self.pairing.baseline

    @property
    def candidate(self) -> Results:
        return self.pairing.candidate

    @property
    def clusters(self) -> dict[str, str]:
        return self.pairing.clusters

    @property
    def confirmation(self) -> ConfirmationResult | None:
        found, baseline = self.candidate.confirmation, self.baseline.run
        if found is None or found.baseline_id == baseline.id:
            return found
        alike = found.baseline_variant and not found.baseline_variant.diff(baseline.variant)
        return found if alike and found.verdict is not Verdict.DEPLOY else None

    @property
    def wins(self) -> bool:
        """Whether the goal's plain test was passed, here or on unseen cases."""
        goal = self.on_goal
        # Added cases may have been chosen to suit it, so they outweigh no loss on the others.
        no_loss = (goal.delta or 0) >= goal.bar
        confirmed = goal.verdict is Verdict.INCONCLUSIVE and self.confirmed and no_loss
        return goal.verdict is Verdict.DEPLOY or bool(goal.held_by) or confirmed

    @property
    def confirmed(self) -> bool:
        found = self.confirmation
        return found is not None and found.unseen and found.verdict is Verdict.DEPLOY

    @property
    def short_on_own_cases(self) -> bool:
        """A model's cases may settle a gain on the team's own, but may not stand in for one."""
        own = self.without_model_written
        return own is not None and (own.delta or 0) < own.bar


@dataclass(frozen=True)
class Objection:
    """What one rule has against a change."""

    name: str
    """The rule's name or the metric's, as `blocked_by` and `held_by` list it."""
    verdict: Verdict
    """REJECT blocks the change, INCOMPLETE lacks evidence, and INCONCLUSIVE holds a win back."""
    reason: str
    """A clause that can follow "because"."""
    step: Step | None = None
    cases: Sequence[str] = ()
    """The cases that break a must."""
    waiver: Waiver | None = None
    """What a person can allow to set this objection aside."""
    voids_loss: bool = False
    """The sides were not measured alike, so a loss on the goal shows nothing either."""
