"""Real processes and real PostgreSQL. The model server holds calls, so no test needs a clock."""

import itertools
import json
import os
import random
import signal
import threading

import psutil
import pytest

from sip_bench.api.workspace import load_settings
from sip_bench.core.errors import InputError
from sip_bench.runs.advance import advance
from sip_bench.runs.lifecycle import cancel
from sip_bench.runs.options import RunOptions
from sip_bench.store import leases, runs, suites, workers
from sip_bench.store.database import open_database
from tests.forks import launch
from tests.runs.crashes import (
    check_whole,
    kill_and_resume,
    kill_and_set_up_again,
    paid_twice,
    run_arguments,
)
from tests.sums import add_sums, by_skill, wait_until, write_sums
from tests.workspaces import start_in_background, workspace

CASES = 40
IN_FLIGHT = 4


@pytest.fixture
def gate(models):
    """After ten calls, the others hang until this is set."""
    opened, calls = threading.Event(), itertools.count()

    def answer(body):
        if next(calls) >= 10:
            opened.wait()
        return by_skill(body)

    models.answer = answer
    yield opened
    opened.set()


def start_and_hold(db, models):
    process = launch(*run_arguments(IN_FLIGHT))
    wait_until(lambda: len(models.received) == 10 + IN_FLIGHT, process)
    return process, runs.newest_first(db)[0].id


def finished(process):
    out, err = process.communicate()
    assert "Traceback" not in err
    return process.returncode, json.loads(out), err


@pytest.mark.parametrize("seed", [1, 2])
def test_a_killed_run_resumes_whole_paying_again_only_for_calls_in_flight(db, models, seed):
    add_sums(db, CASES)
    models.answer, models.delay = by_skill, 0.02
    moment = random.Random(seed).randint(1, 2 * CASES)
    report, twice = kill_and_resume(db, models, after_calls=moment, concurrency=IN_FLIGHT)
    check_whole(report, CASES)
    assert twice <= IN_FLIGHT


def test_a_call_keeps_its_slot_until_it_is_committed(db, models, gate):
    add_sums(db, CASES)
    process, run_id = start_and_hold(db, models)
    wait_until(lambda: len(db.query("select from calls")) == 10, process)
    blocked = """from pg_locks where relation = 'calls'::regclass and not granted
                 and database = (select oid from pg_database where datname = current_database())"""
    with db.connect() as blocker, blocker.transaction():
        blocker.execute("lock table calls in share mode")
        gate.set()
        wait_until(lambda: db.query(f"select {blocked}"), process)
        process.kill()
        process.communicate()
        # Or the server would finish the write that it was sent.
        blocker.execute(f"select pg_terminate_backend(pid, 10000) {blocked}")
    assert len(models.received) == 10 + IN_FLIGHT

    check_whole(finished(launch("resume", "--run-id", run_id, "--json"))[1], CASES)
    assert len(paid_twice(models)) == IN_FLIGHT


def test_a_killed_setup_leaves_no_half_made_suite_and_keeps_its_finished_calls(db, models):
    models.delay = 0.2
    assert kill_and_set_up_again(db, models, after_calls=38, seed=0) < 38 - 1


def test_a_dead_process_is_known_to_be_dead(db, models, gate):
    add_sums(db, CASES)
    process, run_id = start_and_hold(db, models)
    assert runs.find(db, run_id).status == "running"
    process.kill()
    process.communicate()
    wait_until(lambda: runs.find(db, run_id).status == "stopped")


@pytest.mark.parametrize("how", ["Ctrl-C", "cancel"])
@pytest.mark.posix
def test_stopping_keeps_the_calls_in_flight_and_starts_no_more(db, models, gate, cli, how):
    add_sums(db, CASES)
    process, run_id = start_and_hold(db, models)
    if how == "cancel":
        assert cli("cancel", "--run-id", run_id).status == 0
        assert "was cancelled" in "".join(itertools.islice(process.stderr, 2))
    else:
        os.killpg(process.pid, signal.SIGINT)
        wait_until(lambda: runs.find(db, run_id).status == "stopped")
    sent = len(models.received)
    gate.set()

    status, report, said = finished(process)
    assert (status, report["status"]) == (3, "cancelled" if how == "cancel" else "stopped")
    assert f"sip-benchmark resume --run-id {run_id}" in said
    assert sum(part["calls"] for part in report["spend"]) == len(models.received) == sent

    check_whole(cli("resume", "--run-id", run_id, "--json").json, CASES)
    assert not paid_twice(models)


def test_workers_share_a_run_within_its_concurrency_and_take_over_from_the_dead(
    db, models, cli, monkeypatch, closed_url
):
    add_sums(db, 200)
    models.answer, models.delay = by_skill, 0.05
    helpers = [launch("worker"), launch("worker")]
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("OPENROUTER_BASE_URL", closed_url)
        stranger = launch("worker")
    try:
        wait_until(lambda: len(workers.names(db)) == 3, *helpers, stranger)
        models.delay = 0.5
        with launch(*run_arguments(6)) as owner:
            # One that dies as it takes its first job is given up only after 30 s of silence.
            at_work = "select slots from leases where worker_id is not null"
            wait_until(lambda: [row["slots"] for row in db.query(at_work)] == [2, 2, 2], owner)
            wait_until(lambda: len(models.received) > 12, owner)
            peak, [run_id] = models.peak_in_flight, leases.workers_by_run(db)
            owner.kill()
        helpers[0].kill()
        models.delay = 0
        wait_until(lambda: runs.find(db, run_id).status == "complete", helpers[1])
    finally:
        for process in (*helpers, stranger):
            process.terminate()
        said = [process.communicate()[1] for process in (*helpers, stranger)]

    check_whole(cli("report", "--run-id", run_id, "--json").json, 200)
    assert peak <= 6
    assert len(paid_twice(models)) <= 4
    assert (helpers[1].returncode, stranger.returncode) == (0, 0)
    assert "Not joining" in said[2]


def test_an_idle_worker_leaves_a_busy_ones_trials_alone(db, models, gate):
    suite = add_sums(db, 16)
    run = start_in_background(db, suite, RunOptions(model="gets-7", judge="number"))
    wait_until(lambda: len(models.received) == 16)
    jobs = db.query("select id from procrastinate_jobs")
    advance(workspace(db), run.id, [])
    assert all(job in jobs for job in db.query("select id from procrastinate_jobs"))
    with pytest.raises(InputError, match="Cancel it first"):
        suites.delete(db, suite.id)
    gate.set()
    wait_until(lambda: not leases.workers_by_run(db))
    assert (runs.find(db, run.id).status, len(models.received)) == ("complete", 16)


@pytest.mark.posix
def test_a_run_outlasts_a_restart_of_postgres(models, gate):
    settings = load_settings()
    with open_database(settings) as db:
        add_sums(db, CASES)
        process, _ = start_and_hold(db, models)
        pid = int((settings.home / "postgres" / "postmaster.pid").read_text().split()[0])
        os.kill(pid, signal.SIGQUIT)  # an immediate shutdown, with recovery at the next start
        gate.set()
        status, report, _ = finished(process)
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie"
    assert status == 0
    check_whole(report, CASES)
    assert not paid_twice(models)


def test_commands_may_start_at_the_same_moment_on_a_fresh_data_folder(cli):
    file = write_sums(3)
    started = [launch("setup", "--name", f"suite {n}", "--cases", file, "--json") for n in range(3)]
    assert [finished(process)[0] for process in started] == [0, 0, 0]
    assert not (load_settings().home / "postgres" / "postmaster.pid").exists()
    assert len(cli("list", "--json").json["benchmarks"]) == 3


def test_a_double_click_starts_one_run_and_a_large_one_does_not_starve_a_small_one(db, models):
    released = threading.Event()
    models.answer = lambda body: (body["model"] == "quick" or released.wait()) and by_skill(body)
    large, small = add_sums(db, 300), add_sums(db, 3, "small")

    def click(suite, model):
        options = RunOptions(model=model, judge="number", concurrency=8)
        return start_in_background(db, suite, options).id

    try:
        slow = click(large, "slow")
        assert click(large, "slow") == slow
        quick = click(small, "quick")
        wait_until(lambda: runs.find(db, quick).status == "complete")
        cancel(workspace(db), runs.find(db, slow))
    finally:
        released.set()
    wait_until(lambda: not leases.workers_by_run(db))
    assert len(runs.newest_first(db)) == 2
