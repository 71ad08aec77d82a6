"""How often the choice among models names one that it should not, and the one that it should.

python -m tests.benchmarks.choices

Each case has a difficulty that all the models share, and each answer passes or fails by its own
luck. The margin is the default, 5 points in 100. The first model is the dearest, the last the
cheapest.
"""

import random
from collections import Counter

from sip_bench.core.records import (
    CaseSummary,
    Check,
    CheckJudge,
    Metric,
    Outcome,
    Run,
    Score,
    Status,
    Suite,
    Trial,
    Variant,
)
from sip_bench.verdicts.choice import choose
from sip_bench.verdicts.results import Results

TRIES = 400
FIELDS = {
    "one best, seven cheaper ones worse by the margin": [0.8] + [0.75] * 7,
    "one best, one cheaper one worse by the margin": [0.8, 0.75],
    "a cheaper equal, and three far worse": [0.8, 0.8, 0.6, 0.6, 0.5],
}


def results_of(name, scores, cost):
    suite = Suite(name="simulated", kind="cases", case_count=len(scores), recipe={}, id="suite")
    run = Run(
        suite_id=suite.id,
        label=name,
        variant=Variant(target="prompt", model=name),
        metrics=[Metric(judge=CheckJudge(name="exact", check=Check(name="exact")))],
        concurrency=1,
        pass_mark=0.7,
        status=Status.COMPLETE,
    )
    cases = {f"c{n}": CaseSummary(id=f"c{n}", text=str(n), truth={}) for n in range(len(scores))}
    trials = [
        Trial(
            id=n,
            case_id=f"c{n}",
            repeat=0,
            outcome=Outcome.SCORED,
            scores={"score": Score(value=score)},
            cost_usd=cost,
            latency_ms=100 + n,
        )
        for n, score in enumerate(scores)
    ]
    return Results(run=run, suite=suite, cases=cases, trials=trials)


def simulated_choice(pass_rates, cases, dice):
    """The place of the chosen model, or None."""
    difficulty = [dice.choice([-0.15, 0.15]) for _ in range(cases)]
    field = [
        results_of(str(n), [dice.random() < rate + d for d in difficulty], 1 / (n + 1))
        for n, rate in enumerate(pass_rates)
    ]
    chosen = choose(field, {}).chosen
    return chosen and field.index(chosen.results)


def main():
    for name, rates in FIELDS.items():
        for cases in (50, 200, 1000):
            dice = random.Random(cases)
            named = Counter(simulated_choice(rates, cases, dice) for _ in range(TRIES))
            right = max(n for n, rate in enumerate(rates) if rate == rates[0])
            worse = sum(times for n, times in named.items() if n and rates[n] < rates[0])
            shares = f"a worse one {worse / TRIES:.1%}, the right one {named[right] / TRIES:.1%}"
            print(f"{name}, {cases} cases: {shares}, none {named[None] / TRIES:.1%}", flush=True)


if __name__ == "__main__":
    main()
