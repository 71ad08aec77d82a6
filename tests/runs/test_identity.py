"""Two scores are compared only if the input, the truth and the judge are the same."""

from pathlib import Path

import pytest

from sip_bench.core.records import Variant
from sip_bench.core.records.targets import BuiltIn
from sip_bench.verdicts.differences import Change, changes
from tests.fakes.agents import write
from tests.fakes.models import shape_of
from tests.sums import by_skill

JUDGE = ["--judge", "python:scorers:judge", "--concurrency", 2]


@pytest.fixture(autouse=True)
def no_stale_bytecode(monkeypatch):
    """Python misses an edit that keeps a file's size, within the second that it was written."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


def edit_sums(cli, *replacements):
    text = Path("sums.csv").read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    Path("sums.csv").write_text(text)
    return cli("setup", "--suite", "sums", "--cases", "sums.csv", "--json").json


def expect_what_the_agent_says(cli):
    """For the ten sums that `gets-5` gets wrong."""
    return edit_sums(cli, *((f"?,{n + 1},", "?,-7,") for n in range(20) if n % 10 >= 5))


@pytest.mark.parametrize(
    ("judge", "edited", "before", "after"),
    [
        ("", "scorers.py", "def judge(t): return 0", "def judge(t): return 1"),
        ("from marks import MARK\ndef judge(t): return MARK", "marks.py", "MARK = 0", "MARK = 1"),
        ("def judge(t):\n import marks\n return marks.MARK", "marks.py", "MARK = 0", "MARK = 1"),
        ("M = int(open('mark.txt').read())\ndef judge(t): return M", "mark.txt", "0", "1"),
    ],
    ids=["its body", "a module", "a module imported late", "a file read at import"],
)
def test_an_edited_judge_scores_the_baseline_again(sums, cli, run, judge, edited, before, after):
    write("scorers.py", judge)
    write(edited, before)
    first = run("gets-5", *JUDGE).json["run_id"]
    write(edited, after)
    second = run("gets-5", *JUDGE).json
    assert (second["mean"], second["comparison"]["delta"]) == (1, 0)
    assert cli("compare", first, second["run_id"], "--json").json["delta"] == 0
    assert cli("report", "--run-id", first, "--json").json["mean"] == 0


def test_a_function_always_scores_both_sides_and_compare_refuses_a_changed_one(sums, cli, run):
    write("scorers.py", "def judge(t): return 0")
    run("gets-5", *JUDGE)
    same = run("gets-5", *JUDGE).json
    assert len(same["rescored_baseline_trials"]) == 20
    write("scorers.py", "def judge(t): return 1")
    refused = cli("compare", same["run_id"], run("gets-5", *JUDGE).json["run_id"])
    assert refused.status == 2
    assert "the judge's code or address has changed" in refused.err


def test_a_function_that_reads_a_variable_gives_no_false_win(sums, cli, run, monkeypatch):
    write("scorers.py", "import os\ndef judge(t): return int(os.environ['MARK'])")
    ids = []
    for mark in "001":
        monkeypatch.setenv("MARK", mark)
        report = run("gets-5", *JUDGE).json
        ids.append(report["run_id"])
    assert report["comparison"]["delta"] == 0
    apart = cli("compare", *ids[1:], "--json").json
    assert (apart["verdict"], apart["held_by"]) == ("INCOMPLETE", ["function judge"])


def test_a_judge_mended_before_a_resume_scores_both_sides_alike(sums, cli, run):
    write("scorers.py", "def judge(t): return 0 if 'Surely' in t['output'] else 1 / 0")
    run("gets-10", *JUDGE)
    halfway = run("gets-5", *JUDGE).json
    assert halfway["verdict"] == "INCOMPLETE"
    write("scorers.py", "def judge(t): return 1")
    resumed = cli("resume", "--run-id", halfway["run_id"], "--json").json
    assert (resumed["mean"], resumed["comparison"]["delta"]) == (1, 0)


def test_corrected_answers_judge_the_baseline_again_and_only_the_first_candidate_pays(
    sums, models, cli, run
):
    flags = ["--judge", "x/judge"]
    first = run("x/gets-5", *flags).json
    assert expect_what_the_agent_says(cli)["version"] == 2
    models.received.clear()
    second = run("x/gets-6", *flags)
    assert "Up to 50 calls" in second.err
    assert (
        sum(part["calls"] for part in second.json["spend"] if part["role"] == "baseline_judge")
        == 10
    )
    assert second.json["comparison"]["paired"] == 20
    assert run("x/gets-7", *flags).json["cost_usd"] == pytest.approx(0.04)
    [listed] = cli("list", "--json").json["benchmarks"]
    assert (listed["baseline_id"], len(listed["runs"])) == (first["run_id"], 3)


@pytest.mark.parametrize("baseline", ["a run", "a file"])
def test_correcting_the_expected_answers_is_no_gain(sums, cli, run, baseline):
    first = run("gets-5")
    Path("main.json").write_text(first.out)
    expect_what_the_agent_says(cli)
    reference = "main.json" if baseline == "a file" else first.json["run_id"]
    second = run("gets-5", "--baseline", reference)
    assert (second.json["mean"], second.json["comparison"]["delta"]) == (1, 0)
    Path("new.json").write_text(second.out)
    assert cli("compare", "main.json", "new.json", "--json").json["delta"] == 0


def test_compare_makes_no_call_and_leaves_changed_cases_out(sums, models, cli, run):
    run("gets-0")
    before = run("gets-5").json["run_id"]
    expect_what_the_agent_says(cli)
    after = run("gets-5").json["run_id"]
    models.received.clear()
    compared = cli("compare", before, after, "--gate", "cases", "--json")
    assert (compared.json["verdict"], compared.json["paired"], models.chats) == (
        "INCOMPLETE",
        10,
        [],
    )
    assert (set(compared.json["left_out"].values()), compared.status) == ({"truth"}, 1)


def test_judging_the_baseline_again_is_under_the_cap(sums, cli, run):
    run("x/gets-5", "--judge", "x/judge")
    expect_what_the_agent_says(cli)
    capped = run("x/gets-6", "--judge", "x/judge", "--max-cost", 0.045).json
    assert (capped["verdict"], capped["cost_usd"] <= 0.045) == ("INCOMPLETE", True)
    resumed = cli("resume", "--run-id", capped["run_id"], "--max-cost", 1, "--json").json
    assert resumed["comparison"]["paired"] == 20


def test_an_edit_with_reuse_pays_only_for_what_changed(sums, models, cli, run):
    run("gets-5", "--judge", "judge")
    edit_sums(
        cli, ("What is 3 +", "Now: What is 3 +"), ("c19,", "new,What is 50 + 1?,51,even\nc19,")
    )
    models.received.clear()
    report = run("gets-5", "--judge", "judge", "--reuse").json
    assert sorted(bool(shape_of(body)) for body in models.chats) == [False, False, True, True]
    comparison = report["comparison"]
    assert (comparison["added"], comparison["left_out"], comparison["paired"]) == (
        ["new"],
        {"c3": "input"},
        19,
    )


def test_dropping_the_cases_that_a_candidate_fails_does_not_pass_it(sums, cli, run):
    run("gets-10")
    edit_sums(cli, *((f"c{n},What is {n} + 1?,{n + 1},odd\n", "") for n in (9, 19)))
    assert run("gets-9", "--gate", "verdict").status == 2
    assert run("gets-9").json["verdict"] == "INCOMPLETE"


def test_another_address_is_named_as_what_differs(sums, models, run, monkeypatch):
    run()
    monkeypatch.setenv("OPENAI_BASE_URL", elsewhere := f"{models.url}/elsewhere")
    report = run().json
    assert [(c["what"], c["after"]) for c in report["comparison"]["changes"]] == [
        ("Address", elsewhere)
    ]
    assert report["label"] == f"gets-10, at {elsewhere}"
    assert not any("is chance" in note for note in report["notes"])


def test_verdicts_and_headlines_follow_the_baseline_in_force(sums, cli, run):
    old, candidate = (run(model).json["run_id"] for model in ("gets-2", "gets-10"))
    new = cli("rejudge", "--run-id", old, "--judge", "judge", "--json").json["run_id"]
    cli("baseline", "--run-id", new)
    again = cli("rejudge", "--run-id", candidate, "--judge", "judge", "--json").json
    assert (again["verdict"], again["comparison"]["baseline"]["run_id"]) == ("DEPLOY", new)
    reports = [cli("report", "--run-id", each, "--json").json for each in (old, new, candidate)]
    assert [report["verdict"] for report in reports] == [None, "BASELINE", "DEPLOY"]
    assert "not the suite's baseline now" in reports[2]["reason"]


def test_a_winning_temperature_is_named_in_its_label_and_handed_on_once_promoted(
    sums, models, cli, run
):
    models.answer = lambda body: by_skill(body) if body["temperature"] == 0 else "No idea"
    assert run("model").json["label"] == "model"
    winner = run("model", "--temperature", 0).json
    assert (winner["verdict"], winner["label"]) == ("DEPLOY", "model, temperature 0.0")
    assert cli("promote", "--run-id", winner["run_id"]).status == 0
    assert run("model").json["run"]["variant"]["temperature"] == 0


def test_a_switch_is_named_as_the_first_release_named_it():
    fresh = Variant(target="idea-agent")
    reusing = Variant(target="idea-agent", spec=BuiltIn(options={"personas_reused": True}))
    assert changes(fresh, reusing) == [Change("Personas reused", "no", "yes")]


def test_a_prompts_file_is_named_in_the_label(sums, run):
    Path("terse.txt").write_text("Be terse. {{input}}")
    assert run("gets-5", "--prompt", "terse.txt").json["label"].endswith("gets-5, terse.txt")
