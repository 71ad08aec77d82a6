"""How soon a losing candidate is dropped, and how often an equal one is, on 300 cases.

python -m tests.benchmarks.losers [TIMES]

Scores are from 1 to 10. An edit's lasting effect on a case has SD 1, and each run adds 0.5.
"""

import random
import sys
from statistics import fmean

from sip_bench.stats import stopping

CASES = 300


def share_run(change, dice):
    def score(mean):
        return min(10, max(1, dice.gauss(mean, 0.5)))

    levels = [dice.gauss(5.5, 1) for _ in range(CASES)]
    before = [score(level) for level in levels]
    after = [score(level + dice.gauss(change, 1)) for level in levels]
    for look in stopping.plan_drops(CASES):
        sides = ({f"c{n}": side[n] for n in range(look)} for side in (before, after))
        if stopping.settled(*sides, (1, 10), losses_only=True):
            return look / CASES
    return 1


def main(times):
    dice = random.Random(0)
    worse, equal = ([share_run(change, dice) for _ in range(times)] for change in (-1, 0))
    print(f"Worse by 1 point: {fmean(worse):.1%} of its calls on average, {max(worse):.0%} at most")
    print(f"Equal: dropped {fmean(share < 1 for share in equal):.2%} of the time")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
