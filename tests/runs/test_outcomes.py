import itertools
from pathlib import Path

import pytest

from sip_bench.store import suites
from tests.fakes.models import completion, error, shape_of
from tests.sums import add_sums, by_skill, sum_in


def test_the_first_complete_run_becomes_the_baseline_and_writes_its_reports(db, sums, run):
    done = run("gets-7")
    report = done.json
    assert (done.status, report["status"], report["verdict"]) == (0, "complete", "BASELINE")
    assert report["counts"] == {"total": 20, "scored": 20, "failed": 0, "unscored": 0}
    assert (report["mean"], report["comparison"]) == (pytest.approx(0.7), None)
    assert report["trimmed_mean"] == pytest.approx(13 / 18)
    assert suites.find(db, "sums").baseline_id == report["run_id"]
    written = {path.name for path in Path("reports").iterdir()}
    assert written == {f"benchmark-{report['run_id']}.{suffix}" for suffix in ("md", "json")}


def test_an_empty_answer_fails_at_the_lowest_score_and_its_cost_counts(sums, models, run):
    models.answer = lambda body: completion("", "length") if sum_in(body) == 3 else by_skill(body)
    report = run("x/gets-10", "--judge", "x/judge").json
    assert report["counts"] == {"total": 20, "scored": 19, "failed": 1, "unscored": 0}
    [failed] = [trial for trial in report["trials"] if trial["outcome"] == "failed"]
    assert (failed["case_id"], failed["score"]) == ("c3", 1)
    assert "cut off" in failed["error"]
    assert report["mean"] == pytest.approx((19 * 9 + 1) / 20)
    assert report["cost_usd"] == pytest.approx(0.039)


def test_an_unreadable_judge_is_asked_again_at_the_end_without_the_target(sums, models, run):
    replies = itertools.count()

    def answer(body):
        stumbles = shape_of(body) and sum_in(body) == 3 and next(replies) < 2
        return "looks fine" if stumbles else by_skill(body)

    models.answer = answer
    assert run("gets-10", "--judge", "judge").json["counts"]["scored"] == 20
    assert sum(not shape_of(body) for body in models.chats) == 20


def test_one_scored_of_ten_is_incomplete_everywhere_and_resume_finishes_it(db, models, cli, run):
    add_sums(db, 10)
    models.answer = lambda body: "no" if shape_of(body) and sum_in(body) else by_skill(body)
    first = run("gets-10", "--judge", "judge")
    run_id = first.json["run_id"]
    assert (first.status, first.json["verdict"]) == (3, "INCOMPLETE")
    assert suites.find(db, "sums").baseline_id is None
    for text in (first.err, cli("list").out, cli("report", "--run-id", run_id).out):
        assert "1 of 10 scored, 0 failed, 9 unscored" in text

    models.answer = by_skill
    resumed = cli("resume", "--run-id", run_id[:6], "--json")
    assert (resumed.status, resumed.json["verdict"], resumed.json["mean"]) == (0, "BASELINE", 9)
    assert sum(not shape_of(body) for body in models.chats) == 10


def test_an_outage_of_one_request_leaves_its_trial_unscored_not_failed(sums, models, run):
    models.answer = lambda body: error(500, "Oops") if sum_in(body) == 3 else by_skill(body)
    done = run()
    assert done.json["counts"] == {"total": 20, "scored": 19, "failed": 0, "unscored": 1}
    assert (done.status, done.json["mean"]) == (0, 1)


def test_repeats_are_trials_but_not_cases(db, models, run):
    add_sums(db, 2)
    models.answer = by_skill
    run("gets-0", "--repeats", 3)
    report = run("gets-10", "--repeats", 3).json
    assert (report["counts"]["total"], report["comparison"]["paired"]) == (6, 2)
    assert report["verdict"] == "INCONCLUSIVE"


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (error(401, "Incorrect API key sk-test-openai-key"), "Check OPENAI_API_KEY"),
        (error(429, "No credit", type="insufficient_quota"), "no credit left"),
        (error(404, "No such model", code="model_not_found"), 'no model "gets-10"'),
    ],
)
def test_a_fault_of_the_account_stops_the_run_and_blames_no_variant(
    db, sums, models, cli, run, refusal, cause
):
    calls = itertools.count()
    models.answer = lambda body: by_skill(body) if next(calls) < 5 else refusal
    stopped = run("gets-10", "--concurrency", 1)
    assert (stopped.status, stopped.json["status"]) == (3, "stopped")
    assert stopped.json["counts"] == {"total": 20, "scored": 5, "failed": 0, "unscored": 15}
    assert (stopped.err.count(cause), len(models.chats)) == (1, 6)
    assert "sk-test" not in stopped.out + stopped.err + str(db.query("select * from runs"))

    models.answer = by_skill
    resumed = cli("resume", "--run-id", stopped.json["run_id"], "--json")
    assert (resumed.status, resumed.json["counts"]["scored"], len(models.chats)) == (0, 20, 21)


def test_a_provider_that_was_never_there_stops_the_run(sums, monkeypatch, closed_url, run):
    monkeypatch.setenv("OPENAI_BASE_URL", closed_url)
    stopped = run()
    assert (stopped.status, stopped.json["status"]) == (3, "stopped")
    assert "OPENAI_BASE_URL" in stopped.err


def test_a_provider_that_is_down_for_a_while_is_waited_for(sums, models, run):
    calls = itertools.count()
    models.answer = lambda body: error(503, "Down") if 3 <= next(calls) < 400 else by_skill(body)
    done = run()
    assert (done.status, done.json["counts"]["scored"]) == (0, 20)


def test_concurrency_caps_the_target_and_the_judge_together(sums, models, run):
    models.delay = 0.02
    assert run("gets-10", "--judge", "judge", "--concurrency", 3).status == 0
    assert models.peak_in_flight <= 3


def test_a_finished_run_resumes_to_the_same_report_without_a_call(sums, models, cli, run):
    first = run().json
    assert cli("resume", "--run-id", first["run_id"], "--json").json == first
    assert len(models.chats) == 20


def test_requests_that_always_fail_are_not_taken_for_a_provider_that_is_down(db, models, cli, run):
    add_sums(db, 200)
    models.answer = lambda body: error(500, "Oops") if sum_in(body) < 10 else by_skill(body)
    done = run()
    assert (done.json["status"], done.json["counts"]["unscored"]) == ("complete", 10)
    assert cli("resume", "--run-id", done.json["run_id"], "--json").json["verdict"] == "BASELINE"


def test_a_quota_that_lasts_stops_the_run_at_once(sums, models, run):
    models.answer = lambda body: error(429, "Daily limit", {"Retry-After": "3600"})
    stopped = run("gets-10", "--concurrency", 1)
    assert (stopped.status, stopped.json["status"], len(models.chats)) == (3, "stopped", 1)
