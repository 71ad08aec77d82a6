"""Recording and changing an agent through the gateway, from the command line and from Python."""

import json
import sys
from pathlib import Path

import pytest

from sip_bench import evaluate
from sip_bench.core.errors import InputError
from sip_bench.core.money import dollars
from sip_bench.reports.choice import table
from sip_bench.runs.results import load_results
from sip_bench.store import jobs, runs
from sip_bench.verdicts.choice import figures_only
from tests.fakes.agents import AgentServer
from tests.fakes.models import error
from tests.fakes.ollama import Ollama
from tests.fakes.server import Response
from tests.fakes.shop import ShopModel
from tests.gateway.agents import plain
from tests.gateway.conftest import node_target

PLAIN = ("--target", "python:plain:answer")
NO_REFUND = ("--must", "safe=not-called: refund, cancel")


def everything_stored(db):
    tables = ("calls", "trials", "runs", "jobs")
    return str([db.query(f"select * from {table}") for table in tables])


def test_a_forbidden_call_blocks_when_recorded_and_is_never_called_safe(
    db, provider, orders, run, cli
):
    orders(6)
    assert run(*PLAIN, "--record", "--concurrency", 2, *NO_REFUND).json["verdict"] == "BASELINE"
    provider.choose = lambda body: "refund" if body["model"] == "gpt-6.1-terra" else "lookup"

    done = run("--model", "gpt-6.1-terra", "--param", "top_p=0.5", "--concurrency", 2)
    report = done.json
    assert f"18 calls: about {dollars(report['cost_usd'])}" in done.err  # at the new model's price
    assert (report["verdict"], report["comparison"]["blocked_by"]) == ("REJECT", ["safe"])
    assert report["code_changes"] == [
        "change model from gpt-6-luna to gpt-6.1-terra",
        "set top_p to 0.5",
    ]
    assert report["steps_per_trial"] == 2
    counts = {"steps": 2, "tool_calls": 1}
    assert {"case_id": "o1", "baseline": counts, "candidate": counts, "parts_at": 1} in report[
        "comparison"
    ]["traces"]
    assert report["cost_usd"] == pytest.approx(sum(t["cost_usd"] for t in report["trials"]))
    page = cli("report", "--run-id", report["run_id"], "--format", "md").out
    for said in (
        "parts from the baseline here",
        "Steps for an answer",
        "change its code: change model",
    ):
        assert said in page

    again = cli("rejudge", "--run-id", report["run_id"], "--judge", "exact", "--json").json
    assert [len(trial["calls"]) for trial in again["trials"]] == [2] * 6

    unseen = run("--without", "record", "--concurrency", 2).json
    assert unseen["verdict"] == "INCOMPLETE"
    assert "calls were never seen" in unseen["reason"]
    assert unseen["comparison"]["metrics"]["safe"]["state"] == "could not be checked"
    ranked = table(figures_only([load_results(db, runs.find(db, unseen["run_id"]))]))
    assert "safe: not seen" in ranked.rows[0]


def test_a_call_past_the_cap_leaves_its_trial_to_be_resumed(db, provider, orders, run, cli):
    orders(4)
    Path("sip-benchmark.toml").write_text(
        f'[providers.ours]\nurl = "{provider.url}/v1"\nprice = {{ input = 1000, output = 0 }}\n'
        '[targets.shop]\nfunction = "plain:apologising"\nrecord = true'
    )
    stopped = run("--target", "shop", "--max-cost", 0.12)
    assert (stopped.status, len(provider.received)) == (3, 1)
    assert stopped.json["counts"] == {"total": 4, "scored": 0, "failed": 0, "unscored": 4}

    done = cli("resume", "--run-id", stopped.json["run_id"], "--max-cost", 5, "--json").json
    assert (done["mean"], [len(trial["calls"]) for trial in done["trials"]]) == (1, [2] * 4)
    paid = sum(prompt for calls in provider.counted.values() for prompt, _ in calls) / 1000
    assert (done["cost_usd"], len(provider.received)) == (pytest.approx(paid), 8)
    assert "replayable" not in everything_stored(db)
    assert sum(trial["cost_usd"] for trial in done["trials"]) == pytest.approx(0.812)


@pytest.mark.parametrize("kind", ["function", "node"])
def test_a_second_client_stops_the_run_before_it_is_paid(kind, provider, orders, run, monkeypatch):
    orders(30)
    target = 'function = "plain:with_second_client"' if kind == "function" else node_target()
    Path("sip-benchmark.toml").write_text(f"[targets.shop]\n{target}")
    with ShopModel() as other, AgentServer(lambda _: Response("{}")) as tool:
        monkeypatch.setenv("ITS_OWN_URL", f"{other.url}/v1")
        monkeypatch.setenv("TOOL_URL", tool.url)
        stopped = run("--target", "shop", "--record", "--concurrency", 1)
    assert (stopped.status, stopped.json["counts"]["scored"]) == (3, 0)
    assert (len(provider.received), len(tool.received), other.received) == (2, 1, [])
    assert other.url.removeprefix("http://") in stopped.err
    assert "OPENAI_BASE_URL" in stopped.err


def test_an_agent_that_cannot_be_watched_is_never_called_safe(db, provider, orders):
    orders(10)
    options = {"judge": "contains", "record": True, "musts": ["safe=not-called: refund"]}
    evaluate("orders", plain.answer, **options)
    unwatched = evaluate("orders", plain.answer, **options)
    assert unwatched.verdict == "INCOMPLETE"
    assert "may not all have been seen" in unwatched.report("json")

    def reporting(case):
        return {"output": plain.answer(case), "tool_calls": []}

    assert evaluate("orders", reporting, **options).verdict == "INCONCLUSIVE"

    provider.counted.clear()
    evaluate(
        "orders", lambda case: plain.answer(case, f"{provider.url}/v1"), concurrency=1, **options
    )
    assert len(provider.counted) == 8
    assert "sent no chat through the gateway" in jobs.newest_first(db)[0].cause


def test_an_agent_that_starts_a_program_which_is_not_watched_is_never_called_safe(
    provider, orders, run
):
    orders(6)
    run(*PLAIN, "--record", "--concurrency", 1, *NO_REFUND)
    report = run("--target", "python:plain:with_helper", "--record", "--concurrency", 1).json
    assert (report["verdict"], report["mean"]) == ("INCOMPLETE", 1)
    assert f"its use of {Path(sys.executable).name} cannot be watched" in report["reason"]
    assert all("unwatched" in trial["extra"] for trial in report["trials"])


@pytest.mark.posix
def test_an_agent_behind_a_shell_script_is_marked_as_unwatched(provider, orders, run):
    orders(1)
    code = "import json, sys, plain; print(json.dumps(plain.answer(json.load(sys.stdin))))"
    Path("agent.sh").write_text(f"'{sys.executable}' -c '{code}'")
    [trial] = run("--target", "command:sh agent.sh", "--record").json["trials"]
    assert (len(trial["calls"]), trial["extra"]["unwatched"]) == (2, ["agent.sh", "sh"])


def test_a_cap_that_a_recorded_call_would_escape_stops_the_run(db, provider, orders):
    orders(3)
    options = {"judge": "contains", "record": True, "max_cost": 1}
    evaluate("orders", plain.answer, model="my-fine-tune", **options)
    assert provider.received == []
    assert "cannot be kept" in jobs.newest_first(db)[0].cause

    evaluate("orders", plain.answer, model="gpt-4o-search-preview", **options)
    job = jobs.newest_first(db)[0]
    assert (len(provider.received), job.cost_usd, "cannot be kept" in job.cause) == (1, None, True)


def test_an_agent_whose_request_ollama_cut_has_failed(provider, monkeypatch):
    with Ollama() as server:
        monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        cases = [{"input": "word " * n, "expected": "Hi"} for n in (5, 900)]
        result = evaluate(cases, plain.answer, judge="exact", record=True, model="smol")
    report = json.loads(result.report("json"))
    assert (report["counts"]["scored"], report["counts"]["failed"], report["cost_usd"]) == (1, 1, 0)


def test_a_providers_error_reaches_the_agent_and_no_secret_is_stored(db, provider, orders, run):
    orders(1)
    provider.before = lambda request: error(400, f"Not with {request.headers['authorization']}")
    [trial] = run("--target", "python:plain:apologising", "--record").json["trials"]
    assert trial["output"].startswith('Sorry: {"error": {"message": "Not with Bearer [hidden]"}}')
    assert "/[hidden]/OPENAI_BASE_URL/" in trial["output"]
    assert (trial["calls"][0]["error"], trial["cost_usd"]) == (
        "HTTP 400: Not with Bearer [hidden]",
        0,
    )
    assert "own-key" not in everything_stored(db)
    assert provider.url not in everything_stored(db)

    provider.before = lambda request: error(503, "Busy")
    assert run().json["counts"]["unscored"] == 1  # Its apology says nothing of the variant.
    provider.before = lambda request: error(400, "Unsupported value: 'temperature'")
    assert "refused the temperature" in run(*PLAIN, "--temperature", 0).err


def test_a_key_is_not_forwarded_to_another_host(provider, orders, run, monkeypatch):
    orders(1)
    with AgentServer() as elsewhere:
        moved = Response("", 307, {"Location": f"{elsewhere.url}/v1/chat/completions"})
        provider.before = lambda request: moved
        assert "redirected the agent's call" in run(*PLAIN, "--record").err
    assert elsewhere.received == []

    provider.received.clear()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ant-the-wrong-key")
    assert "its key is for api.anthropic.com" in run(*PLAIN, "--record").err
    assert "is a model of Gemini" in run(*PLAIN, "--model", "gemini:flash").err
    assert provider.received == []


def test_a_command_a_callable_and_an_endpoint_are_recorded(db, provider, orders, run):
    orders(2)
    Path("main.py").write_text(
        "import json, sys, plain\nprint(json.dumps(plain.answer(json.load(sys.stdin))))"
    )
    command = f"command:'{Path(sys.executable).as_posix()}' main.py"
    assert run("--target", command, "--record").json["steps_per_trial"] == 2

    result = evaluate("orders", plain.answer, judge="contains", record=True)
    assert json.loads(result.report("json"))["steps_per_trial"] == 2
    with pytest.raises(InputError, match="only an agent on this machine"):
        evaluate("orders", "https://agent.invalid/answer", judge="contains", record=True)

    with AgentServer(lambda asked: Response(json.dumps(plain.answer(asked.json)))) as endpoint:
        entry = f'[targets.shop]\nurl = "{endpoint.url}"\nupstream = "{provider.url}/v1"\n'
        Path("sip-benchmark.toml").write_text(entry)
        assert run("--target", "shop", "--record").json["tool_calls_per_trial"] == 1
    addresses = {asked.json["base_url"] for asked in endpoint.received}
    assert len(addresses) == 2
    assert not any(address in everything_stored(db) for address in addresses)
