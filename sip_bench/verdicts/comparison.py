"""A candidate against a baseline: the verdict, and everything that explains it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from sip_bench import hazel
from sip_bench.core.errors import InputError
from sip_bench.core.money import total_cost
from sip_bench.core.records import CallRole, DecisionRule, Trial
from sip_bench.stats import power, stopping, summary
from sip_bench.stats.decision import Decision, Goal, Verdict, decide, holm
from sip_bench.stats.guards import Finding, State, harmed, overall
from sip_bench.stats.paired import Difference, Scores, measure, pair
from sip_bench.verdicts.comparable import Mismatch
from sip_bench.verdicts.differences import Change, changes
from sip_bench.verdicts.pairing import Pairing, left_out
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.scorecard import Line, safeguards, unguarded
from sip_bench.verdicts.summary import Summary

THRESHOLD = 0.05
MOST_SLICES = 30
OWN_CASES = "own cases"
"""Blocks a change that only the cases written by a model speak for."""


@dataclass(frozen=True)
class Slice:
    """The difference within one category or judge dimension."""

    kind: str
    name: str
    decision: Decision


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison:
    baseline: Results
    candidate: Results
    decision: Decision
    pairs: dict[str, tuple[float, float]]
    mismatches: dict[str, Mismatch]
    """By case. All but an unknown judge leave their case out, which then counts as missing."""
    clusters: dict[str, str]
    threshold: float
    rule: DecisionRule
    on_goal: Decision
    """What the goal alone says."""
    safeguards: dict[str, Line]
    harms: dict[str, Finding]
    """By category."""
    without_model_written: Decision | None
    pairing: Pairing

    @cached_property
    def scorecard(self) -> dict[str, Line]:
        """Every metric but the goal, by name: the guards and musts, then those with no role."""
        return self.safeguards | unguarded(self.pairing, self.safeguards)

    @cached_property
    def broken_musts(self) -> dict[str, list[str]]:
        """By case, those that it newly fails."""
        broken = defaultdict(list)
        for name, line in self.safeguards.items():
            for case in line.finding.cases if line.finding.state is State.BLOCKS else []:
                broken[case].append(name)
        return dict(broken)

    @cached_property
    def summaries(self) -> tuple[Summary, Summary]:
        """Of the paired cases alone, so that their means differ by the decision's delta."""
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
        decision = self.decision
        if decision.units_needed is None:
            return None
        more = decision.units_needed - decision.units
        cases = math.ceil(more * decision.paired / decision.units)
        before, after = map(_full_cost_per_case, (self.baseline, self.candidate))
        return more, None if before is None or after is None else cases * (before + after)

    @property
    def short_on_own_cases(self) -> bool:
        return _falls_short(self.without_model_written)

    @property
    def added(self) -> list[str]:
        """The cases that only the candidate's suite has. They cost it no verdict."""
        return [case for case in self.candidate.scores if case not in self.baseline.cases]

    @property
    def left_out(self) -> dict[str, Mismatch]:
        return left_out(self.mismatches)

    @cached_property
    def judge_is_blind(self) -> bool:
        return _judge_is_blind(self.baseline, self.candidate, self.decision.goal)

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
    """Compare each candidate with the baseline. With no rule, the first candidate's own is used."""
    rule = rule or candidates[0].rule
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold is a share of the scale, from 0 to 1, not {threshold}.")
    for side in (baseline, *candidates):
        if side.run.status.active:
            raise InputError(f"Run {side.name} has not ended yet, so there is no verdict.")
    pairings = [Pairing.of(baseline, candidate) for candidate in candidates]
    differences = [_difference(pairing) for pairing in pairings]
    # Looking early and having rivals each take their share of the same chance of a false alarm.
    shares = [_alpha(baseline, candidate, rule) / power.ALPHA for candidate in candidates]
    rivals = max(rule.rivals, len(candidates))
    plain = set(shares) == {1} and rule.goal is Goal.BETTER and rivals == len(candidates)
    alphas = holm(differences) if plain else [power.ALPHA / rivals] * len(candidates)

    comparisons = []
    for n, pairing in enumerate(pairings):
        baseline, candidate, before, after, mismatches, clusters = pairing
        share = rule.margin
        points = share * differences[n].span
        decided = partial(
            decide,
            goal=rule.goal,
            margin=points,
            alpha=alphas[n] * shares[n],
            blind_judge=_judge_is_blind(baseline, candidate, rule.goal),
        )
        on_goal = decided(differences[n])
        if baseline.incomplete or candidate.incomplete_on(before):
            on_goal = replace(
                on_goal, verdict=Verdict.INCOMPLETE, units_needed=None, lost_in_worst_case=False
            )
        guarded = safeguards(pairing, share)
        harmed_by = partial(
            harmed,
            before,
            scale=baseline.scale,
            categories=pairing.categories,
            clusters=clusters,
            margin=points,
        )
        harms, worst = harmed_by(after), _at_worst(pairing)
        if on_goal.verdict is Verdict.DEPLOY and worst != after and not harms and harmed_by(worst):
            on_goal = replace(on_goal, verdict=Verdict.INCOMPLETE, lost_in_worst_case=True)
        findings = [*((name, line.finding) for name, line in guarded.items()), *harms.items()]
        own = pairing.within(case for case in after if not candidate.cases[case].model_written)
        without = decided(_difference(own)) if 0 < len(own.after) < len(after) else None
        if without and without.verdict is Verdict.REJECT and on_goal.verdict is not Verdict.REJECT:
            findings.append((OWN_CASES, Finding(state=State.BLOCKS)))
        if on_goal.verdict is Verdict.DEPLOY and _falls_short(without):
            on_goal = replace(on_goal, verdict=Verdict.INCONCLUSIVE)
        comparisons.append(
            Comparison(
                baseline=baseline,
                candidate=candidate,
                decision=overall(on_goal, findings),
                pairs=pair(before, after),
                mismatches=mismatches,
                clusters=clusters,
                threshold=threshold,
                rule=rule.model_copy(update={"rivals": rivals}),
                on_goal=on_goal,
                safeguards=guarded,
                harms=harms,
                without_model_written=without,
                pairing=pairing,
            )
        )
    return comparisons


def _falls_short(own: Decision | None) -> bool:
    """A model's cases may settle a gain on the team's own, but may not stand in for one."""
    return own is not None and (own.delta or 0) < own.bar


def _difference(pairing: Pairing) -> Difference:
    scale = pairing.baseline.scale
    return measure(pairing.before, pairing.after, scale, pairing.clusters, _at_worst(pairing))


def _at_worst(pairing: Pairing) -> Scores:
    """The candidate's scores, with the lowest for each case or repeat that has none."""
    scale = pairing.baseline.scale

    def lowered(trial: Trial) -> float:
        return scale[0] if (points := trial.points(scale)) is None else points

    worst = pairing.candidate.per_case(lowered)
    scored = {case: worst[case] for case, score in pairing.after.items() if score is not None}
    return dict.fromkeys(pairing.before, scale[0]) | scored


def _alpha(baseline: Results, candidate: Results, rule: DecisionRule) -> float:
    """A run that looked at its result on the way is held to its plan in later comparisons too."""
    looked = [candidate.run, *([baseline.run] * (baseline.run.baseline_id == candidate.run.id))]
    if any(run.stopped_early for run in looked):
        return stopping.INTERIM_ALPHA
    if any(run.looks for run in looked):
        return stopping.FINAL_ALPHA
    return rule.level_to_deploy


def _judge_is_blind(baseline: Results, candidate: Results, goal: Goal) -> bool:
    trials = [*baseline.trials, *candidate.trials]
    given = {trial.points(candidate.scale) for trial in trials if trial.score}
    if goal is Goal.NO_WORSE and given <= {candidate.scale[0]}:
        return True  # nothing can be worse than a baseline that gets nothing right
    return candidate.run.judge.model is not None and len(given) == 1


def _full_cost_per_case(results: Results) -> float | None:
    """New cases have nothing to reuse, so reused calls count at the price that they had."""
    costs = [t.cost_usd for t in results.trials]
    costs += [part.full_cost_usd for part in results.spend if part.role is CallRole.JUDGE]
    total = total_cost(costs)
    return total and total / len(results.scores)
