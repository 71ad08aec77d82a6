"""How often a search ends in DEPLOY, with the whole product and a scripted model over HTTP.

python -m tests.benchmarks.improving missing|helpless|rubric|no_rubric [SEEDS] [CASES]

missing   One rule is missing, which causes 40% of the failures. 5% of the answers slip by chance,
          and a rewrite that is shown the fault mends it half of the time.
helpless  No prompt can help: each is right on its own random half of the cases.
rubric    For `align`: the judge lacks a rule that 30% of the answers break. 20% of its grades are a
          point off, and a rewrite that is shown the fault adds the rule half of the time. CASES
          have both of their answers labelled.
no_rubric The same, but no rewrite ever adds the rule.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import sip_bench
from sip_bench.api.workspace import load_settings
from sip_bench.core.records import Prompt
from sip_bench.runs.options import RunOptions
from sip_bench.store.database import open_database
from tests.fakes.models import ModelServer
from tests.improve.desk import RULE, Desk, labelled_desk
from tests.improve.shop import CAUSE, START, Shop, kind_of, shop_cases
from tests.workspaces import create_suite, run_to_end

VARIANT = {"model": "openai/shop", "judge": "exact"}
CALLS_PER_CASE = 3


def search(suite):
    limit = CALLS_PER_CASE * suite.case_count
    return sip_bench.improve_prompt(suite.id, prompt="start.txt", max_calls=limit, **VARIANT)


def missing(db, models, suite, seed):
    models.answer = Shop(seed, slips=0.05, finds=0.5)
    prompts = {"prompt": Prompt(name="prompt", text=START, source="file")}
    run = run_to_end(db, suite, RunOptions(**VARIANT, prompts=prompts))
    named = {cause.name: cause.cases for cause in sip_bench.explain(run.id).causes}.get(CAUSE, [])
    kinds = [kind_of(int(case[1:])) for case in named]
    return {
        "explain named the group, with all its cases": kinds == ["cents"] * (suite.case_count // 5),
        search(suite).verdict or "nothing found": 1,
    }


def helpless(db, models, suite, seed):
    models.answer = Shop(seed, helpless=True)
    found = search(suite)
    means = found.fields()["tuning_means"]
    rise = means["best"] - means["start"] if means["best"] else 0
    return {
        found.verdict or "nothing found": 1,
        "tuning score rose": rise > 0,
        "sum of rises": rise,
    }


def rubric(db, models, suite, seed, finds=0.5):
    models.answer = Desk(seed, slips=0.2, finds=finds)
    labelled_desk(db, seed, suite.case_count, name := f"desk {seed}")
    found = sip_bench.align(name, max_calls=15 * suite.case_count)
    if found.rubric is None:
        return {"nothing found": 1, "a rewrite was tested": found.after is not None}
    return {"found the rule" if RULE in found.rubric else "found a useless rubric": 1}


def no_rubric(db, models, suite, seed):
    return rubric(db, models, suite, seed, finds=0)


def main(story, seeds=10, cases=200):
    tally = Counter(suites=0)
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ModelServer() as models:
        os.environ.pop("POSTGRES_URL", None)
        os.environ |= {"SIP_BENCH_HOME": folder}
        os.environ |= {"OPENROUTER_BASE_URL": models.url, "OPENROUTER_API_KEY": "local"}
        Path("start.txt").write_text(START)
        with open_database(load_settings()) as db:
            for seed in range(seeds):
                # Other ids, so that other cases are set aside.
                suite = create_suite(db, f"shop {seed}", shop_cases(cases, first=seed * cases))
                tally.update({"suites": 1} | story(db, models, suite, seed))
                models.received.clear()
                print(json.dumps(tally, sort_keys=True), flush=True)


if __name__ == "__main__":
    stories = {story.__name__: story for story in (missing, helpless, rubric, no_rubric)}
    main(stories[sys.argv[1]], *map(int, sys.argv[2:]))
