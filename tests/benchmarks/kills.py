"""Kills runs, evals and setups at seeded moments, goes on with them, and counts what was lost.

python -m tests.benchmarks.kills [TIMES]

Of every five kills, two are of a run, two of a matrix or its confirmation, and one of a setup.
"""

import json
import os
import random
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from statistics import median

from sip_bench.api.workspace import load_settings
from sip_bench.store.database import open_database
from tests.fakes.models import ModelServer
from tests.runs.crashes import (
    SETUP_IN_FLIGHT,
    check_whole,
    kill_and_eval_again,
    kill_and_resume,
    kill_and_set_up_again,
)
from tests.sums import add_sums, by_skill

CASES = 40
IN_FLIGHT = 8
KINDS = ("setup", "run", "eval", "run", "eval")
LIMITS = {"run": IN_FLIGHT, "eval": 3 * IN_FLIGHT, "setup": SETUP_IN_FLIGHT}


def main(times):
    tally, waits = Counter(), []
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ModelServer() as models:
        os.environ.pop("POSTGRES_URL", None)
        os.environ |= {"SIP_BENCH_HOME": folder, "EMBEDDING_MODEL": "tfidf"}
        os.environ |= {"OPENROUTER_BASE_URL": models.url, "OPENROUTER_API_KEY": "local"}
        with open_database(load_settings()) as db:
            add_sums(db, CASES)
            for seed in range(times):
                dice, kind = random.Random(seed), KINDS[seed % len(KINDS)]
                models.delay = dice.uniform(0.005, 0.05)
                if kind == "run":
                    models.answer = by_skill
                    moment = dice.randint(1, 2 * CASES)
                    report, twice = kill_and_resume(
                        db, models, after_calls=moment, concurrency=IN_FLIGHT, waits=waits
                    )
                    check_whole(report, CASES)
                elif kind == "eval":
                    models.answer = by_skill
                    twice = kill_and_eval_again(
                        models, after_calls=dice.randint(1, 130), concurrency=IN_FLIGHT, seed=seed
                    )
                else:
                    twice = kill_and_set_up_again(
                        db, models, after_calls=dice.randint(1, 40), seed=seed
                    )
                tally[f"{kind}s killed, and whole afterwards"] += 1
                tally[f"{kind} calls paid twice"] += twice
                most = f"most paid twice in one {kind}"
                tally[most] = max(tally[most], twice)
                limit = LIMITS[kind]
                tally[f"{kind}s with more paid twice than may be in flight"] += twice > limit
                print(f"{seed + 1} of {times}: {kind}, {twice} paid twice", file=sys.stderr)
    print(json.dumps(tally, indent=2, sort_keys=True))
    print(f"resume calls again after {median(waits):.1f} s, and {max(waits):.1f} s at worst")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
