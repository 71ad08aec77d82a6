import pytest

from sip_bench import api
from sip_bench.core.errors import InputError
from sip_bench.runs.options import RunOptions
from sip_bench.runs.plan import plan_run
from sip_bench.store import database
from tests.fakes.models import completion
from tests.sums import add_sums, by_skill, sum_in
from tests.workspaces import workspace


def test_the_estimate_guesses_first_and_then_learns_from_runs(db, sums, run):
    options = RunOptions(model="openai/gpt-6-luna", judge="openai/gpt-6-luna", repeats=2)
    guess = plan_run(workspace(db), sums, options).estimate
    assert (guess.calls, guess.measured) == (80, False)
    assert "a rough guess" in str(guess)

    run(options.model, "--judge", options.judge)
    learned = plan_run(workspace(db), sums, options).estimate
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


def test_an_unknown_price_is_never_zero_and_a_cap_on_it_is_refused(sums, models, run):
    refused = run("gets-10", "--max-cost", 0.01)
    assert (refused.status, models.chats) == (2, [])
    assert "price of gets-10 is unknown" in refused.err
    assert run("gets-10").json["cost_usd"] is None


def test_ollama_is_free_under_any_cap(sums, run):
    done = run("ollama:gets-10", "--max-cost", 1e-6)
    assert (done.status, done.json["cost_usd"]) == (0, 0)


def test_reused_repeats_stay_distinct_cost_nothing_and_keep_their_latency(db, models, run):
    add_sums(db, 1)
    models.answer = by_skill
    first = run("x/gets-10", "--repeats", 3, "--reuse").json
    assert len(models.chats) == 3
    second = run("x/gets-10", "--repeats", 3, "--reuse").json
    assert (len(models.chats), second["cost_usd"], second["spend"][0]["reused"]) == (3, 0, 3)
    assert [t["latency_ms"] for t in second["trials"]] == [t["latency_ms"] for t in first["trials"]]


def test_reuse_gives_the_baselines_failures_no_second_chance(sums, models, run):
    models.answer = lambda body: "" if sum_in(body) < 8 else by_skill(body)
    run()
    models.answer = by_skill
    report = run("gets-10", "--reuse").json
    assert (report["counts"]["failed"], report["comparison"]["delta"]) == (8, 0)
    assert len(models.chats) == 20


def test_reuse_gives_a_candidates_failures_no_second_chance(sums, models, run):
    run("gets-0")
    models.answer = lambda body: "" if sum_in(body) < 8 else by_skill(body)
    first = run("gets-10").json
    models.answer = by_skill
    assert first["verdict"] == run("gets-10", "--reuse").json["verdict"] == "REJECT"


def test_the_same_name_at_another_address_is_not_reused(sums, models, run, monkeypatch):
    run()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{models.url}/elsewhere")
    run("gets-10", "--reuse")
    assert len(models.chats) == 40


def test_calls_that_turn_dear_pass_the_cap_by_no_more_than_those_in_flight(sums, models, run):
    def answer(body):
        return completion("1", usage={"cost": 0.001 if len(models.chats) == 1 else 0.1})

    models.answer = answer
    stopped = run("x/dear", "--max-cost", 0.01, "--concurrency", 1)
    assert stopped.json["cost_usd"] == pytest.approx(0.101)


def test_a_database_that_cannot_store_calls_is_not_paid_for_without_end(
    db, sums, models, run, monkeypatch
):
    monkeypatch.setattr(database, "RESTART_SECONDS", 0)
    db.query(
        """create function refuse() returns trigger language plpgsql
           as 'begin raise disk_full using message = ''no space left''; end'"""
    )
    db.query("create trigger full_disk before insert on calls execute function refuse()")
    stopped = run("gets-10", "--concurrency", 4)
    assert stopped.status == 3
    assert "no space left" in stopped.err
    assert len(models.chats) <= 4


def test_under_a_cap_started_trials_finish_first_and_resume_asks_for_more(db, sums, run):
    stopped = run("x/gets-10", "--judge", "x/judge", "--max-cost", 0.013).json
    assert (stopped["counts"]["scored"], stopped["cost_usd"]) == (6, pytest.approx(0.012))

    ws = workspace(db)
    found = api.runs.find(ws, stopped["run_id"])
    with pytest.raises(InputError, match="cap is spent"):
        api.experiments.resume(ws, api.experiments.of_run(ws, found), 0.013)
    assert api.runs.cap_to_offer(ws, found) >= 0.04


@pytest.mark.parametrize(
    "reply",
    [
        completion("word " * 600, usage=None),
        completion("word " * 600, usage={"prompt_tokens": -5, "completion_tokens": -5, "cost": -1}),
        completion("word " * 600, usage={"cost": 1e300}),
        completion("", "error", usage={"cost": 0.005}),
    ],
    ids=["no usage", "negative", "absurd", "a billed error"],
)
def test_the_cap_holds_whatever_a_provider_reports(reply, sums, models, run):
    models.answer = lambda body: reply
    stopped = run("openai/gpt-6.1-terra", "--max-cost", 0.012)
    assert (stopped.status, len(models.chats)) == (3, 2)
    assert stopped.json["cost_usd"] == pytest.approx(0.01, rel=0.05)
    assert ("cost is estimated" in str(stopped.json["notes"])) == ("error" not in str(reply))
