"""Killing a run at a chosen moment, for the tests and for the benchmark that does it 200 times."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sip_bench.store import suites
from tests.fakes.models import shape_of, text_of
from tests.forks import launch
from tests.sums import sum_in, wait_until

SETUP_IN_FLIGHT = 16
MATRIX_CASES = 50


def run_arguments(concurrency):
    flags = ["--model", "x/gets-7", "--judge", "x/judge", "--concurrency", concurrency, "--json"]
    return ["run", "--suite", "sums", *flags]


def kill_and_resume(db, models, *, after_calls, concurrency, waits=None):
    """Gives the resumed run's report, and how many calls were paid for twice.

    The seconds from starting `resume` to its first call are added to `waits`.
    """
    models.received.clear()
    with launch(*run_arguments(concurrency)) as process:
        wait_until(lambda: len(models.received) >= after_calls or process.poll() is not None)
        process.kill()
    [newest] = db.query("select id from runs order by number desc limit 1")
    # What was being committed at that moment may still land, so this is a lower bound.
    stored = _stored(db, newest["id"])
    before, started = len(models.received), time.perf_counter()
    resuming = launch("resume", "--run-id", newest["id"], "--json")
    with ThreadPoolExecutor(1) as aside:
        ended = aside.submit(resuming.communicate)
        wait_until(lambda: len(models.received) > before or ended.done())
        if waits is not None and len(models.received) > before:
            waits.append(time.perf_counter() - started)
    out, err = ended.result()
    assert out, err
    twice = paid_twice(models)
    assert not twice & stored
    return json.loads(out), len(twice)


def kill_and_set_up_again(db, models, *, after_calls, seed):
    """Gives how many calls were paid for twice. The seed makes the requests new ones."""
    videos = [
        {
            "title": f"Video {seed}-{n}",
            "views": 100 + n * 37 % 101,
            "date": f"{2010 + n // 10}-{1 + n % 10:02}-20",
        }
        for n in range(100)
    ]
    Path("videos.json").write_text(json.dumps(videos))
    name = f"videos {seed}"
    setup = ["setup", "--name", name, "--channels", "videos.json", "--cases-per-tier", 20]
    setup += ["--model", "x/writer", "--json"]
    models.received.clear()
    models.answer = lambda body: None
    with launch(*setup) as process:
        wait_until(lambda: len(models.received) >= after_calls or process.poll() is not None)
        process.kill()
    made = [suite.case_count for suite in suites.newest_first(db) if suite.name == name]
    assert made in ([], [40])
    out, err = launch(*setup).communicate()
    assert out, err
    assert len(json.loads(out)["cases"]) == 40
    sent = Counter(map(text_of, models.chats))
    assert len(sent) == 40
    return sent.total() - len(sent)


def kill_and_eval_again(models, *, after_calls, concurrency, seed):
    """Kills a matrix, or its winner's confirmation. Gives how many calls were paid for twice."""
    for skill in (3, 4, 10):
        Path(f"{skill}.txt").write_text(f"gets-{skill}, as of {seed}")
    Path("sip-benchmark.toml").write_text(
        f"""[experiments.matrix]
        cases = "matrix.csv"
        judge = "number"
        holdout = 0.4
        concurrency = {concurrency}
        baseline = {{ model = "x/m", prompt = "3.txt" }}
        candidates = [{{ prompt = ["4.txt", "10.txt"] }}]"""
    )
    rows = (f"Matrix: What is {n} + 1?,{n + 1}" for n in range(MATRIX_CASES))
    Path("matrix.csv").write_text("\n".join(["question,expected", *rows]))
    models.received.clear()
    with launch("eval") as process:
        wait_until(lambda: len(models.chats) >= after_calls or process.poll() is not None)
        process.kill()
    out, err = launch("eval", "--json").communicate()
    assert out, err
    whole, sent = json.loads(out), Counter(map(text_of, models.chats))
    [confirmation] = whole["confirmations"]
    assert (whole["status"], whole["winner"]) == ("complete", "x/m, 10.txt"), whole["reason"]
    for report in (whole["baseline"], *whole["candidates"], confirmation):
        assert report["counts"]["scored"] == report["counts"]["total"]
    assert [report["comparison"]["attempt"] for report in whole["candidates"]] == [1, 1]
    assert len(sent) == 3 * MATRIX_CASES - confirmation["counts"]["total"]
    return sent.total() - len(sent)


def paid_twice(models):
    sent = Counter((f"c{sum_in(body)}", bool(shape_of(body))) for body in models.chats)
    return {call for call, times in sent.items() if times > 1}


def check_whole(report, cases):
    """Every trial once, with the totals of a run that nothing disturbed."""
    assert report["status"] == "complete"
    assert [trial["case_id"] for trial in report["trials"]] == [f"c{n}" for n in range(cases)]
    assert report["counts"] == {"total": cases, "scored": cases, "failed": 0, "unscored": 0}
    assert round(report["mean"], 9) == round(0.7 * 9 + 0.3 * 3, 9)
    assert [part["calls"] for part in report["spend"]] == [cases, cases]
    assert round(report["cost_usd"], 9) == round(0.002 * cases, 9)


def _stored(db, run_id):
    rows = db.query("select case_id, step from calls where run_id = %(run)s", run=run_id)
    return {(row["case_id"], row["step"] == "judge") for row in rows}
