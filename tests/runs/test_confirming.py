import time
from collections import Counter
from pathlib import Path

import pytest

from sip_bench import api
from sip_bench.ui import loading
from tests.sums import by_skill, sum_in, write_sums
from tests.workspaces import workspace


@pytest.fixture
def setup(db, models, cli):
    """Gives the numbers of the sums that are held out."""
    models.answer = by_skill

    def make(cases, *flags):
        made = cli("setup", "--cases", write_sums(cases), "--json", *flags).json
        return {int(case["id"][1:]) for case in made["cases"] if case["held_out"]}

    return make


def test_only_a_confirmation_sees_the_held_out_cases(setup, models, run, cli):
    held = setup(50, "--name", "sums", "--holdout", "0.3")
    run("gets-1")
    done = run("gets-10")
    winner = done.json["run_id"]
    assert held.isdisjoint(map(sum_in, models.chats))
    assert not any(f'"c{n}"' in done.out or f"is {n} +" in done.out for n in held)

    before = len(models.chats)
    confirmed = cli("confirm", "--run-id", winner, "--gate", "deploy", "--json")
    assert (confirmed.status, confirmed.json["held_out_uses"]) == (0, 1)
    assert sorted(map(sum_in, models.chats[before:])) == sorted([*held] * 2)
    assert cli("confirm", "--run-id", winner, "--json").json["held_out_uses"] == 2
    assert cli("baseline", "--run-id", confirmed.json["run_id"]).status == 2

    promoted = cli("promote", "--run-id", confirmed.json["run_id"]).err
    assert (f"Run {winner} is now" in promoted, "unconfirmed" in promoted) == (True, False)
    assert held < setup(70, "--suite", "sums")


def test_a_win_that_was_tuned_to_the_suite_is_not_confirmed(db, setup, models, run, cli):
    held = setup(40, "--name", "sums", "--holdout", "0.3")
    models.answer = lambda body: (
        "0" if body["model"] == "tuned" and sum_in(body) in held else by_skill(body)
    )
    run("gets-3")
    winner, ws = run("tuned").json["run_id"], workspace(db)
    assert loading.report(ws, api.runs.find(ws, winner)).verdict == "DEPLOY"
    assert cli("confirm", "--run-id", winner, "--gate", "deploy").status == 1
    assert loading.report(ws, api.runs.find(ws, winner)).verdict == "REJECT"
    again = run("tuned", "--gate", "verdict")
    assert (again.status, again.json["verdict"]) == (1, "REJECT")
    for command in ("promote", "confirm"):
        refused = cli(command, "--run-id", winner)
        assert (refused.status, "rejected it" in refused.err) == (2, True)


def test_a_case_that_a_run_has_seen_is_never_held_out(setup, run, cli):
    setup(30, "--name", "sums")
    run("gets-1")
    assert setup(30, "--name", "under another name", "--holdout", "0.4") == set()
    held = setup(60, "--name", "sums", "--holdout", "0.4")
    assert held
    assert min(held) >= 30
    done = run("gets-10", "--gate", "deploy")
    assert (done.status, done.json["comparison"]["missing"]) == (0, [])


def test_a_reworded_case_is_not_held_out_under_its_new_id(db, models, run, cli):
    def held_out(reworded):
        rows = [f"{'So: ' if n in reworded else ''}What is {n} + 1?,{n + 1}" for n in range(40)]
        Path("sums.csv").write_text("\n".join(["question,expected", *rows]))
        made = cli("setup", "--name", "sums", "--cases", "sums.csv", "--holdout", "0.3", "--json")
        return {n for n, case in enumerate(made.json["cases"]) if case["held_out"]}

    models.answer = by_skill
    held = held_out(())
    run("gets-1")
    assert held_out(set(range(40)) - held) == held


def test_one_cap_covers_both_sides_and_both_are_resumed(setup, models, run, cli):
    setup(12, "--name", "sums")
    run("x/gets-1")
    winner, before = run("x/gets-10").json["run_id"], len(models.chats)
    stopped = cli("confirm", "--run-id", winner, "--max-cost", "0.01", "--json")
    sent = Counter(chat["model"] for chat in models.chats[before:])
    # Only a late side's first call, whose price nobody knows yet, may pass the cap.
    first_call_alone = 1 in sent.values()
    assert (stopped.status, sent.total() - first_call_alone <= 10) == (3, True)
    resumed = cli("resume", "--run-id", stopped.json["run_id"], "--max-cost", "1", "--json")
    assert (resumed.json["verdict"], len(models.chats) - before) == ("DEPLOY", 24)


def test_latency_blocks_only_runs_that_were_made_side_by_side(setup, models, run, cli):
    def answer(body):
        time.sleep(1.0 * (body["model"] == "slow"))
        return by_skill(body)

    setup(12, "--name", "sums")
    models.answer = answer
    run("gets-1")
    apart = run("slow", "--guard", "latency").json
    assert (apart["verdict"], apart["comparison"]["held_by"]) == ("INCONCLUSIVE", ["latency"])
    assert apart["comparison"]["next_step"]["action"] == "confirm"
    together = cli("confirm", "--run-id", apart["run_id"], "--json").json
    assert together["comparison"]["blocked_by"] == ["latency"]


def test_what_cannot_be_confirmed_is_refused_before_a_call(setup, models, run, cli):
    setup(20, "--name", "sums", "--holdout", "0.1")
    first, second = (run(model).json["run_id"] for model in ("gets-1", "gets-10"))
    Path("agent.py").write_text("def answer(case):\n    return '1'\n")
    cli("setup", "--name", "own", "--cases", write_sums(6))
    own = ["run", "--suite", "own", "--target", "python:agent:answer", "--judge", "number"]
    _, same_code = (cli(*own, "--json").json["run_id"] for _ in range(2))
    before = len(models.chats)
    for run_id, words in [
        (first, "has no baseline"),
        (second, "hold out a larger share"),
        (same_code, "an address of its own"),
    ]:
        done = cli("confirm", "--run-id", run_id)
        assert (done.status, words in done.err, len(models.chats)) == (2, True, before)
    assert cli("setup", "--name", "x", "--cases", "sums.csv", "--holdout", "30").status == 2
