"""Searching for a rubric with the search for prompts.

Each labelled answer is one of its cases, and scores by how close the judge comes to people.
"""

import asyncio
import threading
from collections.abc import Sequence

from sip_bench.core.errors import BadReply, Outage, Stopped
from sip_bench.core.records import (
    GOAL,
    CallRole,
    Dimension,
    Json,
    JudgeRecord,
    Metric,
    Outcome,
    Progress,
    RulesJudge,
    Score,
    Status,
    Trial,
    Verdict,
)
from sip_bench.core.records.decisions import level_of_try
from sip_bench.core.records.jobs import JobKind
from sip_bench.core.text import fingerprint
from sip_bench.improve.align.outcome import Alignment
from sip_bench.improve.align.plan import PROMPT, AlignmentPlan
from sip_bench.improve.search import rewriting
from sip_bench.improve.search.limits import GO_ON, Amount, Budget
from sip_bench.improve.search.optimizer import Texts, best_of, optimize
from sip_bench.judges.scoring import open_scorer
from sip_bench.llm.caller import together
from sip_bench.runs.jobs import ActiveJob, new_job, running
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.agreement import judge_record
from sip_bench.stats.decision import decide
from sip_bench.stats.paired import measure
from sip_bench.store import jobs, labels
from sip_bench.verdicts.results import Results

_RUBRIC = "rubric"
_CLOSENESS = RulesJudge(name="closeness to people", scale=(0, 1))
_LEVEL = 0.1
"""The test is one-sided, at 0.05. A rubric that is only as good as the old one does little harm."""


def align(
    ws: Workspace, plan: AlignmentPlan, progress: Progress, stop_event: threading.Event
) -> Alignment:
    limits, title = plan.limits, f"A search for a rubric for {plan.judge.name}"
    fields = {"suite_id": plan.suite.id, "subject_id": plan.run.id, "max_calls": limits.max_calls}
    key = fingerprint(plan.judge.identity, plan.writer, list(plan.examples))
    job = new_job(
        JobKind.ALIGN, title, plan.grading + plan.rewrite, limits.max_cost, key=key, **fields
    )
    with running(ws, job, progress, stop_event) as active:
        aligner = _Aligner(ws, plan, active)
        start, seed = {_RUBRIC: plan.rubric}, len(plan.earlier)
        best = best_of(optimize(aligner, ws.domain(plan.run), start, plan.split, seed))
        aligner.budget.check_rewrites(aligner.rewrites)
        tested = aligner.test(best.texts[_RUBRIC]) if best else {}
        paid = jobs.find(ws.db, active.id)
        found = Alignment(
            id=active.id,
            run_id=plan.run.id,
            judge=plan.judge.name,
            starting_rubric=plan.judge.rubric or "",
            rewrites=aligner.rewrites,
            cut_short=aligner.budget.cut_short,
            calls=paid.calls,
            cost_usd=paid.cost_usd,
            **tested,
        )
        tuning = {plan.examples[key].case.input_hash or "" for key in plan.split.feedback}
        labels.add_alignment(ws.db, found.model_dump(), tuning)
        return found


class _Aligner:
    """The optimizer's workbench."""

    def __init__(self, ws: Workspace, plan: AlignmentPlan, job: ActiveJob) -> None:
        self._ws, self._plan, self._job = ws, plan, job
        self.rewrites = 0
        self.budget = Budget(ws, job, plan.limits)
        self._per_grade = Amount.of(plan.grading)

    def run(self, texts: Texts, case_ids: list[str]) -> Results:
        self._need_room(self._per_grade * len(case_ids))
        plan, grades = self._plan, self._grade(texts[_RUBRIC], case_ids)
        stand_in = {"metrics": [Metric(judge=_CLOSENESS)], "status": Status.COMPLETE}
        return Results(
            run=plan.run.model_copy(update=stand_in | {"allowances": {}}),
            suite=plan.suite,
            cases={
                key: plan.examples[key].case.model_copy(update={"id": key, "category": None})
                for key in case_ids
            },
            trials=[self._as_trial(key, grades[key]) for key in case_ids],
        )

    def rewrite(self, text: str, cases: list[Json], setbacks: list[str]) -> str | None:
        plan = self._plan
        self._need_room(Amount.of(plan.rewrite) + self._per_grade * len(plan.split.scoring))
        request = rewriting.request(self._ws, plan.writer, text, cases, setbacks, PROMPT)
        self.rewrites += 1
        return rewriting.ask(self._job, request, suite_id=plan.suite.id, repeat=self.rewrites)

    def test(self, rubric: str) -> Json:
        """Hold a rubric against the starting one, on the labels that the search never saw."""
        plan, unseen = self._plan, self._plan.split.unseen
        old, new = self._grade(plan.rubric, unseen), self._grade(rubric, unseen)
        before, after = ({key: self._closeness(key, g[key]) for key in unseen} for g in (old, new))
        clusters = {key: plan.examples[key].unit for key in unseen}
        attempt = 1 + sum(each.after is not None and not each.rubric for each in plan.earlier)
        difference = measure(before, after, _CLOSENESS.scale, clusters)
        won = decide(difference, alpha=level_of_try(_LEVEL, attempt)).verdict is Verdict.DEPLOY
        fits = {"before": self._fit(old), "after": self._fit(new)}
        return {"rubric": rubric if won else None, "attempt": attempt, **fits}

    def _grade(self, rubric: str, keys: Sequence[str]) -> dict[str, Score | None]:
        """An answer for which the judge gives no valid grade has None."""
        ws, plan, spent = self._ws, self._plan, self.budget.spent
        judge = plan.judge
        if rubric != plan.rubric:
            judge = judge.model_copy(update={"rubric": rubric})

        async def grade_all() -> list[Score | None]:
            async with (
                self._job.ledger() as ledger,
                open_scorer(judge, ws.domain(plan.run).judges, ws.settings) as score,
            ):

                async def grade(key: str) -> Score | None:
                    each = plan.examples[key]
                    caller = ledger.caller(CallRole.JUDGE, suite_id=plan.suite.id, case_id=key)
                    try:
                        return (await score(each.case, each.trial, caller))[GOAL]
                    except BadReply:
                        return None
                    except Outage as error:
                        raise Stopped(f"{error} {GO_ON}") from None

                return await together(*map(grade, keys))

        grades = dict(zip(keys, asyncio.run(grade_all()), strict=True))
        if (paid := self.budget.spent - spent).calls:
            self._per_grade = Amount(max(1, paid.calls / len(keys)), paid.usd / paid.calls)
        return grades

    def _closeness(self, key: str, grade: Score | None) -> float:
        low, high = self._plan.judge.scale
        if grade is None:
            return 0
        return 1 - abs(grade.value - self._plan.examples[key].score) / (high - low)

    def _as_trial(self, key: str, grade: Score | None) -> Trial:
        """Its reason is what the model that rewrites is told."""
        each, said = self._plan.examples[key], "The judge gave no valid grade."
        if grade:
            why = " ".join(part.reason for part in grade.dimensions.values())
            said = f"The judge gave {grade.value:g}: {why}"
        closeness = self._closeness(key, grade)
        reason = Dimension(
            score=closeness, reason=f"{said} People gave {each.score:g}. {each.note}"
        )
        score = Score(value=closeness, dimensions={"closeness": reason})
        own = {"case_id": key, "outcome": Outcome.SCORED, "scores": {GOAL: score}, "label": None}
        return each.trial.model_copy(update=own)

    def _fit(self, grades: dict[str, Score | None]) -> JudgeRecord | None:
        examples = self._plan.examples
        scores = [(grade.value, examples[key].score) for key, grade in grades.items() if grade]
        return judge_record(scores, self._plan.run.pass_score)

    def _need_room(self, next_step: Amount) -> None:
        self.budget.room_for(next_step, self._per_grade * (2 * len(self._plan.split.unseen)))
