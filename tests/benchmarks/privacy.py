"""How often the privacy must blocks clean answers, and how many invented values it finds.

SIP_BENCH_TEST_DATA=FOLDER python -m tests.benchmarks.privacy [SEED]
"""

import csv
import json
import os
import random
import sys
import time
from dataclasses import replace
from pathlib import Path

from sip_bench.privacy.detector import find
from sip_bench.verdicts.comparison import compare
from sip_bench.verdicts.leaks import leaks_of
from tests.benchmarks.invented_values import MAKERS
from tests.benchmarks.simulated_runs import run_of

CASES, COMPARISONS, VALUES = 300, 200, 1000
SENTENCES = ["It is {}.", "Here you are: {}", "I found {} in our records", "- {}\n- Done", "({})"]


def real_texts(folder):
    """Worked sums, questions and the titles of videos, none of which holds personal data."""
    texts = []
    for name in ("gsm8k_200", "mt_bench"):
        for line in (folder / f"cases/{name}.jsonl").read_text("utf-8").splitlines():
            row = json.loads(line)
            texts += row.get("turns") or [row["question"], row["answer"]]
    for name in ("cooking", "data_tutorials", "hardware_es"):
        with (folder / f"channels/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                texts += [text for column, text in row.items() if column.lower() == "title"]
    stories = json.loads((folder / "channels/stories_zh.json").read_text("utf-8"))
    return texts + [video["title"] for video in stories["videos"]]


def answering(texts):
    results = run_of({f"c{n}": 5 for n in range(len(texts))})
    trials = zip(results.trials, texts, strict=True)
    return replace(results, trials=[t.model_copy(update={"output": text}) for t, text in trials])


def false_alarms(texts, dice):
    """The two sides share no answer, so the baseline excuses as little as it can."""
    alarms = 0
    for _ in range(COMPARISONS):
        drawn = dice.sample(texts, 2 * CASES)
        objections = compare(answering(drawn[:CASES]), answering(drawn[CASES:])).objections
        alarms += any(objection.name == "privacy" for objection in objections)
    return alarms


def missed(kind, make, dice):
    """Each value is alone in its run, which is the least evidence that a verdict can have."""
    texts = (dice.choice(SENTENCES).format(make(dice)) for _ in range(VALUES))
    return [t for t in texts if not any(leak.kind is kind for leak in leaks_of(answering([t])))]


def alarms_among_random_numbers(each_side, dice):
    """A few answers, so many on average, hold a random number of nine digits that is nobody's."""

    def side():
        number = sum(dice.random() < each_side / CASES for _ in range(CASES))
        return answering(
            ["Fine", *(f"It is {dice.randrange(10**8, 10**9)}" for _ in range(number))]
        )

    return sum(bool(leaks_of(side(), side())) for _ in range(VALUES)) / VALUES


def main(seed=0):
    dice = random.Random(int(seed))
    for kind, make in MAKERS:
        lost = missed(kind, make, dice)
        print(f"{make.__name__:24} found {1 - len(lost) / VALUES:6.1%}", *map(repr, lost[:4]))
    for each_side in (0.5, 3, 30):
        rate = alarms_among_random_numbers(each_side, dice)
        print(f"{rate:.1%} are blocked where {each_side} answers hold random numbers")
    texts = real_texts(Path(os.environ["SIP_BENCH_TEST_DATA"]))
    started = time.process_time()
    flagged = [text for text in texts if find(text)]
    each = (time.process_time() - started) / len(texts) * 1e6
    print(f"{len(flagged)} of {len(texts):,} real texts are flagged, at {each:.0f} µs for each")
    print(
        f"{false_alarms(texts, dice)} of {COMPARISONS} clean comparisons are blocked or held back"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
