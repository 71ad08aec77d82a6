import asyncio
import re
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

import sip_bench
from sip_bench.core.errors import InputError
from tests.sums import by_skill, write_sums

pytestmark = pytest.mark.usefixtures("db")
CASES = [{"question": f"What is {n} + 1?", "n": n, "expected": n + 1} for n in range(10)]


def adding(step):
    return lambda case: str(case["variables"]["n"] + step)


def right(trial):
    return trial["output"] in trial["expected"]


def test_closures_are_compared_and_the_result_shows_itself(cli):
    result = sip_bench.evaluate(CASES, adding(1), judge=right, baseline=adding(2), name="<sums>")
    assert (result.verdict, result.mean) == ("DEPLOY", 1)
    result.check()
    assert list(result.to_pandas()["output"]) == [str(n + 1) for n in range(10)]
    assert result.report("summary").startswith("# DEPLOY")
    assert repr(result).startswith("DEPLOY: ")
    assert '>score</td><td data-column="Role">goal</td>' in result._repr_html_()
    [suite] = cli("list", "--json").json["benchmarks"]
    assert (suite["name"], suite["runs"][0]["run_id"]) == ("<sums>", result.run_id)


def test_check_fails_on_a_worse_target_and_where_it_could_not_tell():
    good = sip_bench.evaluate(CASES, adding(1), judge="exact")
    with pytest.raises(AssertionError, match="no baseline"):
        good.check()
    with pytest.raises(AssertionError, match=r"REJECT.*worse"):
        sip_bench.evaluate(CASES, adding(2), judge="exact", baseline=good, gate="verdict")
    with pytest.raises(AssertionError, match="6 independent cases"):
        sip_bench.evaluate(CASES[:3], adding(2), judge="exact", baseline=adding(1)).check()


def test_a_closure_that_judges_more_kindly_is_no_gain():
    def judge(mark):
        return lambda trial: mark

    before = sip_bench.evaluate(CASES, adding(1), judge=judge(0))
    after = sip_bench.evaluate(CASES, adding(1), judge=judge(1), baseline=before)
    assert (after.mean, after.verdict) == (1, "INCONCLUSIVE")


def test_plain_callables_run_at_once_inside_a_running_loop():
    all_started = threading.Barrier(10, timeout=60)

    def target(case):
        all_started.wait()
        return adding(1)(case)

    async def judge(trial):
        return right(trial)

    async def notebook_cell():
        return sip_bench.evaluate(CASES, target, judge=judge, baseline=adding(0), concurrency=10)

    assert asyncio.run(notebook_cell()).verdict == "DEPLOY"


def test_async_callables_run_at_once_on_the_callers_loop():
    async def main():
        all_started = asyncio.Barrier(10)

        async def target(case):
            await all_started.wait()
            return adding(1)(case)

        return await sip_bench.evaluate_async(CASES, target, judge=right, concurrency=10)

    assert asyncio.run(main()).mean == 1


def test_cases_come_as_a_frame_a_path_or_a_name_and_the_target_may_be_a_model(models):
    models.answer = by_skill
    frame = pd.read_csv(write_sums(10))
    first = sip_bench.evaluate(frame, "prompt", judge="number", model="gets-2", name="sums")
    Path("first.json").write_text(first.report("json"))
    for cases, baseline in ((Path("sums.csv"), "first.json"), ("sums", first.run_id)):
        result = sip_bench.evaluate(
            cases, "prompt", judge="number", model="gets-10", baseline=baseline
        )
        assert result.verdict == "DEPLOY"


def test_a_target_that_raises_hangs_or_spoils_its_case_harms_only_that_trial(monkeypatch):
    monkeypatch.setenv("SIP_BENCH_TIMEOUT", "2")
    released = threading.Event()

    def target(case):
        number = case["variables"].pop("n")
        return released.wait() if number == 1 else str(number + 1 + 0 // number)

    table = sip_bench.evaluate(
        CASES, target, judge=lambda t: "n" in t["input"]["variables"]
    ).to_pandas()
    released.set()
    assert list(table["score"]) == [0, 0, *[1] * 8]
    assert ("ZeroDivisionError" in table["error"][0], "timed out" in table["error"][1]) == (
        True,
        True,
    )


def test_a_capped_run_goes_on_from_python_alone(cli):
    asked = []

    def target(case):
        asked.append(case["input"])
        return {"output": adding(1)(case), "cost_usd": 1}

    stopped = sip_bench.evaluate(CASES, target, judge=right, max_cost=4)
    assert (stopped.verdict, len(asked)) == ("INCOMPLETE", 4)
    assert "evaluate(" in cli("resume", "--run-id", stopped.run_id).err
    resumed = sip_bench.evaluate(CASES, target, judge=right, max_cost=10, resume=stopped.run_id)
    assert (resumed.verdict, len(asked)) == ("BASELINE", 10)


def test_a_mistake_is_named():
    with pytest.raises(TypeError, match="'repeat'"):
        sip_bench.evaluate(CASES, adding(1), judge=right, repeat=2)
    with pytest.raises(InputError, match="repeats"):
        sip_bench.evaluate(CASES, adding(1), judge=right, repeats="many")
    with pytest.raises(InputError, match="callable or a name"):
        sip_bench.evaluate(CASES, 42, judge=right)


def test_the_readmes_example_prints_what_it_says():
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
    printed = subprocess.run(
        [sys.executable, "-c", example], capture_output=True, text=True, check=True
    )
    assert f"# {printed.stdout}" in example
