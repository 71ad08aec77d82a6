"""Whole runs made from simulated scores, so that they meet every rule as a real run does."""

from datetime import timedelta

from sip_bench.core.records import (
    GOAL,
    CaseSummary,
    Metric,
    ModelJudge,
    Outcome,
    Prompt,
    Role,
    RulesJudge,
    Run,
    Score,
    Status,
    Suite,
    Trial,
    Variant,
    now,
)
from sip_bench.verdicts.comparison import compare
from sip_bench.verdicts.results import Results

SCALE = (1, 10)
_SUITE = Suite(name="simulated", case_count=0)


def run_of(goal, *, guards=(), must=None, spent=None, failed=None, categories=None, lengths=None):
    """Each maps a case's id to its value. `spent` has two such: the costs and the waits.

    With `lengths`, a model is the judge, and each answer has so many characters.
    """
    failed, categories = failed or {}, categories or {}
    measured = {GOAL: goal} | {f"guard {n}": scores for n, scores in enumerate(guards)}
    judge = RulesJudge(name="simulated", scale=SCALE)
    if lengths:
        judge = ModelJudge(name="simulated", prompt=Prompt(name="judge", text=""))
    metrics = [
        Metric(name=name, role=Role.GOAL if name == GOAL else Role.GUARD, judge=judge)
        for name in measured
    ]
    if must:
        measured["must"] = must
        check = RulesJudge(name="check", scale=(0, 1))
        metrics.append(Metric(name="must", role=Role.MUST, judge=check))

    def trial(number, case):
        if failed.get(case):
            return Trial(id=number, case_id=case, repeat=0, outcome=Outcome.FAILED)
        return Trial(
            id=number,
            case_id=case,
            repeat=0,
            outcome=Outcome.SCORED,
            scores={name: Score(value=values[case]) for name, values in measured.items()},
            output=lengths and "x" * lengths[case],
            cost_usd=spent and spent[0][case],
            latency_ms=spent and spent[1][case],
        )

    run = Run(
        suite_id=_SUITE.id,
        label="simulated",
        variant=Variant(target="simulated"),
        metrics=metrics,
        allowances={"cost": 0.2, "latency": 0.2} if spent else {},
        repeats=1,
        concurrency=1,
        pass_mark=0.7,
        status=Status.COMPLETE,
        finished_at=now() + timedelta(minutes=1),  # side by side, so that latency can block
    )
    cases = {
        case: CaseSummary(id=case, text="", category=categories.get(case), truth={})
        for case in goal
    }
    return Results(
        run=run, suite=_SUITE, cases=cases, trials=[trial(*each) for each in enumerate(goal)]
    )


def decided(baseline, candidate):
    return compare(baseline, candidate).decision
