"""The step that a verdict names does settle it."""

import shlex

from tests.sums import write_sums


def follow(cli, report):
    for command in report["comparison"]["next_step"]["command"].split(" && "):
        words = shlex.split(command.replace("FILE_WITH_MORE_CASES", "sums.csv"))[1:]
        done = cli(*words, "--json")
    return done.json


def test_a_win_held_back_by_tries_is_confirmed_on_added_cases(sums, run, cli):
    for model in ("gets-5", "gets-4"):
        run(model)
    held = run("gets-8").json
    assert held["comparison"]["held_by"] == ["tries"]
    write_sums(50)
    assert follow(cli, held)["verdict"] == "DEPLOY"
    assert cli("promote", "--run-id", held["run_id"]).status == 0


def test_added_cases_settle_it_once_the_baseline_has_run_them(sums, run, cli):
    run("gets-5")
    cli("setup", "--name", "sums", "--cases", write_sums(50))
    unsettled = run("gets-7").json
    assert "run the baseline on the 30 cases it lacks" in unsettled["reason"]
    assert follow(cli, unsettled)["verdict"] == "DEPLOY"
