"""Settings and orders of work that could leave a must, a category or a gate without effect."""

from pathlib import Path

import pytest

from sip_bench import api, evaluate
from sip_bench.runs.options import RunOptions
from sip_bench.runs.rejudging import plan_rejudging
from tests.runs.test_scorecard import NO_EMAIL, is_good, numbers, says
from tests.sums import add_sums, by_skill, sum_in
from tests.workspaces import workspace


def leaky(n):
    return "good" + " ann@example.org" * (n < 2)


@pytest.mark.parametrize(
    ("scale", "marks"), [((1, 10), (0, 1)), ((0, 1), (1, 5)), ((1, 10), (1, 5))]
)
def test_a_must_blocks_whatever_scale_its_named_score_is_on(db, scale, marks):
    def judge(trial):
        return {"score": is_good(trial), "clean": marks["@" not in trial["output"]]}

    result = evaluate(
        numbers(8), says(leaky), judge=judge, scale=scale, musts=["clean"], baseline=says(str)
    )
    assert 'the must "clean" newly fails in 2 cases (c0, c1)' in result.reason


def test_neither_the_pass_mark_nor_an_older_failure_hides_a_broken_must(db):
    cases = numbers(8, check="contains: good\nnot-contains: @")
    musts = ["checks", NO_EMAIL]
    result = evaluate(
        cases, says(leaky), judge="exact", musts=musts, pass_mark=0, baseline=says(str)
    )
    assert result.blocked_by == ["checks", "no email"]


def test_a_must_is_not_kept_on_cases_that_an_early_stop_left_out(db, models, run, cli):
    add_sums(db, 40)
    models.answer = by_skill
    run("gets-0")
    early = run("gets-10", "--stop-early", "--allow", "privacy").json
    assert (early["verdict"], early["run"]["stopped_early"]) == ("DEPLOY", True)
    again = cli("rejudge", "--run-id", early["run_id"], "--must", NO_EMAIL, "--json").json
    assert (again["verdict"], "stopped early" in again["reason"]) == ("INCOMPLETE", True)

    seen = {trial["case_id"] for trial in early["trials"]}
    models.answer = lambda body: "a@b.c " * (f"c{sum_in(body)}" not in seen) + by_skill(body)
    later = run("gets-10", "--baseline", early["run_id"], "--must", NO_EMAIL, "--gate", "verdict")
    assert (later.status, later.json["verdict"]) == (1, "INCOMPLETE")


def test_a_category_cannot_hide_its_harm_among_the_unscored(cli):
    def write(name, score):
        rows = (f"c{n},{score(n)},k{n // 6}" for n in range(120))
        Path(name).write_text("\n".join(["id,score,category", *rows]))
        return name

    before = write("a.csv", lambda n: 6)
    done = cli("compare", before, write("b.csv", lambda n: "" if n < 5 else 2 if n < 6 else 8))
    assert done.out.startswith("INCOMPLETE")
    scattered = write("c.csv", lambda n: "" if n % 24 == 0 else 8)
    junit = cli("compare", before, scattered, "--format", "junit").out
    assert "DEPLOY: " in junit
    assert "Caution: Left out for lack of a score" in junit


def test_python_tries_two_callables_out_on_a_sample_but_gates_nothing_on_it(db):
    result = evaluate(numbers(12), says(leaky), judge=is_good, baseline=says(str), sample=8)
    assert (result.verdict, "try_out" in result.cautions) == ("INCONCLUSIVE", True)
    with pytest.raises(AssertionError, match="try-out"):
        result.check()


def test_a_gate_fails_when_the_baselines_own_run_is_cut_short(db, models):
    with pytest.raises(AssertionError, match="stopped"):
        evaluate(
            numbers(8, expected="1"),
            says(leaky),
            judge="gpt-6-luna",
            baseline=says(str),
            gate="verdict",
            max_cost=1e-7,
        )


def test_taking_the_baselines_judge_keeps_a_runs_own_must(db, sums, run):
    ws = workspace(db)
    old, new = (
        api.runs.find(ws, run("gets-10", *flags).json["run_id"])
        for flags in ([], ["--judge", "contains", "--must", NO_EMAIL])
    )
    again = plan_rejudging(ws, new, RunOptions(), metrics=old.metrics).run
    assert [metric.name for metric in again.metrics] == ["score", "no email"]
    assert again.judge.name == "number"
