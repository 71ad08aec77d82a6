from pathlib import Path

import pytest

from sip_bench.review import labels
from sip_bench.store import runs, suites, trials
from tests.fakes.models import shape_of
from tests.sums import add_sums, by_skill, sum_in
from tests.workspaces import workspace


def test_six_of_twenty_improving_and_none_worsening_ships(sums, run):
    run("gets-7")
    done = run("gets-10", "--gate", "verdict")
    comparison = done.json["comparison"]
    assert (done.status, comparison["verdict"], comparison["p_value"]) == (0, "DEPLOY", 0.03125)
    assert (len(comparison["improvements"]), comparison["regressions"]) == (6, [])
    assert [(part["name"], part["delta"]) for part in comparison["slices"]] == [
        ("even", pytest.approx(0.2)),
        ("odd", pytest.approx(0.4)),
    ]


@pytest.mark.parametrize(
    ("model", "gate", "verdict", "status"),
    [
        ("gets-3", [], "REJECT", 0),
        ("gets-3", ["--gate", "verdict"], "REJECT", 1),
        ("gets-9", ["--gate", "verdict"], "INCONCLUSIVE", 0),
        ("gets-9", ["--gate", "cases"], "INCONCLUSIVE", 1),
        ("gets-10", ["--gate", "cases"], "INCONCLUSIVE", 0),
    ],
)
def test_gates_decide_the_exit_status(sums, run, model, gate, verdict, status):
    run("gets-10")
    done = run(model, *gate)
    assert (done.json["verdict"], done.status) == (verdict, status)


@pytest.mark.parametrize("gate", ["verdict", "cases"])
def test_no_gate_passes_a_run_that_lacks_its_scores(sums, models, run, gate):
    run("gets-10", "--judge", "judge")
    models.answer = lambda body: "no" if shape_of(body) and sum_in(body) > 9 else by_skill(body)
    done = run("gets-10", "--judge", "judge", "--gate", gate)
    assert (done.json["verdict"], done.status) == ("INCOMPLETE", 1)


def test_an_inconclusive_verdict_says_what_would_settle_it(sums, run):
    run("x/gets-8")
    comparison = run("x/gets-9").json["comparison"]
    more = comparison["more_units_needed"]
    assert comparison["cost_to_settle_usd"] == pytest.approx(more * 0.002)
    assert f"about {more:,} more cases would settle it, for about $" in comparison["reason"]


def test_a_judge_that_gives_one_score_to_all_never_finds_them_equivalent(db, models, run):
    add_sums(db, 80)
    models.answer = lambda body: by_skill(body) if sum_in(body) else ""
    run("gets-10", "--judge", "judge")
    report = run("other", "--judge", "judge").json
    assert report["verdict"] == "INCONCLUSIVE"
    assert "cannot tell these runs apart" in report["reason"]


def test_other_judges_are_not_compared_until_one_run_is_judged_again(sums, models, cli, run):
    baseline = run("gets-3", "--judge", "x/judge").json["run_id"]
    candidate = run("x/gets-10").json
    assert (candidate["verdict"], candidate["comparison"]) == (None, None)
    refused = cli("compare", baseline, candidate["run_id"])
    assert refused.status == 2
    assert "different judges" in refused.err

    before = len(models.chats)
    again = cli("rejudge", "--run-id", candidate["run_id"], "--json").json
    assert (again["verdict"], again["cost_usd"]) == ("DEPLOY", pytest.approx(0.02))
    assert [bool(shape_of(body)) for body in models.chats[before:]] == [True] * 20


def test_a_correction_moves_the_totals_and_the_verdict_until_it_is_cleared(db, sums, cli, run):
    run("gets-7")
    candidate = run("gets-10").json
    stored = runs.find(db, candidate["run_id"])
    [trial] = trials.of_cases(db, stored.id, ["c9"])

    labels.give(workspace(db), stored, trial, 0, "Amina", "A lucky guess")
    report = cli("report", "--run-id", candidate["run_id"], "--json").json
    assert (report["verdict"], report["mean"]) == ("INCONCLUSIVE", 0.95)
    assert "People corrected 1 score; the figures use theirs." in report["notes"]

    labels.withdraw(workspace(db), stored, trial, "Amina")
    assert cli("report", "--run-id", candidate["run_id"], "--json").json == candidate


def test_a_clear_result_stops_early_and_keeps_its_plan_in_later_comparisons(db, models, cli, run):
    add_sums(db, 200)
    models.answer = by_skill
    baseline = run("gets-2").json["run_id"]
    report = run("gets-10", "--stop-early", "--allow", "privacy").json
    assert (report["status"], report["verdict"]) == ("complete", "DEPLOY")
    assert (report["counts"]["total"], len(models.chats)) == (30, 230)
    assert any("stopped early, after 30 of 200" in note for note in report["notes"])
    later = cli("compare", baseline, report["run_id"], "--json").json
    assert (later["verdict"], later["alpha"], later["paired"]) == ("DEPLOY", 0.003, 30)


def test_only_a_loss_stops_a_run_whose_other_cases_might_leak(db, models, run):
    add_sums(db, 70)
    models.answer = by_skill
    run("gets-9")
    worse = run("gets-0", "--stop-early").json
    assert (worse["verdict"], worse["run"]["stopped_early"]) == ("REJECT", True)
    run("gets-0", "--label", "zero", "--reuse")
    better = run("gets-10", "--stop-early", "--reuse", "--baseline", "zero").json
    assert (better["verdict"], better["counts"]["total"]) == ("DEPLOY", 70)


def test_an_unclear_result_runs_to_the_end_at_the_stricter_level(db, models, run):
    add_sums(db, 80)
    models.answer = by_skill
    run("gets-5")
    report = run("gets-5", "--stop-early").json
    assert (report["counts"]["scored"], report["comparison"]["alpha"]) == (80, 0.042)


def test_only_a_person_promotes_and_only_after_deploy(db, sums, cli, run):
    baseline = run("gets-5").json["run_id"]
    Path("better.txt").write_text("gets-10 {{input}}")
    Path("worse.txt").write_text("gets-0 {{input}}")
    better, worse = (
        run("gets-5", "--prompt", f"{n}.txt").json["run_id"] for n in ("better", "worse")
    )
    assert cli("promote", "--run-id", worse).status == 2
    assert suites.find(db, "sums").baseline_id == baseline

    assert cli("promote", "--run-id", better).status == 0
    assert suites.find(db, "sums").baseline_id == better
    assert workspace(db).prompts.resolve(["prompt"])["prompt"].text == "gets-10 {{input}}"


def test_a_person_chooses_the_baseline(sums, cli, run):
    run("gets-0")
    assert cli("baseline", "--run-id", run("gets-10").json["run_id"]).status == 0
    assert run("gets-3").json["verdict"] == "REJECT"


def test_a_report_file_is_the_baseline_on_a_machine_that_never_saw_its_run(db, sums, cli, run):
    Path("main.json").write_text(run("gets-10", "--judge", "judge").out)
    suites.delete(db, sums.id)
    add_sums(db, 20)
    flags = ["--model", "gets-2", "--baseline", "main.json", "--gate", "verdict", "--json"]
    done = cli("run", "--suite", "sums", *flags)
    assert (done.status, done.json["verdict"]) == (1, "REJECT")
    assert suites.find(db, "sums").baseline_id is None

    Path("main.json").unlink()
    assert cli("report", "--run-id", done.json["run_id"], "--json").json["verdict"] == "REJECT"

    assert cli("rejudge", "--run-id", done.json["run_id"], "--json").json["verdict"] == "REJECT"


def test_beating_an_old_baseline_does_not_replace_a_better_new_one(db, sums, cli, run):
    run("gets-0")
    best, good = (run(model).json["run_id"] for model in ("gets-10", "gets-5"))
    assert cli("promote", "--run-id", best).status == 0
    assert "Compare it with that one first" in cli("promote", "--run-id", good).err
    assert suites.find(db, "sums").baseline_id == best


def test_a_stopped_run_keeps_its_gate_and_cannot_be_judged_into_a_verdict(sums, cli, run):
    run("x/gets-10")
    stopped = run("x/gets-2", "--max-cost", 0.0195, "--gate", "verdict")
    assert (stopped.status, stopped.json["counts"]["scored"]) == (3, 19)
    assert cli("rejudge", "--run-id", stopped.json["run_id"]).status == 2
    advice = stopped.err.partition("To go on: sip-benchmark ")[2].split()
    assert cli(*advice, "--max-cost", 1).status == 1
