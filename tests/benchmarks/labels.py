"""How often the corrected verdict ships when the truth is known. docs/scorecard.md has the table.

python -m tests.benchmarks.labels [COMPARISONS_PER_ROW]

The rows on LLMBar get half as many, and need SIP_BENCH_TEST_DATA.
"""

import csv
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from sip_bench.stats.decision import decide
from sip_bench.stats.paired import measure
from sip_bench.stats.power import hidden_loss
from sip_bench.stats.prediction_powered import estimate, latest_look, spread_order

SEED = 1
CASES = 300
ROUNDS = (20, 40, 80, 160, CASES)


def graded(dice, gain=0.0, bias=0.0, clusters=0):
    """People's differences have SD 1.4, and the judge adds 0.7. Clusters share a fifth."""

    def noise(spread):
        own = dice.normal(0, spread, CASES)
        if not clusters:
            return own
        return 0.8**0.5 * own + 0.2**0.5 * np.resize(dice.normal(0, spread, clusters), CASES)

    people = gain + noise(1.4)
    judged = people + bias + noise(0.7)
    return [np.stack([5.5 - each / 2, 5.5 + each / 2]).clip(1, 10) for each in (people, judged)]


def fooled(dice, rate=0.08, points=5, clusters=0):
    """No gain, and a judge that gives too many points to a few of the candidate's answers."""
    people, judged = graded(dice, clusters=clusters)
    judged[1] = (judged[1] + points * (dice.random(CASES) < rate)).clip(1, 10)
    return people, judged


def pass_fail(dice, changed=0.1, wrongly_passed=0.05, clusters=0):
    """Both sides pass 60%. With clusters, the judge's errors gather in a quarter of them."""
    before = dice.random(CASES) < 0.6
    after = np.where(dice.random(CASES) < changed, dice.random(CASES) < 0.6, before)
    rate = wrongly_passed / 0.4
    if clusters:
        rate = 4 * rate * np.resize(dice.random(clusters) < 0.25, CASES)
    lenient = after | (dice.random(CASES) < rate)
    return np.stack([before, after]).astype(float), np.stack([before, lenient]).astype(float)


@dataclass(frozen=True)
class Row:
    title: str
    scores: Callable
    rounds: tuple[int, ...] = (40,)
    """People stop at the first of these numbers of pairs that gives DEPLOY."""
    clusters: int = 0
    skipped: int = 0
    """So many of the pairs that speak most against the candidate are left blank."""
    at_most: float = 0.035
    at_least: float = 0


BIASED, GAIN = partial(graded, bias=0.6), partial(graded, gain=0.4)
SHIPS = {"at_most": 1, "at_least": 0.8}
ROWS = [
    Row("No gain, a judge biased by 0.6", BIASED),
    Row("The same, in rounds", BIASED, ROUNDS),
    Row("The same, in 30 clusters", BIASED, clusters=30),
    Row("The same, in 12 clusters and in rounds", BIASED, ROUNDS, clusters=12),
    Row("The same, with the worst 4 pairs skipped", BIASED, skipped=4),
    Row("The same, in 30 clusters and in rounds", BIASED, ROUNDS, clusters=30),
    Row("No gain, a judge that is 5 too high on 8%", fooled),
    Row("The same, in rounds", fooled, ROUNDS),
    Row("No gain, 8 too high on 3%", partial(fooled, rate=0.03, points=8), ROUNDS),
    Row("A real +0.4, a good judge", GAIN, **SHIPS),
    Row("The same, in rounds", GAIN, ROUNDS, **SHIPS),
    # These two fall short of 80%, and docs/scorecard.md says why.
    Row("The same, in 30 clusters", GAIN, clusters=30, at_most=1),
    Row("The same, in 30 clusters and in rounds", GAIN, ROUNDS, clusters=30, at_most=1),
    Row("No gain, pass/fail, 5% wrongly passed", pass_fail, (20,)),
    Row("The same", pass_fail),
    Row("The same, in rounds", pass_fail, ROUNDS),
    Row("The same, in 30 clusters and in rounds", pass_fail, ROUNDS, clusters=30),
    Row("The same, with the worst 4 pairs skipped", pass_fail, skipped=4),
    Row("No gain, pass/fail, 15% wrongly passed", partial(pass_fail, wrongly_passed=0.15)),
]


def ships(row, dice):
    """Return whether a look's test is passed, and whether with the rule on unseen disasters too."""
    people, judged = row.scores(dice, clusters=row.clusters)
    scale = (0, 1) if people.max() <= 1 else (1, 10)
    clusters = {case: case % row.clusters for case in range(CASES)} if row.clusters else None
    order, passed = spread_order(gains(judged), str(dice.random())), False
    for pairs in row.rounds:
        mean, (low, _) = at_look(people, judged, scale, order, pairs, clusters, row.skipped)
        if low > 0:
            passed, by_judge = True, measured(judged, scale, clusters)
            if mean > hidden_loss(by_judge, by_judge.units):
                return True, True
    return passed, False


def gains(sides):
    return dict(enumerate((sides[1] - sides[0]).tolist()))


def measured(sides, scale, clusters):
    return measure(*(dict(enumerate(side.tolist())) for side in sides), scale, clusters)


def at_look(people, judged, scale, order, pairs, clusters=None, skipped=0):
    """The verdict's mean and interval at so many labelled pairs, without the cost of whole runs."""
    true, seen = gains(people), gains(judged)
    by_error = sorted(order[: pairs + skipped], key=lambda case: seen[case] - true[case])
    look = latest_look(order, set(by_error[:pairs]))
    labelled = {case: true[case] for case in look.labelled}
    found = estimate(seen, labelled, scale[1] - scale[0], clusters=clusters, skipped=look.skipped)
    level = found.levels(len(order))[len(labelled)]
    if len(labelled) == len(order):
        return found.mean, decide(measured(people, scale, clusters), alpha=level).interval
    return found.mean, found.interval(level)


def simulated(comparisons):
    """Prints its table, and yields the rows that miss their aims."""
    print("\n| Truth | Pairs labelled | Passes the test | DEPLOY | Aim |\n|---|---|---|---|---|")
    for number, row in enumerate(ROWS):
        dice = np.random.default_rng([SEED, number])
        passed, rate = np.mean([ships(row, dice) for _ in range(comparisons)], axis=0)
        aim = f"≥ {row.at_least:.0%}" if row.at_least else ""
        aim = f"≤ {row.at_most:.1%}" if row.at_most < 1 else aim
        rounds = ", ".join(map(str, row.rounds))
        print(f"| {row.title} | {rounds} | {passed:.1%} | {rate:.1%} | {aim} |", flush=True)
        if not row.at_least <= rate <= row.at_most:
            yield row.title


def llmbar(path, samples):
    """A case scores 1 where its first answer wins. The baseline scores 0 throughout."""
    with path.open() as lines:
        rows = list(csv.DictReader(lines))
    print("\n| Judge | Verdict holds the mean | Width | Labels alone | 95% holds | Width | Alone |")
    print("|---" * 7 + "|")
    for number, judge in enumerate(sorted({row["judge"] for row in rows})):
        own, dice = [r for r in rows if r["judge"] == judge], np.random.default_rng([SEED, number])
        people = np.array([row["human"] == "1" for row in own], float)
        orders = [[row[f"winner_order_{o}"] == "1" for row in own] for o in ("ab", "ba")]
        judged, zeros = np.mean(orders, axis=0), np.zeros(len(own))
        found = [
            [_intervals(people, scores, seed) for scores in (judged, zeros)]
            for seed in dice.integers(2**32, size=samples)
        ]
        cells = []
        for kind in range(2):
            helped, alone = (np.array([each[side][kind] for each in found]) for side in range(2))
            holds = np.mean((helped[:, 0] <= people.mean()) & (people.mean() <= helped[:, 1]))
            width, width_alone = np.diff(helped).mean(), np.diff(alone).mean()
            cells.append(f"{holds:.1%} | {width:.2f} | {width_alone:.2f}")
            if holds < 0.95 or (judge == "GPT-4" and width >= width_alone):
                yield judge
        print(f"| {judge} | {' | '.join(cells)} |", flush=True)


def _intervals(people, judged, seed):
    """From 30 labels: the verdict's, which is that of its first look, and a 95% one on all 30."""
    zeros = np.zeros(len(people))
    seen = gains((zeros, judged))
    order = spread_order(seen, str(seed))
    on_all = estimate(seen, {case: float(people[case]) for case in order[:30]}, 1)
    return at_look((zeros, people), (zeros, judged), (0, 1), order, 30)[1], on_all.interval(0.05)


def with_labels(comparisons):
    yield from simulated(comparisons)
    if folder := os.environ.get("SIP_BENCH_TEST_DATA"):
        yield from llmbar(Path(folder) / "scores" / "llmbar_judge_vs_human.csv", comparisons // 2)


if __name__ == "__main__":
    missed = list(with_labels(int(sys.argv[1]) if sys.argv[1:] else 2000))
    sys.exit(f"Missed: {missed}" if missed else 0)
