"""Holds seeded runs to a given cap, against growing replies, timeouts and kills.

python -m tests.benchmarks.caps [RUNS]

The server keeps its own bill of every request that reaches it, whether it is answered or not.
"""

import logging
import os
import random
import sys
import tempfile
import threading
import time
from contextlib import chdir
from pathlib import Path
from statistics import median
from typing import NamedTuple

from sip_bench.api.workspace import load_settings
from sip_bench.experiments import planning, running
from sip_bench.llm import retries
from sip_bench.runs.options import RunOptions
from sip_bench.store import experiments, jobs
from sip_bench.store.database import open_database
from tests.fakes.models import ModelServer, completion, shape_of
from tests.forks import launch
from tests.sums import add_sums, wait_until
from tests.workspaces import workspace

CASES = 200
PROMPT_TOKENS, REPLY_LIMIT = 50, 8192
INPUT_USD, OUTPUT_USD = 0.25, 1
"""For a million tokens."""
TIMEOUT_SECONDS = 0.5
PROJECT = """[providers.priced]
url = "{url}"
price = {{ input = {input}, output = {output} }}
"""


class Billed(NamedTuple):
    is_judge: bool
    usd: float


class Provider:
    """Its replies grow steadily or jump, and some of them come too late."""

    def __init__(self, dice):
        self.bill = []
        self._dice, self._turn = dice, threading.Lock()
        self._growth = dice.choice([1, 1.05, 1.2])
        self._jumps_at = dice.choice([5, 20, 10**9]) if self._growth > 1 else dice.randint(2, 40)
        self._late = dice.choice([0, 0.05, 0.3])

    def __call__(self, body):
        with self._turn:
            number = len(self.bill)
            usual = 6000 if number >= self._jumps_at else 30 * self._growth**number
            tokens = min(REPLY_LIMIT, round(usual * self._dice.uniform(0.5, 1.4)))
            usd = (PROMPT_TOKENS * INPUT_USD + tokens * OUTPUT_USD) / 1e6
            self.bill.append(Billed(bool(shape_of(body)), usd))
            is_late, wait = self._dice.random() < self._late, self._dice.uniform(0.005, 0.04)
        time.sleep(TIMEOUT_SECONDS + 0.2 if is_late else wait)
        usage = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": tokens, "cost": usd}
        return completion(f'{{"reason": "#{number}#", "score": 5}}', usage=usage)


class Outcome(NamedTuple):
    over: float
    """How far the server's bill passed the cap, in units of its costliest call."""
    over_foreseeable: float
    """The same, with each lost call billed no higher than the highest price that was seen."""
    lost: int
    shown: int
    used: float


def one_run(db, suite, models, seed):
    dice = random.Random(seed)
    provider = models.answer = Provider(dice)
    model, cap = dice.choice(["priced:m", "x/unlisted"]), dice.uniform(0.03, 0.25)
    judge = dice.choice(["number", model])
    options = RunOptions(model=model, judge=judge, concurrency=dice.choice([4, 32]), max_cost=cap)
    candidates = [options.model_copy(update={"seed": n}) for n in range(dice.choice([1, 1, 3]))]
    ws = workspace(db)
    experiment = running.submit(ws, planning.plan(ws, suite, candidates))
    if seed % 2:
        run_id, moment = jobs.find(db, experiment.job_id).run_ids[0], dice.randint(1, 20)
        with launch("resume", "--run-id", run_id) as process:
            wait_until(lambda: len(provider.bill) >= moment or process.poll() is not None)
            process.kill()
        wait_until(lambda: not db.query("select from pg_locks where locktype = 'advisory'"))
        running.reopen(ws, experiments.find(db, experiment.id))
    running.work(ws, experiment, threading.Event(), lambda *_: None)
    return audited(db, jobs.find(db, experiment.job_id), provider.bill, cap)


def audited(db, job, bill, cap):
    rows = db.query("select reply from calls where job_id = %(id)s", id=job.id)
    stored = {int(row["reply"].split("#")[1]) for row in rows}
    seen = {
        kind: max((bill[n].usd for n in stored if bill[n].is_judge == kind), default=0)
        for kind in (False, True)
    }
    whole, one_call = sum(call.usd for call in bill), max(call.usd for call in bill)
    foreseeable = sum(min(call.usd, seen[call.is_judge]) for call in bill)
    overs = ((total - cap) / one_call for total in (whole, foreseeable))
    return Outcome(*overs, len(bill) - len(stored), job.lost_calls, whole / cap)


def main(times):
    logging.disable()
    retries.FIRST_PAUSE_SECONDS = 0.01
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ModelServer() as models:
        os.environ.pop("POSTGRES_URL", None)
        os.environ |= {"SIP_BENCH_HOME": folder, "SIP_BENCH_TIMEOUT": str(TIMEOUT_SECONDS)}
        os.environ |= {"OPENROUTER_BASE_URL": models.url, "OPENROUTER_API_KEY": "local"}
        project = PROJECT.format(url=models.url, input=INPUT_USD, output=OUTPUT_USD)
        Path("sip-benchmark.toml").write_text(project)
        with open_database(load_settings()) as db:
            outcomes = []
            for seed in range(times):
                outcomes.append(one_run(db, add_sums(db, CASES, f"s{seed}"), models, seed))
                print(seed, outcomes[-1], file=sys.stderr)
    over, foreseeable, lost, shown, used = zip(*outcomes, strict=True)
    print(f"{times} runs, {times // 2} of them killed once. {sum(lost)} calls were lost.")
    print(f"Shown as possibly billed: {sum(shown)}.", end=" ")
    print(f"Runs that show fewer than they lost: {sum(o.shown < o.lost for o in outcomes)}.")
    for title, figures in [("Apart from lost calls above any seen", foreseeable), ("All", over)]:
        past = sum(each > 1 + 1e-9 for each in figures)
        print(f"{title}: {past} pass the cap by over one call; the worst by {max(figures):.2f}.")
    print(f"The median run spent {median(used):.0%} of its cap.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
