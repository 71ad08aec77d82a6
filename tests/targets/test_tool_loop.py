"""A model with tools, from its first request to the run's report."""

import json
import re
import threading
from pathlib import Path

import pytest

from sip_bench import evaluate
from sip_bench.core.errors import InputError
from sip_bench.runs.environment import can_serve
from sip_bench.runs.options import RunOptions
from sip_bench.runs.plan import plan_run
from sip_bench.store import runs, suites
from sip_bench.targets.tool_definitions import read_tools
from tests.forks import launch
from tests.sums import wait_until
from tests.tools import BANK, TOOLS, accounts_looked_up, as_told, calling, write_bank
from tests.workspaces import workspace

A1, A2 = '{"account": "A1"}', '{"account": "A2"}'


@pytest.fixture
def run(db, models, cli):
    """Runs the cases that it is first given, by their inputs or as rows."""
    models.answer = as_told
    write_bank()

    def start(cases, *flags, tools="tools.json"):
        if cases:
            rows = [{"input": c, "check": "arguments"} if isinstance(c, str) else c for c in cases]
            Path("cases.json").write_text(json.dumps(rows))
            assert cli("setup", "--name", "bank", "--cases", "cases.json").status == 0
        return cli("run", "--suite", "bank", "--model", "x/a", "--tools", tools, "--json", *flags)

    return start


def results(trial):
    return [message["content"] for message in trial["transcript"] if message["role"] == "tool"]


def test_only_a_defined_tool_runs_and_the_model_hears_of_each_fault(run, models):
    Path("bank.py").write_text(BANK + "\ndef erase():\n    balance('A2')\n")
    asked = [
        f"get_balance({A1}) refund({A1})",
        "erase({})",
        'get_balance({"account": 1})',
        "get_balance(A1)",
        'get_balance({"account": "A9"})',
        f"get_balance({A1}) " * 3,
    ]
    report = run(asked, "--max-steps", 3).json
    both, undefined, misfit, no_json, crashed, endless = report["trials"]

    assert models.chats[0]["tools"] == TOOLS
    assert both["output"] == 'Done: {"balance": 40} {"refunded": true}'
    assert [m["role"] for m in both["transcript"]] == [
        "user",
        *["assistant", "tool"] * 2,
        "assistant",
    ]
    assert both["cost_usd"] == pytest.approx(0.003)
    assert "There is no tool" in results(undefined)[0]
    assert "do not fit its schema at $.account" in results(misfit)[0]
    assert "not a JSON object" in results(no_json)[0]
    assert "KeyError: 'A9'" in results(crashed)[0]
    assert [trial["score"] for trial in report["trials"]] == [1, 0, 0, 0, 1, 0]
    assert (endless["outcome"], len(results(endless))) == ("failed", 2)
    assert "after 3 steps" in endless["error"]
    assert sorted(accounts_looked_up()) == ["A1", "A1", "A1", "A9"]


def test_a_killed_run_repeats_no_finished_call_and_reuse_runs_only_the_tools(db, run, models, cli):
    killed = threading.Event()

    def answer(body):
        if len(body["messages"]) > 3:
            killed.wait()
        return as_told(body)

    asked = f"get_balance({A1}) get_balance({A1}) get_balance({A2})"
    Path("cases.json").write_text(json.dumps([{"input": asked, "check": "arguments"}]))
    cli("setup", "--name", "bank", "--cases", "cases.json")
    models.answer = answer
    with launch("run", "--suite", "bank", "--model", "x/a", "--tools", "tools.json") as process:
        wait_until(lambda: len(models.chats) == 3, process)
        process.kill()
    killed.set()
    assert accounts_looked_up() == ["A1", "A1"]

    resumed = cli("resume", "--run-id", runs.newest_first(db)[0].id, "--json").json
    assert (accounts_looked_up(), len(models.chats)) == (["A1", "A1", "A2"], 5)
    assert (resumed["mean"], resumed["cost_usd"]) == (1, pytest.approx(0.004))

    first = runs.find(db, resumed["run_id"])
    assert can_serve(workspace(db), first)
    Path("bank.py").write_text(BANK.replace('"A2": 7', '"A2": 8'))
    assert not can_serve(workspace(db), first)
    again = run([], "--reuse").json
    assert (len(accounts_looked_up()), len(models.chats)) == (6, 6)  # only the last request is new
    assert again["trials"][0]["output"].endswith('{"balance": 8}')
    assert [change["what"] for change in again["comparison"]["changes"]] == [
        "Result of get_balance"
    ]

    Path("sip-benchmark.toml").unlink()
    assert not can_serve(workspace(db), first)


def test_each_case_may_bring_its_tools_and_a_call_with_no_result_is_the_answer(run, models):
    Path("sip-benchmark.toml").unlink()
    cases = [
        {"input": f"refund({A1})", "offered": TOOLS[1:], "expected": f"refund {A1}"},
        {"input": f"refund({A2})", "offered": TOOLS, "expected": f"refund {A1}"},
        {"input": "Hello", "offered": [], "expected": "refund"},
    ]
    done = run(cases, "--judge", "called", "--must", "not-called: refnud", tools="offered")
    assert re.findall(r"names the tool (\w+)", done.err) == ["refnud"]
    assert [trial["score"] for trial in done.json["trials"]] == [1, 0, 0]
    assert done.json["trials"][0]["output"] == f"refund({A1})"
    assert sorted(len(body.get("tools", [])) for body in models.chats) == [0, 1, 2]
    assert "ends its trial and is the answer" in done.err
    assert "is no file" in run([], tools="tols").err


def test_the_estimate_is_a_range_and_the_cap_holds_in_a_loop(db, run, models, cli):
    cases = [f"{n} " + f"refund({A1}) " * (n % 4) for n in range(12)]
    stopped = run(cases, "--max-cost", 0.0125, "--max-steps", 4)
    assert "12 to 48 calls" in stopped.err
    assert (stopped.status, stopped.json["cost_usd"] <= 0.0125) == (3, True)
    assert stopped.json["counts"]["scored"] >= 2

    done = cli("resume", "--run-id", stopped.json["run_id"], "--max-cost", 1, "--json").json
    assert (done["mean"], done["cost_usd"], len(models.chats)) == (1, pytest.approx(0.03), 30)
    options = RunOptions(model="x/a", tools=TOOLS, max_steps=4)
    guess = plan_run(workspace(db), suites.find(db, "bank"), options).estimate
    assert (guess.least_cost_usd, guess.cost_usd) == pytest.approx((0.012, 0.048))
    assert str(guess + guess).startswith("24 to 96 calls")


@pytest.mark.usefixtures("db")
def test_a_forbidden_call_blocks_a_better_variant_even_if_its_trial_then_fails(models):
    def answer(body):
        if body["model"] == "rash" and body["messages"][0]["content"] == "Case 0":
            return calling("refund", A1)
        return "Right" if body["model"] == "rash" else "Wrong"

    models.answer, refunded, seen = answer, [], []
    cases = [{"input": f"Case {n}", "expected": "Right"} for n in range(12)]

    def judge(trial):
        seen.append(trial)
        return trial["output"] == "Right"

    options = {
        "judge": judge,
        "tools": TOOLS,
        "tool_functions": {"refund": lambda account: refunded.append(account) or "Refunded"},
        "musts": {"no refund": "not-called: refund"},
        "max_steps": 2,
    }
    before = evaluate(cases, "prompt", model="careful", **options)
    after = evaluate(cases, "prompt", model="rash", baseline=before, **options)
    assert (after.verdict, after.blocked_by, refunded) == ("REJECT", ["no refund"], ["A1"])
    assert seen[0]["tool_calls"] == []


@pytest.mark.usefixtures("db")
def test_what_a_trial_did_before_it_failed_or_finished_is_held_to_every_kind_of_must(cli):
    def agent(case):
        refund = [{"name": "refund", "arguments": {}}]
        return {
            "leak": "Write to a@b.example",
            "crash": {"output": None, "error": "Down", "tool_calls": refund},
            "idle": {"error": "Down"},
        }.get(case["input"], {"output": "Hello", "tool_calls": []})

    def no_calls(trial):
        return not trial.get("tool_calls")

    scripts = ["leak hi", "leak idle hi", "hi crash hi", "hi idle", "hi hi"]
    cases = [{"id": script, "turns": script.split(), "expected": "Hello"} for script in scripts]
    bans = {"address": r"not-regex: \S+@\S+", "refund": "not-called: refund"}
    musts = bans | {"function": no_calls, "greets": "contains: Hello"}
    result = evaluate(cases, agent, judge="exact", musts=musts, baseline=lambda case: "Hello")

    def broken(report):
        failed = ((t, n) for t in report["trials"] for n, v in t["scores"].items() if v == 0)
        return sorted((t["case_id"], t["outcome"], n) for t, n in failed if n != "score")

    expected = [
        ("hi crash hi", "failed", "function"),
        ("hi crash hi", "failed", "refund"),
        ("leak hi", "scored", "address"),
        ("leak idle hi", "failed", "address"),
    ]
    assert broken(json.loads(result.report("json"))) == expected
    assert {"address", "function", "refund"} <= set(result.blocked_by)

    plain = evaluate(cases, agent, judge="exact", musts="none", name="again")
    flags = [flag for name, ban in bans.items() for flag in ("--must", f"{name}={ban}")]
    again = cli("rejudge", "--run-id", plain.run_id, "--judge", "exact", "--json", *flags).json
    assert broken(again) == expected[1:]
    assert "reported an error: Down" in again["trials"][1]["error"]


@pytest.mark.parametrize(
    ("tools", "cause"),
    [
        ("[", "cannot be read as JSON"),
        ({"name": "a"}, "must be a list"),
        ([{"name": "a"}] * 129, "at most 128"),
        ([{"name": "a"}, {"function": {"name": "a"}}], 'two tools named "a"'),
        ([{"name": "a b"}], "tool 1, needs a name"),
        ([{"name": "a", "input_schema": {}}], "not in OpenAI's chat format"),
        ([{"name": "a", "parameters": {"type": "dict"}}], r"at \$\.type"),
        ([{"name": "a", "parameters": {"$ref": "other.json"}}], "only to its own parts"),
        ([{"name": "a", "parameters": {"$ref": "#/$defs/gone"}}], "no part #/.defs/gone"),
    ],
)
def test_tools_that_no_model_could_use_are_refused(tools, cause):
    with pytest.raises(InputError, match=cause):
        read_tools(tools, "tools.json")


def test_a_bare_definition_is_wrapped_and_may_refer_to_its_own_parts():
    bare = {"name": "a", "parameters": {"$ref": "#/$defs/é", "$defs": {"é": {"type": "object"}}}}
    assert read_tools([bare], "") == [{"type": "function", "function": bare}]
