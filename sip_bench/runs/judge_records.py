"""What people's labels say of each judge that a suite has had."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from sip_bench.core.records import Case, JudgeRecord, Run, Trial
from sip_bench.stats.agreement import judge_record
from sip_bench.store import labels, runs, suites, trials
from sip_bench.store.database import Database
from sip_bench.store.labels import Labelled


@dataclass(frozen=True, kw_only=True)
class CheckedJudge:
    run: Run
    """A run that it judged, which gives its scale and its pass mark."""
    answers: dict[str, Labelled]
    """Its latest score for each labelled answer, except those whose labels tuned it."""

    @cached_property
    def record(self) -> JudgeRecord | None:
        scale = self.run.judge.scale
        scores = [(each.score, each.label.on(scale)) for each in self.answers.values()]
        return judge_record(scores, self.run.pass_score)


def labelled_answer(db: Database, labelled: Labelled) -> tuple[Case, Trial]:
    [case] = suites.cases(db, suites.of_run(db, runs.find(db, labelled.run_id)), [labelled.case_id])
    found = trials.of_cases(db, labelled.run_id, [case.id], of_baseline=labelled.of_baseline)
    return case, next(trial for trial in found if trial.id == labelled.trial_id)


def checked_judges(db: Database, run: Run) -> list[CheckedJudge]:
    """Return the run's own judge, then the suite's others that have scored a labelled answer."""
    by_run = defaultdict(list)
    for labelled in labels.with_scores(db, run.suite_id):
        by_run[labelled.run_id].append(labelled)
    judges = [CheckedJudge(run=run, answers={})]
    for run_id, answers in by_run.items():
        other = runs.find(db, run_id)
        judge = next(
            (each for each in judges if each.run.judge.identity == other.judge.identity), None
        )
        if judge is None:
            judges.append(judge := CheckedJudge(run=other, answers={}))
        tuned = labels.tuned_on(db, other)
        judge.answers.update({a.answer: a for a in answers if a.input_hash not in tuned})
    return judges
