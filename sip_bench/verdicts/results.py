"""All that one run produced, whether it comes from the database or from a file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sip_bench.core.money import total_cost
from sip_bench.core.options import option
from sip_bench.core.records import (
    GOAL,
    Adjustment,
    CallRole,
    CaseSummary,
    ConfirmationResult,
    Counts,
    DecisionRule,
    Job,
    JudgeRecord,
    Metric,
    Outcome,
    Role,
    Run,
    Sample,
    Scale,
    Spend,
    Status,
    Suite,
    Trial,
)
from sip_bench.core.records.columns import Column, Columns, StoredTrials
from sip_bench.core.records.metrics import COST
from sip_bench.core.text import fingerprint
from sip_bench.privacy.detector import find_within
from sip_bench.privacy.findings import Detection
from sip_bench.verdicts.clusters import clusters_of
from sip_bench.verdicts.naming import named_cases
from sip_bench.verdicts.table import ScoreTable

NOT_REACHED = "The run ended before this trial did."
LENGTH = "length"
"""In the `extra` of a trial from another tool's file."""


def masked_id(case_id: str) -> str:
    """Stands for a held-out case in a report, which must not tell what the case is."""
    return fingerprint("held out", case_id)[:16]


@dataclass(frozen=True, kw_only=True, eq=False)
class Results:
    run: Run
    suite: Suite
    cases: dict[str, CaseSummary]
    trials: Sequence[Trial]
    spend: list[Spend] = field(default_factory=list)
    adjustments: list[tuple[str, Adjustment]] = field(default_factory=list)
    """Each with its model."""
    rescored: list[Trial] = field(default_factory=list)
    """The baseline's answers that it judged again."""
    scores_only: bool = False
    """From another tool's file, which tells nothing of its variant or its judge."""
    held_out: frozenset[str] = frozenset()
    """The masked ids of the cases that its suite keeps from it."""
    confirmation: ConfirmationResult | None = None
    samples: Sequence[Sample] = ()
    """The samples of answers that people were given to label, on any of its suite's cases."""
    judge_record: JudgeRecord | None = None
    tuned_on: frozenset[str] = frozenset()
    """The hashes of the inputs whose labels tuned its judge."""
    held_out_uses: int | None = None
    """For a confirmation on unseen cases: how often its suite's have been used."""
    echoed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By case, the personal data and keys that its answers repeat from its input."""
    suspects: frozenset[int] | None = None
    """The ids of the only trials that may have said personal data or a key, if that is known."""
    unheld: Sequence[str] = ()
    """The names of its suite's guards and musts that the run lacks."""
    job: Job | None = None
    """The job that paid for it, perhaps with other runs and a setup. A file has none."""

    @property
    def rest_of_bill(self) -> list[str]:
        """Say what was spent beside this run's own stored calls, if anything."""
        if self.job is None:
            return []
        own = sum(part.calls - part.reused for part in self.spend)
        return [self.job.bill] if self.job.calls > own else self.job.lost_note

    @cached_property
    def scale(self) -> Scale:
        return self.run.judge.scale

    @property
    def rule(self) -> DecisionRule:
        """The rule that this run is decided by as a candidate."""
        return self.run.rule

    @property
    def name(self) -> str:
        return self.run.label if self.scores_only else f"{self.run.label} ({self.run.id})"

    @cached_property
    def by_case(self) -> dict[str, list[Trial]]:
        """In the suite's order."""
        grouped = defaultdict(list)
        for trial in self.trials:
            grouped[trial.case_id].append(trial)
        return {case_id: grouped[case_id] for case_id in self.cases if case_id in grouped}

    @cached_property
    def categories(self) -> dict[str, str]:
        return {case.id: case.category for case in self.cases.values() if case.category}

    @cached_property
    def clusters(self) -> dict[str, str]:
        return clusters_of(self.cases.values(), self.run.variant)

    @cached_property
    def model_written(self) -> set[str]:
        return {case.id for case in self.cases.values() if case.model_written}

    @property
    def notable(self) -> Sequence[Trial]:
        """At least the trials with a label, an error or a finding. Reading these loads no other."""
        return self.trials.notable if isinstance(self.trials, StoredTrials) else self.trials

    @cached_property
    def columns(self) -> Columns:
        if isinstance(self.trials, StoredTrials):
            return self.trials.columns
        return Columns.of([trial for repeats in self.by_case.values() for trial in repeats])

    @cached_property
    def findings(self) -> list[tuple[Trial, list[Detection]]]:
        """Each trial that said personal data or a key, with what that was."""
        unknown = (t for t in self.notable if self.suspects is None or t.id in self.suspects)
        return [(trial, found) for trial in unknown if (found := [*find_within(trial.said)])]

    @cached_property
    def table(self) -> ScoreTable:
        points = {name: self._points_of(name) for name in self.roles}
        return ScoreTable(self.run, self.columns.case_ids, self.columns.outcomes, points)

    def _points_of(self, name: str) -> Column:
        """A trial counts for the score that it was given, unless it has a label or no score."""
        notable = (t for t in self.notable if t.label or t.outcome is not Outcome.SCORED)
        otherwise = {trial.id: self.points(trial, name) for trial in notable}
        return list(map(otherwise.get, self.columns.ids, self.columns.scores(name)))

    @cached_property
    def scores(self) -> dict[str, float | None]:
        return self.table.scores

    def metric(self, name: str) -> dict[str, float | None]:
        return self.table.metric(name)

    def points(self, trial: Trial, name: str) -> float | None:
        """A score that is no metric of the run has no known scale, and so none for a failure."""
        if scale := self._scales.get(name):
            return trial.points(scale, name)
        return trial.scores[name].value if name in trial.scores else None

    @cached_property
    def _scales(self) -> dict[str, Scale]:
        return {metric.name: metric.judge.scale for metric in self.run.metrics}

    @cached_property
    def roles(self) -> dict[str, Role | None]:
        """Of every score by name. Those that a judge gave unasked have none."""
        asked = {metric.name: metric.role for metric in self.run.metrics}
        return asked | dict.fromkeys(name for name in self.columns.given if name not in asked)

    @cached_property
    def lengths(self) -> dict[str, float | None]:
        """The length of each case's answers, if a model may have judged them."""
        if self.scores_only:
            return self.per_case(lambda trial: trial.extra.get(LENGTH))
        if self.run.judge.model is None:
            return {}
        found = self.table.means(self.columns.lengths)
        # A case's own checks take the model's place, unless the case has a rubric as well.
        truths = ((case, self.cases[case].truth) for case in found)
        return {case: found[case] for case, t in truths if t.get("rubric") or not t.get("checks")}

    def values(self, name: str) -> list[float]:
        """Every score that was given under that name."""
        return [value for value in self.columns.scores(name) if value is not None]

    @cached_property
    def musts(self) -> list[Metric]:
        """The run's musts, each on a scale that fits its scores."""
        asked = (metric for metric in self.run.metrics if metric.role is Role.MUST)
        return [must.fitted(self.run.pass_mark, self.values(must.name)) for must in asked]

    def broken_musts(self, trial: Trial) -> list[str]:
        scored = (
            (must, trial.scores[must.name]) for must in self.musts if must.name in trial.scores
        )
        return [
            must.name for must, score in scored if not must.passes(score.value, self.run.pass_mark)
        ]

    def failed_parts(self, case_id: str, name: str = GOAL) -> set[str]:
        """A metric's dimensions, such as its checks, in which an answer has the lowest score."""
        return {
            label
            for trial in self.by_case[case_id]
            if name in trial.scores
            for label, part in trial.scores[name].dimensions.items()
            if part.score == self._scales[name][0]
        }

    def named(self, cases: Sequence[str]) -> str:
        return named_cases(cases, self.cases)

    @property
    def served_models(self) -> list[str]:
        """The snapshots that answered for the variant, as their replies named them."""
        own = (part for part in self.spend if part.role is CallRole.VARIANT)
        return sorted({snapshot for part in own for snapshot in part.served})

    def holds_out(self, case_id: str) -> bool:
        return bool(self.held_out) and masked_id(case_id) in self.held_out

    def spent(self, name: str) -> dict[str, float | None]:
        """Each case's cost in dollars, or its latency in milliseconds."""
        return self.table.means(self.columns.costs if name == COST else self.columns.latencies)

    def dimension(self, name: str) -> dict[str, float | None]:
        return self.per_case(lambda trial: trial.points_in(name, self.scale))

    @cached_property
    def dimensions(self) -> list[str]:
        """Those that the judge gave in every score, if it gave several."""
        given = [trial.score.dimensions for trial in self.trials if trial.score]
        names = [name for name in given[0] if all(name in g for g in given)] if given else []
        return names if len(names) > 1 else []

    def per_case(self, value_of: Callable[[Trial], float | None]) -> dict[str, float | None]:
        """The mean over each case's repeats, of those that have a value."""
        return self.table.means([value_of(t) for each in self.by_case.values() for t in each])

    @property
    def counts(self) -> Counts:
        return self.table.counts

    @cached_property
    def incomplete(self) -> bool:
        return self.table.incomplete_on()

    def incomplete_on(self, cases: Iterable[str]) -> bool:
        return self.table.incomplete_on(cases)

    @property
    def broken(self) -> bool:
        """Every trial that ended in an outcome of its own failed."""
        return self.counts.failed > 0 and not self.counts.scored

    @property
    def resumable(self) -> bool:
        unscored = any(t.outcome is Outcome.UNSCORED for t in (*self.notable, *self.rescored))
        return unscored or self.run.status is not Status.COMPLETE

    @property
    def cost_usd(self) -> float | None:
        """What was paid for this run, its judge included."""
        parts = self.trials if self.scores_only else self.spend
        return total_cost(part.cost_usd for part in parts)

    @property
    def early_stop_note(self) -> str | None:
        """What it means to have this as the baseline."""
        if not self.run.stopped_early:
            return None
        return (
            f"The baseline stopped early, so only its {len(self.scores):,} cases can be compared. "
            "To use them all, run its variant in full as the baseline, reusing its calls "
            f"({option('reuse')})."
        )

    @cached_property
    def unlabelled(self) -> "Results":
        return self.without_labels(bool)

    def without_labels(self, unwanted: Callable[[Trial], object]) -> "Results":
        """Return these results with the judge's own score back in each trial that is unwanted."""
        if not (ids := {trial.id for trial in self.notable if trial.label and unwanted(trial)}):
            return self
        kept = [t.model_copy(update={"label": None}) if t.id in ids else t for t in self.notable]
        if isinstance(self.trials, StoredTrials):
            return replace(self, trials=replace(self.trials, notable=kept))
        return replace(self, trials=kept)

    def as_judged_in(self, candidate: "Results") -> "Results":
        """With the scores that a later run gave to these answers, so that the two are alike."""
        if candidate.run.rescored_id != self.run.id:
            return self
        again = {(trial.case_id, trial.repeat): trial for trial in candidate.rescored}
        cases = self.cases | {case_id: candidate.cases[case_id] for case_id, _ in again}

        def rescored(trial: Trial) -> Trial:
            if (new := again.get((trial.case_id, trial.repeat))) is None:
                return trial
            same_truth = cases[trial.case_id].truth == self.cases[trial.case_id].truth
            judged = {"outcome": new.outcome, "error": new.error, "scores": new.scores}
            label = new.label or (trial.label if same_truth else None)
            return trial.model_copy(update=judged | {"label": label})

        run = self.run.model_copy(update={"metrics": candidate.run.metrics})
        return replace(self, run=run, cases=cases, trials=list(map(rescored, self.trials)))
