import pytest

from sip_bench.runs.options import RunOptions
from sip_bench.runs.plan import plan_run
from sip_bench.settings import Settings
from tests.sums import add_sums, by_skill


def test_the_estimate_guesses_first_and_then_learns_from_runs(db, sums, run):
    options = RunOptions(model="openai/gpt-6-luna", judge="openai/gpt-6-luna", repeats=2)
    guess = plan_run(db, Settings.load(), sums, options).estimate
    assert (guess.calls, guess.measured) == (80, False)
    assert "a rough guess" in str(guess)

    run(options.model, "--judge", options.judge)
    learned = plan_run(db, Settings.load(), sums, options).estimate
    assert (learned.measured, learned.cost_usd) == (True, pytest.approx(0.08))


def test_a_cap_reserves_for_calls_in_flight_and_resume_takes_a_higher_one(sums, models, cli, run):
    models.delay = 0.02
    stopped = run("x/gets-10", "--max-cost", 0.0075)
    run_id = stopped.json["run_id"]
    assert (stopped.status, stopped.json["status"]) == (3, "stopped")
    assert (stopped.json["cost_usd"], len(models.chats)) == (pytest.approx(0.007), 7)
    assert "higher cap" in stopped.err

    resumed = cli("resume", "--run-id", run_id, "--max-cost", 0.02, "--json")
    assert (resumed.status, resumed.json["cost_usd"]) == (0, pytest.approx(0.02))
    assert len(models.chats) == 20


def test_resuming_under_a_spent_cap_pays_for_nothing(sums, models, cli, run):
    run_id = run("x/gets-10", "--max-cost", 0.0075).json["run_id"]
    assert cli("resume", "--run-id", run_id).status == 3
    assert len(models.chats) == 7


def test_an_unknown_price_is_never_zero_and_a_cap_is_not_promised(sums, run):
    done = run("ollama:gets-10", "--max-cost", 1)
    assert (done.status, done.json["cost_usd"]) == (0, None)
    assert "cap cannot be promised" in done.err.partition("Trials")[0]


def test_reused_repeats_stay_distinct_cost_nothing_and_keep_their_latency(db, models, run):
    add_sums(db, 1)
    models.answer = by_skill
    first = run("x/gets-10", "--repeats", 3, "--reuse").json
    assert len(models.chats) == 3
    second = run("x/gets-10", "--repeats", 3, "--reuse").json
    assert (len(models.chats), second["cost_usd"], second["spend"][0]["reused"]) == (3, 0, 3)
    assert [t["latency_ms"] for t in second["trials"]] == [t["latency_ms"] for t in first["trials"]]
