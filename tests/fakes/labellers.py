"""Two runs made from simulated scores, and a simulated person who labels their sample."""

from dataclasses import replace

from sip_bench.core.records import (
    CaseSummary,
    Label,
    Metric,
    Outcome,
    RulesJudge,
    Run,
    Sample,
    Score,
    Status,
    Suite,
    Trial,
    Variant,
)
from sip_bench.core.records.labels import Mark
from sip_bench.stats.prediction_powered import spread_order
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.samples import Sampling

_SUITE = Suite(name="simulated", case_count=0)


def labelled_runs(people, judged, scale, seed):
    """Each holds both sides' scores by case. Returns a function that labels so many pairs."""
    cases = {
        str(n): CaseSummary(
            id=str(n),
            text="",
            truth={},
            input_hash=str(n),
        )
        for n in range(len(people[0]))
    }
    sides = [_results(f"side {n}", cases, judged[n], scale) for n in range(2)]
    sampling = Sampling.of(sides, cases)
    gains = {pair.id: judged[1][int(c)] - judged[0][int(c)] for c, pair in sampling.pairs.items()}
    sample = Sample(id=seed, pairs=spread_order(gains, seed), baseline="")
    order = replace(sampling, samples=[sample]).order

    def label(pairs):
        marks = [
            Mark(answer=key, person="", label=Label(value=people[side][int(case)], scale=scale))
            for case in order[:pairs]
            for side, key in enumerate(sampling.pairs[case].sides)
        ]
        samples = [sample.model_copy(update={"marks": marks})]
        return [replace(side, samples=samples) for side in sides]

    return label


def _results(name, cases, scores, scale):
    run = Run(
        suite_id=_SUITE.id,
        label=name,
        variant=Variant(target="simulated"),
        metrics=[Metric(judge=RulesJudge(name="simulated", scale=scale))],
        concurrency=1,
        pass_mark=0.7,
        status=Status.COMPLETE,
    )
    trials = [
        Trial(
            id=n,
            case_id=case,
            repeat=0,
            outcome=Outcome.SCORED,
            output=name,
            scores={"score": Score(value=scores[n])},
        )
        for n, case in enumerate(cases)
    ]
    return Results(run=run, suite=_SUITE, cases=cases, trials=trials)
