"""Each way in which a worse variant might get past a verdict or a gate."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from sip_bench import api, evaluate
from sip_bench.core.errors import InputError
from sip_bench.reports.grid import Grid, Show
from tests.fakes.models import USAGE, completion, shape_of, text_of
from tests.sums import add_sums, by_skill, sum_in
from tests.workspaces import workspace

NO_EMAIL = r"no email=not-regex: \S+@\S+"


def numbers(count, **columns):
    return [{"id": f"c{n}", "input": str(n), **columns} for n in range(count)]


def says(answer):
    return lambda case: answer(int(case["input"]))


def is_good(trial):
    return "good" in trial["output"]


def kinds(report):
    return [caution["kind"] for caution in report["comparison"]["cautions"]]


def test_a_must_is_inherited_blocks_a_gain_and_names_its_cases(db, sums, models, run, cli):
    first = run("gets-3", "--must", NO_EMAIL).json
    models.answer = lambda body: "ann@example.org says " * (sum_in(body) == 4) + by_skill(body)
    done = run("gets-10", "--gate", "cases", "--stop-early")
    report, comparison = done.json, done.json["comparison"]
    assert (done.status, report["verdict"], comparison["blocked_by"]) == (1, "REJECT", ["no email"])
    assert 'the must "no email" newly fails in 1 case (c4)' in report["reason"]
    assert report["metrics"]["no email"] == {"role": "must", "mean": 0.95}
    assert comparison["metrics"]["no email"]["delta"] == -0.05
    assert "so every case is run" in done.err
    both = [api.runs.find(workspace(db), each["run_id"]) for each in (first, report)]
    assert Grid.of(db, both).cases(Show.WORSE) == ["c4"]

    def written(name):
        return cli("report", "--run-id", report["run_id"], "--format", name).out

    failed = ElementTree.fromstring(written("junit")).findall(".//testcase[failure]")
    assert [test.get("name") for test in failed] == ["verdict", "no email", "c4"]
    assert "| c4 | What is 4 + 1? | 0.00 | 1.00, breaks no email |" in written("comment")
    assert "| no email | must | 1.00 | 0.95 | -0.05 |" in written("md")
    assert cli("promote", "--run-id", report["run_id"]).status == 2

    dropped = run("gets-10", "--must", "none").json
    assert (dropped["verdict"], "dropped_guard" in kinds(dropped)) == ("DEPLOY", True)


def test_rejudging_adds_a_guard_to_both_runs_and_pays_for_it_alone(sums, models, run, cli):
    def answer(body):
        if "Is brief" in text_of(body):
            return {"reason": "Counted.", "score": 2 if "Surely" in text_of(body) else 8}
        return by_skill(body)

    models.answer = answer
    run("gets-3", "--judge", "judge")
    winner = run("gets-10", "--judge", "judge").json
    before = len(models.chats)
    flags = ["--run-id", winner["run_id"], "--guard", "brief=judge: Is brief", "--json"]
    report = cli("rejudge", *flags).json
    assert (winner["verdict"], report["comparison"]["blocked_by"]) == ("DEPLOY", ["brief"])
    assert 'the guard "brief" fell from 6.20 to 2.00' in report["reason"]
    assert all("Is brief" in text_of(body) for body in models.chats[before:])


def test_a_cheaper_model_ships_as_no_worse_and_a_dearer_one_is_blocked(db, models, run):
    def priced(body):
        cost = {"x/cheap": 0.00025, "x/dear": 0.0015}.get(body["model"], 0.001)
        return completion(by_skill(body), usage=USAGE | {"cost": cost})

    add_sums(db, 60)
    models.answer = priced
    run("x/usual", "--guard", "cost:20%")
    assert run("x/cheap", "--gate", "deploy").status == 1
    cheap = run("x/cheap", "--goal", "no-worse", "--gate", "deploy")
    assert (cheap.status, cheap.json["verdict"]) == (0, "DEPLOY")
    assert "costs 75% less" in cheap.json["reason"]
    dear = run("x/dear", "--goal", "no-worse").json["comparison"]
    assert (dear["blocked_by"], dear["metrics"]["cost"]["ratio"]) == (["cost"], pytest.approx(1.5))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--margin", "1.5"], "share of the scale"),
        (["--guard", "cost"], "cost of gets-10"),
        (["--guard", "cost:20"], "cost:20%"),
        (["--must", "regex: ("], "not a pattern"),
        (["--must", "polite"], "no check or function"),
        (["--must", "checks"], "would check nothing"),
        (["--guard", "failures=json"], "built-in guards"),
        (["--guard", "a=json", "--must", "a=exact"], "Two metrics"),
        (["--guard", "json", "--baseline", "scores.csv"], "cannot be scored on scores.csv"),
        (["--sample", "8", "--gate", "deploy"], "whole suite"),
    ],
)
def test_what_could_not_work_is_refused_before_a_call(db, models, run, flags, words):
    add_sums(db, 10)
    models.answer = lambda body: completion(by_skill(body), usage=None)
    Path("scores.csv").write_text("id,score\nc1,1\n")
    run("gets-10")
    before = len(models.chats)
    done = run("gets-9", *flags)
    assert (done.status, len(models.chats)) == (2, before)
    assert words in done.err


def test_a_second_judge_wins_with_a_note(sums, run):
    done = run("gets-10", "--judge", "exact", "--judge", "number")
    assert (done.json["mean"], "--guard" in done.err) == (1, True)


def test_a_run_that_only_fails_is_no_baseline_and_is_rejected_against_one(db, models, run, cli):
    add_sums(db, 10)
    models.answer = lambda body: "" if body["model"] == "mute" else by_skill(body)
    first = run("mute")
    assert (first.status, first.json["suite"]["baseline_id"]) == (3, None)
    assert cli("baseline", "--run-id", first.json["run_id"]).status == 2
    assert run("gets-5").json["verdict"] == "BASELINE"
    done = run("mute", "--gate", "verdict")
    assert (done.status, done.json["comparison"]["blocked_by"]) == (1, ["failures"])


def test_repeats_that_the_judge_cannot_score_count_as_missing(db):
    seen = set()

    def every_other(case):
        first = case["input"] not in seen
        seen.add(case["input"])
        return "good" if first else "garbage"

    def judge(trial):
        return {"good": 1}[trial["output"]]

    options = {"judge": judge, "repeats": 2, "concurrency": 1}
    result = evaluate(numbers(10), every_other, baseline=says(lambda n: "good"), **options)
    assert result.verdict == "INCOMPLETE"
    for gate in ("verdict", "deploy", "cases"):
        with pytest.raises(AssertionError):
            result.check(gate)


def test_a_gain_that_rests_on_an_unscored_case_is_incomplete(db):
    def judge(trial):
        return float(trial["output"])

    candidate = says(lambda n: "disaster" if n == 0 else "0.92")
    result = evaluate(numbers(21), candidate, judge=judge, baseline=says(lambda n: "0.9"))
    assert (result.verdict, "lowest score" in result.reason) == ("INCOMPLETE", True)


def test_a_must_that_cannot_check_one_answer_gives_no_verdict(db):
    def safe(trial):
        return not trial["output"].encode("ascii").count(b"@")

    first = evaluate(numbers(40), says(lambda n: "bad"), judge=is_good, musts={"safe": safe})
    candidate = says(lambda n: "good" + " é@" * (n == 7))
    result = evaluate(numbers(40), candidate, judge=is_good, baseline=first)
    assert result.verdict == "INCOMPLETE"
    assert 'the must "safe" could not be checked in 1 case (c7)' in result.reason
    with pytest.raises(InputError, match="Give it again"):
        evaluate(numbers(40), candidate, judge=is_good)


def test_each_named_score_and_each_lambda_is_a_metric_of_its_own(db):
    def judge(trial):
        return {"score": is_good(trial), "polite": "please" in trial["output"]}

    result = evaluate(
        numbers(12),
        says(lambda n: "good!"),
        judge=judge,
        baseline=says(lambda n: "please"),
        guards={
            "manners": "polite",
            "short": lambda t: True,
            "calm": lambda t: "!" not in t["output"],
        },
    )
    assert result.blocked_by == ["manners", "calm"]
    assert result.to_pandas()["short"].mean() == 1


def test_a_cases_own_check_is_named_and_blocks_as_a_must(db, models):
    models.answer = lambda body: {
        "reason": "Read.",
        "score": 9 if "good" in text_of(body).split("§")[1] else 3,
    }
    cases = numbers(30, check="not-regex: @", rubric="Is helpful")
    candidate = says(lambda n: "§good§" + "@" * (n == 3))
    first = evaluate(cases, says(lambda n: "§poor§"), judge="judge")
    result = evaluate(cases, candidate, judge="judge", baseline=first)
    assert result.verdict == "DEPLOY"
    assert 'the check "not regex" newly fails in 1 case (c3)' in result.reason
    assert evaluate(cases, candidate, judge="judge", musts=["checks"]).blocked_by == ["checks"]


def test_a_guard_is_not_replaced_by_a_cases_own_checks(db):
    cases = numbers(8, check="contains: good")
    options = {"judge": "exact", "guards": {"calm": "not-contains: !"}}
    result = evaluate(cases, says(lambda n: "good!"), baseline=says(lambda n: "good"), **options)
    assert result.blocked_by == ["calm"]


def test_harm_to_a_category_blocks_a_gain_and_added_cases_cost_no_verdict(db):
    cases = [*numbers(8, category="refunds"), *numbers(50, category="other")[8:]]
    evaluate(cases[:40], says(lambda n: "good" if n < 8 else "bad"), judge=is_good, name="s")
    result = evaluate(cases, says(lambda n: "bad" if n < 8 else "good"), judge=is_good, name="s")
    assert (result.verdict, result.blocked_by) == ("REJECT", ["refunds"])
    assert len(json.loads(result.report("json"))["comparison"]["added"]) == 10
    assert "held to the musts alone: 10 cases" in result.report("comment")


def test_two_runs_that_get_nothing_right_are_not_shown_to_be_no_worse(db):
    wrong = says(lambda n: "bad")
    result = evaluate(numbers(61), wrong, judge=is_good, baseline=says(str), goal="no-worse")
    assert result.verdict == "INCONCLUSIVE"


def test_a_gain_from_length_alone_is_held_back(sums, models, run):
    def answer(body):
        if shape_of(body):
            return {"reason": "Read.", "score": 3 + text_of(body).count("§")}
        return "Here." + " §" * (body["model"] == "wordy") * (1 + sum_in(body) % 5)

    models.answer = answer
    run("plain", "--judge", "judge")
    wordy = run("wordy", "--judge", "judge")
    comparison = wordy.json["comparison"]
    assert (comparison["verdict"], comparison["held_by"]) == ("INCONCLUSIVE", ["length"])
    assert "+3.00 points" in wordy.err
    assert "held back, because its answers are longer" in wordy.err
    assert f"To settle it: sip-benchmark labels --run-id {wordy.json['run_id']}" in wordy.err


def test_labels_get_precision_recall_and_a_confusion_table(db):
    cases = [case | {"expected": ("spam", "not spam")[n % 2]} for n, case in enumerate(numbers(8))]
    answers = ["spam", "not spam", "It is not spam", "not spam", "spam", "spam", "Eh?", "not spam"]
    result = evaluate(cases, says(answers.__getitem__), judge="exact")
    assert json.loads(result.report("json"))["labels"]["spam"] == {
        "precision": 2 / 3,
        "recall": 0.5,
        "f1": pytest.approx(4 / 7),
        "answered": {"spam": 2, "not spam": 1, "(no label)": 1},
    }
    assert "| not spam | 3 | 1 | 0 |" in result.report("md")


def test_a_comment_has_at_most_thirty_lines_however_much_there_is_to_say(db):
    guards = {f"guard {n}": f"not-contains: {n}!" for n in range(12)}
    evaluate(numbers(9), says(lambda n: "good"), judge=is_good, guards=guards, name="s")
    candidate = says(lambda n: f"{n}!\n\n|\n")
    comment = evaluate(numbers(12), candidate, judge=is_good, name="s").report("comment")
    assert len(comment.splitlines()) <= 30
    assert comment.count("| 1.00 | 0.00 |\n") == 5
