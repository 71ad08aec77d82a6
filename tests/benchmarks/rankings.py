"""How often the ranking of simulated votes is wrong, and how real judges agree with people."""

import csv
import os
from itertools import combinations
from pathlib import Path

import numpy as np

from sip_bench.stats.agreement import agreement
from sip_bench.stats.bradley_terry import Game, rank

ROUNDS = 500


def votes(dice, strengths, messages):
    """Each answer has one quality, which decides all of its pairs: votes are not independent."""
    games = []
    for message in range(messages):
        quality = strengths + dice.gumbel(size=len(strengths))
        games += [
            Game(str(i), str(j), float(quality[i] > quality[j]), str(message))
            for i, j in combinations(range(len(strengths)), 2)
        ]
    return games


def simulate(models, messages):
    dice = np.random.default_rng(0)
    unequal = np.linspace(0.75, -0.75, models)
    false_leads, covered, found = 0, 0, 0
    for _ in range(ROUNDS):
        [alike] = rank(votes(dice, np.zeros(models), messages))
        false_leads += any(standing.ahead_of for standing in alike)
        [apart] = rank(votes(dice, unequal, messages))
        covered += sum(s.interval[0] <= unequal[int(s.player)] <= s.interval[1] for s in apart)
        found += any(s.player == "0" and str(models - 1) in s.ahead_of for s in apart)
    print(
        f"{models} models, {messages} messages: false lead {false_leads / ROUNDS:.1%}, "
        f"intervals cover {covered / ROUNDS / models:.1%}, "
        f"best told from worst {found / ROUNDS:.0%}"
    )


def real_judges(path):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    for judge in dict.fromkeys(row["judge"] for row in rows):
        own = [row for row in rows if row["judge"] == judge]
        orders = [(row["winner_order_ab"], row["winner_order_ba"]) for row in own]
        rulings = [one if one == other else "tie" for one, other in orders]
        found = agreement(list(zip(rulings, (row["human"] for row in own), strict=True)))
        print(
            f"{judge}: {found.cases} pairs, changed its mind on {rulings.count('tie')}, "
            f"agreement {found.share:.0%}, kappa {found.kappa:.2f}"
        )


if __name__ == "__main__":
    for size in ((2, 10), (2, 30), (4, 10), (4, 30), (8, 10)):
        simulate(*size)
    if folder := os.environ.get("SIP_BENCH_TEST_DATA"):
        real_judges(Path(folder) / "scores" / "llmbar_judge_vs_human.csv")
