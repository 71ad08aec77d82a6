"""What a suite keeps from one run to the next: its prompt, its musts, and its count of tries."""

from pathlib import Path

import pytest

from sip_bench.store import suites
from tests.fakes.models import text_of
from tests.sums import add_sums, by_skill, write_sums

POLITE = "polite=not-contains: Idiot"


@pytest.fixture
def run(project, db, cli):
    add_sums(db, 20)

    def start(*flags, suite="sums"):
        return cli("run", "--suite", suite, "--judge", "number", "--json", *flags)

    return start


def test_promoting_in_one_suite_changes_no_other(run, db, models, cli):
    def sent_to(suite):
        run("--model", "gets-3", suite=suite)
        return text_of(models.chats[-1])

    add_sums(db, 6, "old")
    add_sums(db, 6, "new")
    sent_to("old")
    sent_to("sums")
    winner = run("--prompt", "10.txt").json["run_id"]
    assert "Other suites keep their own" in cli("promote", "--run-id", winner).err
    assert ["gets-10" in sent_to(suite) for suite in ("sums", "old", "new")] == [True, False, False]


def test_a_must_stays_with_its_suite_until_it_is_removed(run, models):
    models.answer = lambda body: f"{'Idiot. ' * ('gets-10' in text_of(body))}{by_skill(body)}"
    run("--model", "m", "--prompt", "1.txt")
    assert run("--prompt", "10.txt", "--must", POLITE).json["verdict"] == "REJECT"
    for flags in ([], ["--must", "polite=not-regex: zzz"]):
        assert run("--prompt", "10.txt", *flags).json["comparison"]["blocked_by"] == ["polite"]
    removed = run("--prompt", "10.txt", "--must", "none").json
    assert "removes from its suite's guards and musts: polite" in " ".join(removed["notes"])
    assert run("--prompt", "10.txt").json["verdict"] == "DEPLOY"


def test_a_name_is_one_suite(db, cli):
    for cases in (6, 7):
        made = cli("setup", "--name", "h", "--cases", write_sums(cases), "--json").json
    assert (made["version"], len(suites.newest_first(db))) == (2, 1)
    other = add_sums(db, 6, "other")
    renamed = cli("setup", "--suite", other.id, "--name", "h", "--cases", "sums.csv")
    assert (renamed.status, "Another suite is named" in renamed.err) == (2, True)


def test_tries_are_counted_on_the_same_cases_under_any_name(run, db):
    def attempt(prompt, *flags, suite="sums"):
        return run("--prompt", prompt, *flags, suite=suite).json["comparison"]["attempt"]

    add_sums(db, 24, "renamed")
    add_sums(db, 50, "mostly new")
    for suite in ("sums", "renamed", "mostly new"):
        run("--model", "m", "--prompt", "3.txt", suite=suite)
    assert [attempt("4.txt"), attempt("5.txt", "--sample", 10), attempt("5.txt")] == [1, 1, 2]
    assert attempt("4.txt") == 1
    assert [attempt("6.txt", suite=name) for name in ("renamed", "mostly new")] == [3, 1]


def test_a_win_at_a_late_try_is_confirmed_on_cases_added_since(run, db, cli):
    run("--model", "m", "--prompt", "3.txt")
    for skill in (1, 2, 4):
        run("--prompt", f"{skill}.txt")
    late = run("--prompt", "7.txt").json
    assert (late["verdict"], "try 4" in late["reason"]) == ("INCONCLUSIVE", True)
    cli("confirm", "--run-id", late["run_id"])
    assert cli("promote", "--run-id", late["run_id"]).status == 2
    cli("setup", "--name", "sums", "--cases", write_sums(60))
    confirmed = cli("confirm", "--run-id", late["run_id"], "--json").json
    assert (confirmed["verdict"], confirmed["counts"]["total"]) == ("DEPLOY", 40)
    assert "unconfirmed" not in (promoted := cli("promote", "--run-id", late["run_id"])).err
    assert promoted.status == 0


def test_a_run_is_named_by_its_label_or_as_the_latest(run, db, cli):
    add_sums(db, 6, "other")
    ids = [
        run("--model", "m", "--label", "mine", suite=s).json["run_id"] for s in ("sums", "other")
    ]
    assert "Add --suite" in cli("report", "--run-id", "mine").err
    for flags, found in [(["mine", "--suite", "sums"], ids[0]), (["latest"], ids[1])]:
        assert cli("report", "--json", "--run-id", *flags).json["run_id"] == found
    Path("mine").mkdir()
    assert run("--baseline", "mine").json["run"]["baseline_id"] == ids[0]
    assert "BASELINE" in cli("list").out


def test_help_puts_the_usual_first(cli):
    commands, flags = cli("--help").out, cli("run", "--help").out
    assert commands.index("Start here:") < commands.index("eval") < commands.index("Upkeep:")
    assert "Other commands" not in commands
    assert flags.index("--judge") < flags.index("What is tested:") < flags.index("--seed")
