"""The logs in fixtures/inspect were written by Inspect 0.3.298, from eight sums of ours."""

import json
from pathlib import Path

import pytest

from sip_bench.core.errors import InputError
from sip_bench.runs.result_files import read_results
from sip_bench.tables.files import File

LOGS = Path(__file__).parents[1] / "fixtures" / "inspect"
BEFORE, AFTER = LOGS / "before.eval", LOGS / "after.json"


def edited_log(edit):
    log = json.loads(AFTER.read_text())
    edit(log)
    Path("edited.json").write_text(json.dumps(log))
    return "edited.json"


def test_inspects_two_formats_give_a_verdict_with_epochs_as_repeats(cli):
    done = cli("compare", BEFORE, AFTER, "--guard", "polite", "--gate", "deploy", "--json")
    found = done.json
    assert (done.status, found["delta"], found["p_value"]) == (0, 7 / 8, 2**-6)
    assert (found["paired"], found["baseline"]["counts"]["total"]) == (8, 16)
    assert [found["metrics"][name]["role"] for name in ("polite", "brief")] == ["guard", None]
    assert [part["name"] for part in found["slices"]] == ["large", "small"]
    assert "What is 3 + 3?" in cli("compare", AFTER, BEFORE, "--format", "comment").out


@pytest.mark.parametrize(
    "change",
    [
        {"scores": {}, "error": {"message": "RuntimeError()"}},
        {"scores": {"match": {"value": float("nan")}}},
        {"scores": {"match": {"value": "unreadable"}}},
        {"input": "Another question under the same id"},
        {"target": "another answer"},
    ],
)
def test_a_sample_with_no_score_that_can_be_compared_is_missing(cli, change):
    found = cli(
        "compare", BEFORE, edited_log(lambda log: log["samples"][0].update(change)), "--json"
    )
    assert (found.json["verdict"], found.json["missing"]) == ("INCOMPLETE", ["sum-1"])


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda log: log.update(status="cancelled"), "eval-retry"),
        (lambda log: log.update(samples=None), "no scored samples"),
        (lambda log: log["results"]["scores"][0].update(params={}), "different judges"),
        (lambda log: log["samples"][0].pop("id"), "missing or misshapen"),
    ],
)
def test_a_log_that_cannot_be_used_is_refused(cli, edit, words):
    done = cli("compare", BEFORE, edited_log(edit))
    assert (done.status, words in done.err) == (2, True)


def test_a_damaged_archive_is_refused(cli):
    whole = BEFORE.read_bytes()
    for damaged in (whole[:9000], whole[:900] + bytes(2000) + whole[2900:]):
        Path("cut.eval").write_bytes(damaged)
        assert "not a whole Inspect log" in cli("compare", "cut.eval", AFTER).err


def promptfoo(path, *columns, order=range(10)):
    """Each column gives a test's score, or what its row has in place of the usual."""

    def row(column, position, number):
        given = columns[column](number)
        score = 0 if isinstance(given, dict) else given
        return {
            "promptIdx": column,
            "testIdx": position,
            "provider": {"id": f"openai:model-{column}", "label": ""},
            "prompt": {"raw": f"Add {number}", "label": "Add {{n}}"},
            "testCase": {"vars": {"n": number}, "assert": [{"type": "contains", "value": "="}]},
            "response": {"output": "= 4" if score == 1 else "4 4"},
            "success": score == 1,
            "score": score,
            "failureReason": int(score != 1),
            "error": None if score == 1 else "Expected output to contain =",
            "namedScores": {"tone": 1 - column},
            "latencyMs": 120,
            "cost": 0.001,
        } | (given if isinstance(given, dict) else {})

    rows = [row(c, at, n) for at, n in enumerate(order) for c in range(len(columns))]
    Path(path).write_text(
        json.dumps({"evalId": "eval-1", "results": {"version": 3, "results": rows}})
    )
    return path


def test_promptfoos_tests_pair_by_their_variables_and_not_their_position(cli):
    before = promptfoo("before.json", lambda n: int(n < 3))
    after = promptfoo("after.json", lambda n: 1, order=[11, *range(9, -1, -1), *range(10)])
    found = cli("compare", before, after, "--json").json
    assert (found["verdict"], found["paired"], len(found["added"])) == ("DEPLOY", 10, 1)
    assert found["delta"] == pytest.approx(0.7)


@pytest.mark.parametrize(
    "broken",
    [
        {"failureReason": 2, "response": None},
        {"gradingResult": {"componentResults": [{"metadata": {"graderError": True}}]}},
    ],
)
def test_an_error_in_promptfoos_baseline_is_no_gain(cli, broken):
    before = promptfoo("before.json", lambda n: broken if n < 7 else 1)
    found = cli("compare", before, promptfoo("after.json", lambda n: 1), "--json").json
    assert found["verdict"] == "INCOMPLETE"


def test_promptfoos_columns_are_variants(cli):
    file = promptfoo("all.json", lambda n: 0, lambda n: 1, lambda n: int(n < 2))
    each = cli("compare", file, "--json").json["comparisons"]
    assert [found["verdict"] for found in each] == ["DEPLOY", "INCONCLUSIVE"]
    assert cli("compare", file, "--gate", "deploy").status == 1
    blocked = cli("compare", f"{file}#1", f"{file}#2", "--must", "tone", "--json").json
    assert blocked["blocked_by"] == ["tone"]
    assert "holds 3 variants" in cli("compare", file, file).err
    assert "no variant 4" in cli("compare", f"{file}#1", f"{file}#4").err


def test_json_lines_with_lengths_and_ids_under_another_name(cli):
    for name, growth in (("a.jsonl", 0), ("b.jsonl", 1)):
        rows = [
            {"ref": n, "score": 3 + growth * (1 + n % 4), "length": 50 << growth * (1 + n % 4)}
            for n in range(12)
        ]
        Path(name).write_text("\n".join(map(json.dumps, rows)))
    found = cli("compare", "a.jsonl", "b.jsonl", "--column", "id=ref", "--json").json
    assert (found["verdict"], found["held_by"]) == ("INCONCLUSIVE", ["length"])


def test_a_worse_log_is_called_worse_and_an_unknown_cost_is_no_guard(cli):
    said = cli("compare", AFTER, BEFORE).out
    assert said.startswith("REJECT: The candidate is worse")
    assert "The score is that of match" in said
    refused = cli("compare", BEFORE, AFTER, "--guard", "cost")
    assert (refused.status, "cost of before.eval is unknown" in refused.err) == (2, True)


def test_an_inspect_logs_goal_is_its_headline_as_its_reducer_scored_it():
    def second_scorer(log):
        for sample in log["samples"]:
            sample["scores"]["strict"] = {"value": "I"}
        log["results"]["scores"].append({"name": "strict", "scorer": "strict"})
        log["results"]["headline"] = {"scorer": "strict", "score": "strict", "metric": "accuracy"}

    def best_of_three(log):
        second_scorer(log)
        log["results"]["scores"][-1]["reducer"] = "pass_at_3"
        reduced = [{"sample_id": sample["id"], "value": 1} for sample in log["samples"]]
        log["reductions"] = [{"scorer": "strict", "reducer": "pass_at_3", "samples": reduced}]

    def no_reductions(log):
        best_of_three(log)
        del log["reductions"]

    for edit, judge, score in (
        (second_scorer, "strict", 0),
        (best_of_three, "strict, pass_at_3", 1),
    ):
        read = read_results(File.read(edited_log(edit)), {})
        assert (read.run.judge.name, set(read.scores.values())) == (judge, {score})
    with pytest.raises(InputError, match="scores its epochs by pass_at_3"):
        read_results(File.read(edited_log(no_reductions)), {})


def test_promptfoos_tests_with_equal_variables_are_repeats_only_if_they_assert_the_same():
    def row(number):
        asserted = [{"type": "contains", "value": "ab"[number // 2]}]
        return {"testCase": {"vars": {"n": 1}, "assert": asserted}, "score": int(number < 2)}

    read = read_results(File.read(promptfoo("a.json", row, order=range(4))), {})
    assert sorted(read.scores.values()) == [0, 1]


def test_results_pair_however_their_ids_were_saved_and_nan_is_no_score():
    def saved(name, score):
        row = {"testCase": {"vars": {"n": name}}, "score": score}
        return read_results(File.read(promptfoo("a.json", lambda _: row, order=[0])), {}).scores

    assert saved("cafe\u0301", float("nan")) == dict.fromkeys(saved("caf\u00e9", 1))
    floats = edited_log(lambda log: [sample.update(id=1.0) for sample in log["samples"]])
    assert list(read_results(File.read(floats), {}).scores) == ["1"]
