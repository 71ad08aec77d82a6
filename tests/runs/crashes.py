"""Killing a run at a chosen moment, for the tests and for the benchmark that does it 200 times."""

import json
from collections import Counter

from tests.fakes.models import shape_of
from tests.sums import launch, sum_in, wait_until


def run_arguments(concurrency):
    flags = ["--model", "x/gets-7", "--judge", "x/judge", "--concurrency", concurrency, "--json"]
    return ["run", "--benchmark-id", "sums", *flags]


def kill_and_resume(db, models, *, after_calls, concurrency):
    """Gives the resumed run's report, and how many calls were paid for twice."""
    models.received.clear()
    with launch(*run_arguments(concurrency)) as process:
        wait_until(lambda: len(models.received) >= after_calls or process.poll() is not None)
        process.kill()
    [newest] = db.query("select id from runs order by number desc limit 1")
    # What was being committed at that moment may still land, so this is a lower bound.
    stored = _stored(db, newest["id"])
    out, err = launch("resume", "--run-id", newest["id"], "--json").communicate()
    assert out, err
    twice = paid_twice(models)
    assert not twice & stored
    return json.loads(out), len(twice)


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
