"""Which judge and which labels a search for a rubric works with, and what it will cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sip_bench.core.errors import InputError
from sip_bench.core.money import dollars
from sip_bench.core.records import Case, ModelJudge, Run, Suite, Trial
from sip_bench.core.text import count, fingerprint
from sip_bench.experiments.planning import ExperimentPlan, assemble
from sip_bench.improve import asking
from sip_bench.improve.align.outcome import Alignment, alignments
from sip_bench.improve.search import rewriting
from sip_bench.improve.search.limits import Amount, Limits
from sip_bench.improve.search.optimizer import CASES_PER_ROUND
from sip_bench.improve.search.split import MOST_SCORED, Split
from sip_bench.judges import rubric
from sip_bench.judges.scoring import asks_model
from sip_bench.llm.providers import usable_model
from sip_bench.prompts.templates import fill
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls
from sip_bench.runs.judge_records import labelled_answer
from sip_bench.runs.options import RunOptions
from sip_bench.runs.rejudging import plan_rejudging
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.store import labels, runs, suites

PROMPT = "align"
_GRADE_TOKENS = 150


@dataclass(frozen=True, kw_only=True)
class Example:
    """An answer, and what people made of it."""

    case: Case
    trial: Trial
    score: float
    note: str

    @property
    def unit(self) -> str:
        return self.case.cluster or self.case.input_hash or self.case.id


@dataclass(frozen=True, kw_only=True)
class AlignmentPlan:
    suite: Suite
    run: Run
    """The run whose judge the search starts from."""
    judge: ModelJudge
    writer: str
    examples: dict[str, Example]
    split: Split
    limits: Limits
    earlier: list[Alignment]
    grading: Estimate
    """The price of one grade."""
    rewrite: Estimate

    @property
    def rubric(self) -> str:
        return self.judge.rubric or rubric.DEFAULT_RUBRIC

    @property
    def least(self) -> Amount:
        """The price of trying one rewrite and testing it."""
        grades = 2 * (CASES_PER_ROUND + len(self.split.scoring) + len(self.split.unseen))
        return Amount.of(self.grading) * grades + Amount.of(self.rewrite)

    @property
    def lines(self) -> list[str]:
        tuning, unseen = len(self.split.feedback), len(self.split.unseen)
        price = count(round(self.least.calls), "call")
        if (self.grading + self.rewrite).cost_usd is not None:
            price += f" and {dollars(self.least.usd)}"
        return [
            f"{self.writer} will rewrite the rubric of {self.judge.name} from "
            f"{count(tuning, 'label')}. The best is then tested on {unseen:,} that it never saw.",
            f"One rewrite and its test take about {price}. The search ends within {self.limits}.",
        ]


def plan_alignment(
    ws: Workspace, suite: Suite, limits: Limits, run: Run | None = None, writer: str | None = None
) -> AlignmentPlan:
    """Without a run, the search starts from the judge of the suite's latest that a model graded."""
    limits.check()
    graded = (r for r in runs.newest_first(ws.db, suite.id) if isinstance(r.judge, ModelJudge))
    run = run or next(graded, None)
    if not (run and isinstance(run.judge, ModelJudge) and ws.domain(run).judges.takes_rubric):
        raise InputError(
            "A rubric can be tuned only where a model grades a suite of your own cases. "
            "Run the suite with a model as its judge first."
        )
    if run.suite_id != suite.id:
        raise InputError(f'Run {run.label} is not of the suite "{suite.name}". Choose one that is.')
    usable_model(ws.settings, run.judge.model)
    writer = asking.chosen_model(ws, writer, run)
    examples = _examples(ws, suite, run)
    split = _split(examples)
    shown = [{"input": e.case.text, "answer": str(e.trial.output)} for e in examples.values()]
    typical = sorted(shown, key=lambda texts: len(str(texts)))[len(shown) // 2]
    text = run.judge.rubric or rubric.DEFAULT_RUBRIC
    values = {"question": typical["input"], "expected": "", "rubric": text} | typical
    grade = Planned.sending(run.judge.model, fill(run.judge.prompt, values), _GRADE_TOKENS)
    plan = AlignmentPlan(
        suite=suite,
        run=run,
        judge=run.judge,
        writer=writer,
        examples=examples,
        split=split,
        limits=limits,
        earlier=alignments(ws, suite),
        grading=estimate_calls(ws.settings, [grade]),
        rewrite=rewriting.estimate(ws, writer, text, [typical] * CASES_PER_ROUND, PROMPT),
    )
    (plan.grading + plan.rewrite).check_cap(limits.max_cost)
    if limits.max_calls and limits.max_calls < plan.least.calls:
        raise InputError(
            f"A limit of {limits} leaves no room for a rewrite and its test, which take "
            f"{count(round(plan.least.calls), 'call')}. Raise it."
        )
    return plan


def plan_new_rubric(ws: Workspace, run: Run, text: str) -> ExperimentPlan:
    """Plan to judge a run again with another rubric, and its baseline too, so that they compare."""
    goal, *others = run.metrics
    judge = goal.judge.model_copy(update={"rubric": text})
    metrics = [goal.model_copy(update={"judge": judge}), *others]
    *baseline, own = (
        plan_rejudging(
            ws, runs.find(ws.db, each), RunOptions(), metrics=metrics, named_code_only=True
        )
        for each in filter(None, [run.baseline_id, run.id])
    )
    if baseline:
        against = {"baseline_id": baseline[0].run.id, "rescored_id": None}
        own = replace(own, run=own.run.model_copy(update=against))
    return assemble(ws, [*baseline, own], own.run.label)


def _examples(ws: Workspace, suite: Suite, run: Run) -> dict[str, Example]:
    """Return the suite's labelled answers by key. Held-out cases stay unseen, by the judge too."""
    held_out = {case.input_hash for case in suites.case_summaries(ws.db, suite) if case.held_out}
    latest = {each.answer: each for each in labels.with_scores(ws.db, suite.id)}
    examples = {}
    for key, each in sorted(latest.items()):
        case, trial = labelled_answer(ws.db, each)
        if case.input_hash not in held_out and asks_model(run.judge, case):
            score = each.label.on(run.judge.scale)
            examples[key] = Example(case=case, trial=trial, score=score, note=each.label.note)
    return examples


def _split(examples: dict[str, Example]) -> Split:
    """A case keeps its half in every search, so that none is tuned on what another is tested on."""
    unseen = [key for key, each in examples.items() if int(fingerprint(PROMPT, each.unit), 16) % 2]
    tuning = sorted(examples.keys() - unseen, key=fingerprint)

    def cases(keys: Sequence[str]) -> int:
        return len({examples[key].unit for key in keys})

    if min(cases(tuning), cases(unseen)) < FEWEST_UNITS:
        raise InputError(
            f"There are too few labels: {count(cases(tuning), 'case')} to search with and "
            f"{cases(unseen):,} to test on, where each takes {FEWEST_UNITS}. "
            "Label a sample of 40 cases first."
        )
    return Split(feedback=tuning, scoring=tuning[:MOST_SCORED], unseen=unseen, set_aside=True)
