"""Lining two runs up, case by case."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Self

from sip_bench.core.errors import InputError
from sip_bench.core.records import CallRole, CaseSummary, Judge, Metric, Run, Trial
from sip_bench.core.records.metrics import COST
from sip_bench.stats.paired import Difference, Scores, aligned, measure, only, pair
from sip_bench.verdicts.clusters import clusters_of
from sip_bench.verdicts.comparable import Mismatch, judge_mismatch, mismatches, run_mismatch
from sip_bench.verdicts.quotes import newly_quoted
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.samples import Sampling
from sip_bench.verdicts.snapshots import SnapshotChange, snapshot_changes
from sip_bench.verdicts.table import mean_of_repeats


class NeedsJudging(InputError):
    """One of the runs has to be judged again before they can be compared."""


@dataclass(frozen=True, eq=False)
class Pairing:
    baseline: Results
    candidate: Results
    before: Scores
    after: Scores
    """Without the cases that the candidate adds, and with None for those that are left out."""
    mismatches: dict[str, Mismatch]
    """By case. All but an unknown judge leave their case out, which then counts as missing."""
    clusters: dict[str, str]
    baseline_metrics: list[Metric]
    """What the baseline was held to in its own run, before any of it was judged again."""

    @classmethod
    def of(cls, baseline: Results, candidate: Results) -> Self:
        its_own = baseline.run.metrics
        baseline, candidate = baseline.as_judged_in(candidate), candidate.as_judged_in(baseline)
        baseline, candidate = _alike(baseline, candidate), _alike(candidate, baseline)
        # The cases after an early stop were never meant to be run, so they are not missing.
        # Nor are those beyond a try-out, or those that have been held out since.
        before = baseline.scores
        for kept in (side.scores for side in (baseline, candidate) if _cut_short(side)):
            before = {case: score for case, score in before.items() if case in kept}
        if candidate.held_out:
            before = {case: s for case, s in before.items() if not candidate.holds_out(case)}
        shared = [case for case in candidate.scores if case in before]
        found = _mismatches(baseline, candidate, shared)
        unlike = left_out(found)
        if len(unlike) == len(shared):
            [(why, _)] = Counter(unlike.values()).most_common(1)
            raise NeedsJudging(
                f"The two runs cannot be compared: {why} between them. Judge the candidate again "
                "against this baseline (`sip-benchmark rejudge`), which scores both sides alike."
            )
        after = only(candidate.scores | dict.fromkeys(unlike), shared)
        clusters = _clusters(baseline, candidate)
        return cls(baseline, candidate, before, after, found, clusters, its_own)

    @cached_property
    def categories(self) -> dict[str, str]:
        """The baseline's, so that a change cannot hide harm by moving cases about."""
        return self.candidate.categories | self.baseline.categories

    def within(self, cases: Iterable[str]) -> Self:
        kept = [case for case in cases if case in self.after]
        return replace(self, before=only(self.before, kept), after=only(self.after, kept))

    @cached_property
    def by_judge(self) -> "Pairing":
        """The same cases, with the judge's own scores in place of any labels."""
        baseline, candidate = self.baseline.unlabelled, self.candidate.unlabelled
        if baseline is self.baseline and candidate is self.candidate:
            return self
        before = only(baseline.scores, self.before)
        after = only(candidate.scores | dict.fromkeys(left_out(self.mismatches)), self.after)
        return replace(self, baseline=baseline, candidate=candidate, before=before, after=after)

    @cached_property
    def sampling(self) -> Sampling | None:
        """None if no sample has been drawn, which spares hashing every answer."""
        sides = self.baseline, self.candidate
        if any(side.scores_only for side in sides):
            return None
        if not any(side.samples for side in sides):
            return None
        return Sampling.of(sides, pair(self.before, self.after))

    @cached_property
    def quoted(self) -> list[str]:
        """The cases that gained, and that only the candidate's prompts quote."""
        variants = self.baseline.run.variant, self.candidate.run.variant
        found = newly_quoted(self.candidate.cases.values(), *variants)
        pairs = pair(self.before, self.after) if found else {}
        return [case for case, (old, new) in pairs.items() if case in found and new > old]

    @cached_property
    def counted(self) -> Scores:
        """The candidate's scores as the verdict counts them: a quoted case has gained nothing."""
        return {**self.after, **{case: self.before[case] for case in self.quoted}}

    @cached_property
    def at_worst(self) -> Scores:
        """The counted scores, with the lowest for each case or repeat that has none."""
        lowest, lacking = self.baseline.scale[0], self.candidate.table.lacking
        if not lacking and len(self.after) == len(self.before) and None not in self.after.values():
            return self.counted
        worst = dict.fromkeys(self.before, lowest)
        worst |= {case: score for case, score in self.counted.items() if score is not None}
        for case, repeats in lacking.items():
            if case in worst:
                lowered = mean_of_repeats(lowest if each is None else each for each in repeats)
                worst[case] = min(worst[case], lowest if lowered is None else lowered)
        return worst

    @cached_property
    def difference(self) -> Difference:
        return measure(self.before, self.counted, self.baseline.scale, self.clusters, self.at_worst)

    @cached_property
    def snapshot_changes(self) -> list[SnapshotChange]:
        return snapshot_changes(self.baseline, self.candidate)

    @property
    def drift(self) -> SnapshotChange | None:
        """The provider's change of the model under test, if nothing else of the variant differs."""
        variant = self.candidate.run.variant
        # A team's own code may have changed under its name.
        if variant.agent or variant.diff(self.baseline.run.variant):
            return None
        return next((c for c in self.snapshot_changes if c.role is CallRole.VARIANT), None)

    @property
    def allowances(self) -> dict[str, float]:
        """Planning hands a baseline's on, so one that a run lacks against its own was removed."""
        theirs, ours = self.baseline.run, self.candidate.run
        if ours.baseline_id == theirs.id:
            return ours.allowances
        kept = theirs.allowances.items()
        held = {name: s for name, s in kept if s >= 0 and name not in ours.rule.removed}
        return held | ours.allowances

    @property
    def added(self) -> list[str]:
        """The cases that only the candidate's suite has. They face the musts alone."""
        return [case for case in self.candidate.scores if case not in self.baseline.cases]

    @cached_property
    def cost_per_thousand(self) -> tuple[float, float] | None:
        """What each side's own calls cost for 1,000 cases, on those where both are known."""
        known, (old, new) = aligned(
            self.after, self.baseline.spent(COST), self.candidate.spent(COST)
        )
        return (1000 * fmean(old.tolist()), 1000 * fmean(new.tolist())) if known else None


def _alike(side: Results, other: Results) -> Results:
    """People and the judge differ in strictness, so a sample's labels count only in whole pairs."""

    def lone(trial: Trial) -> bool:
        if not (trial.label and trial.label.blind):
            return False
        others = other.by_case.get(trial.case_id, [])
        return any(each.score for each in others) and not any(each.label for each in others)

    return side.without_labels(lone)


def _clusters(baseline: Results, candidate: Results) -> dict[str, str]:
    variants = baseline.run.variant, candidate.run.variant
    if baseline.cases is candidate.cases and not candidate.run.variant.agent:
        return baseline.clusters
    return clusters_of([*baseline.cases.values(), *candidate.cases.values()], *variants)


def _mismatches(baseline: Results, candidate: Results, shared: list[str]) -> dict[str, Mismatch]:
    """With the very same cases and judge, one case stands for all."""
    alike = baseline.cases is candidate.cases and not run_mismatch(baseline.run, candidate.run)
    cases = [candidate.cases[case] for case in (shared[:1] if alike else shared)]
    return mismatches_with(baseline, cases, candidate.run)


def _cut_short(results: Results) -> bool:
    return results.run.stopped_early or results.run.try_out


def mismatches_with(
    baseline: Results, cases: Iterable[CaseSummary], run: Run
) -> dict[str, Mismatch]:
    """By case, of those that both have. Refuses what no judging could make comparable."""
    theirs, judge = baseline.run.judge, run.judge
    check_judges(theirs, judge)
    if run_mismatch(baseline.run, run) is Mismatch.OTHER_USER:
        raise InputError(
            "The two runs did not have the same simulated user (its model, prompt and limit on "
            "turns), so their scores cannot be compared. Run both with one."
        )
    shared = ((baseline.cases[case.id], case) for case in cases if case.id in baseline.scores)
    found = mismatches(shared, theirs, judge)
    if set(found.values()) <= {Mismatch.INPUT}:
        raise InputError("The two runs have no case in common, so they cannot be compared.")
    return {case: why for case, why in found.items() if why}


def left_out(found: Mapping[str, Mismatch]) -> dict[str, Mismatch]:
    """Where it cannot be known, the scores are compared, with a caution."""
    return {case: why for case, why in found.items() if why is not Mismatch.UNKNOWN_JUDGE}


def check_judges(theirs: Judge, ours: Judge) -> None:
    if judge_mismatch(theirs, ours) is Mismatch.OTHER_JUDGE:
        how = (
            f"{ours.name} with different rubrics or prompts"
            if theirs.name == ours.name
            else f"{theirs.name} and {ours.name}"
        )
        raise NeedsJudging(
            f"Runs scored by different judges ({how}) cannot be compared: a change of judge moves "
            "scores by itself. Judge one of them again with the other's (`sip-benchmark rejudge`)."
        )
    if theirs.scale != ours.scale:
        scales = " and ".join(f"{low:g} to {high:g}" for low, high in (theirs.scale, ours.scale))
        raise InputError(f"Scores on different scales ({scales}) cannot be compared.")
