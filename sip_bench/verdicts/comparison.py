"""A candidate against a baseline: the verdict, and everything that explains it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sip_bench import hazel
from sip_bench.core.errors import InputError
from sip_bench.core.records import ConfirmationResult, DecisionRule, Goal, Verdict
from sip_bench.core.records.decisions import level_of_try
from sip_bench.stats import summary
from sip_bench.stats.decision import Decision, decide, holm
from sip_bench.stats.paired import Scores, measure, pair
from sip_bench.verdicts import steps
from sip_bench.verdicts.comparable import Mismatch
from sip_bench.verdicts.deciding import gather, share_after_looks, weigh
from sip_bench.verdicts.differences import Change, changes
from sip_bench.verdicts.evidence import Evidence, Objection
from sip_bench.verdicts.pairing import Pairing, left_out
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.rules import RULES
from sip_bench.verdicts.scorecard import Line, unguarded, within_margin
from sip_bench.verdicts.summary import Summary

THRESHOLD = 0.05
MOST_SLICES = 30


@dataclass(frozen=True)
class Slice:
    """The difference within one category or judge dimension."""

    kind: str
    name: str
    decision: Decision


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Evidence):
    decision: Decision
    objections: list[Objection]
    """Those that the decision rests on."""
    waived: list[Objection]
    """Those that a person set aside."""
    threshold: float

    @cached_property
    def next_step(self) -> steps.Step | None:
        """The one step that would settle a verdict that is INCONCLUSIVE or INCOMPLETE."""
        if self.objections:
            return self.objections[0].step
        if self.decision.verdict is Verdict.INCONCLUSIVE:
            return steps.add_cases(self.pairing, self.decision)
        return None

    @cached_property
    def pairs(self) -> dict[str, tuple[float, float]]:
        return pair(self.pairing.before, self.pairing.after)

    @property
    def mismatches(self) -> dict[str, Mismatch]:
        return self.pairing.mismatches

    @cached_property
    def scorecard(self) -> dict[str, Line]:
        """Every metric but the goal, by name: the guards and musts, then those with no role."""
        return self.safeguards | unguarded(self.pairing, self.safeguards)

    @cached_property
    def broken_musts(self) -> dict[str, list[str]]:
        """By case, those that it newly fails."""
        broken = defaultdict(list)
        for objection in self.objections:
            for case in objection.cases:
                broken[case].append(objection.name)
        return dict(broken)

    @cached_property
    def summaries(self) -> tuple[Summary, Summary]:
        """Each side's figures on the paired cases alone."""
        return Summary.of(self.baseline, self.pairs), Summary.of(self.candidate, self.pairs)

    @cached_property
    def effects(self) -> dict[str, float | None]:
        before, after = self._side(0), self._side(1)
        first, second = list(before.values()), list(after.values())
        return {
            "welch_p": summary.welch_p(first, second),
            "cohens_d": summary.cohens_d(first, second),
            "paired_effect": summary.paired_effect([b - a for a, b in self.pairs.values()]),
        }

    @cached_property
    def moved(self) -> tuple[Sequence[Mapping[str, Any]], Sequence[Mapping[str, Any]]]:
        """The regressions and the improvements, as HazelJS counts them."""
        low, high = self.candidate.scale
        return hazel.changes(self._side(0), self._side(1), self.threshold * (high - low))

    @cached_property
    def changes(self) -> list[Change] | None:
        if self.baseline.scores_only or self.candidate.scores_only:
            return None
        return changes(self.baseline.run.variant, self.candidate.run.variant)

    @cached_property
    def worst_first(self) -> list[str]:
        return sorted(self.pairs, key=lambda case: self.pairs[case][1] - self.pairs[case][0])

    @cached_property
    def slices(self) -> list[Slice]:
        groups = defaultdict(list)
        for case in self.pairs:
            if category := self.candidate.cases[case].category:
                groups[category].append(case)
        largest = sorted(groups, key=lambda name: -len(groups[name]))[:MOST_SLICES]
        found = [
            Slice(
                "category",
                name,
                self._within(groups[name], self.baseline.scores, self.candidate.scores),
            )
            for name in sorted(largest)
            if len(groups[name]) < len(self.pairs)
        ]
        for name in self.candidate.dimensions if self.pairs else []:
            if name in self.baseline.dimensions:
                sides = self.baseline.dimension(name), self.candidate.dimension(name)
                found.append(Slice("dimension", name, self._within(self.pairs, *sides)))
        return found

    @property
    def more_needed(self) -> tuple[int, float | None] | None:
        """How many more cases or clusters would settle it, and what both runs would pay."""
        needed, step = self.decision.units_needed, self.next_step
        if needed is None or step is None or step.action is not steps.Action.ADD_CASES:
            return None
        return needed - self.decision.units, step.cost_usd

    @property
    def added(self) -> list[str]:
        return self.pairing.added

    @property
    def left_out(self) -> dict[str, Mismatch]:
        return left_out(self.mismatches)

    def as_confirmation(self) -> ConfirmationResult:
        """Sum up a comparison of a confirmation's two sides, for the run that it confirms."""
        decision, run = self.decision, self.candidate.run
        return ConfirmationResult(
            run_id=run.id,
            baseline_id=self.baseline.run.confirms or self.baseline.run.id,
            baseline_variant=self.baseline.run.variant,
            unseen=run.unseen,
            verdict=decision.verdict,
            interval=decision.interval,
            blocked_by=tuple(decision.blocked_by),
            held_by=tuple(decision.held_by),
            cleared=tuple(within_margin(self.pairing, self.safeguards, self.rule.margin)),
        )

    def _side(self, index: int) -> dict[str, float]:
        return {case: scores[index] for case, scores in self.pairs.items()}

    def _within(self, cases: Iterable[str], before: Scores, after: Scores) -> Decision:
        sides = [{case: scores[case] for case in cases} for scores in (before, after)]
        return decide(measure(sides[0], sides[1], self.candidate.scale, self.clusters))


def compare(
    baseline: Results,
    candidate: Results,
    rule: DecisionRule | None = None,
    *,
    threshold: float = THRESHOLD,
) -> Comparison:
    return compare_all(baseline, [candidate], rule, threshold=threshold)[0]


def compare_all(
    baseline: Results,
    candidates: Sequence[Results],
    rule: DecisionRule | None = None,
    *,
    threshold: float = THRESHOLD,
) -> list[Comparison]:
    """Compare each candidate with the baseline, by this rule or else by its own.

    A run that was made against this baseline has paid for its tries and its rivals already, and
    keeps its one verdict. Any others are rivals here, and share the level by Holm's procedure.
    """
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold is a share of the scale, from 0 to 1, not {threshold}.")
    for side in (baseline, *candidates):
        if side.run.status.active:
            raise InputError(f"Run {side.name} has not ended yet, so there is no verdict.")
    pairings = [Pairing.of(baseline, candidate) for candidate in candidates]
    rules = [rule or candidate.rule for candidate in candidates]
    found = []
    for pairing, own, step in zip(pairings, rules, holm_steps(pairings, rules), strict=True):
        counted = rule is None and pairing.candidate.run.baseline_id == baseline.run.id
        if counted or own.rivals > len(candidates):
            found.append(_compared(pairing, own, threshold))
        else:
            among = own.model_copy(update={"rivals": len(candidates), "step": step})
            found.append(_compared(pairing, among, threshold))
    return found


def holm_steps(pairings: Sequence[Pairing], rules: Sequence[DecisionRule]) -> list[int]:
    """Give each candidate its step. Holm assumes one level and one null, so others stay at 1."""
    levels = {level_of_try(rule.level, rule.attempt) for rule in rules}
    plain = all(rule.goal is Goal.BETTER and rule.rivals <= len(rules) for rule in rules)
    looked = any(share_after_looks(pairing) < 1 for pairing in pairings)
    if len(pairings) > 1 and len(levels) == 1 and plain and not looked:
        return holm([pairing.difference for pairing in pairings], levels.pop())
    return [1] * len(pairings)


def _compared(pairing: Pairing, rule: DecisionRule, threshold: float) -> Comparison:
    evidence = gather(pairing, rule)
    raised = [objection for check in RULES for objection in check(evidence)]
    decision, objections = weigh(evidence, [o for o in raised if o.waiver not in rule.allow])
    return Comparison(
        **vars(evidence),
        decision=decision,
        objections=objections,
        waived=[objection for objection in raised if objection.waiver in rule.allow],
        threshold=threshold,
    )
