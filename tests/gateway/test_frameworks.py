"""Unchanged agents on real frameworks, half of whose trials stream."""

import json
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from tests.gateway import forking_python
from tests.gateway.conftest import node_target

FRAMEWORKS = {
    "pydantic_ai": "/v1/responses",
    "openai_agents": "/v1/responses",
    "langchain": "/v1/chat/completions",
    "anthropic": "/v1/messages",
    "node": "/v1/chat/completions",
}
LIBRARIES = ["pydantic_ai.models.openai", "agents", "langchain_openai", "anthropic"]
LIBRARIES += ["openai.resources.responses", "openai.resources.chat", "genai_prices.data"]
AT_ONCE, CASES = 8, 12


@pytest.fixture(scope="module")
def python():
    if sys.platform != "linux":
        yield sys.executable
        return
    with tempfile.TemporaryDirectory() as folder:
        address, launcher = f"{folder}/socket", Path(folder, "python")
        launcher.write_text(forking_python.LAUNCHER.format(python=sys.executable, address=address))
        launcher.chmod(0o700)
        command = [sys.executable, forking_python.__file__, address, *LIBRARIES]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            assert server.stdout.readline() == b"ready\n"
            yield str(launcher)
            server.kill()


def target_on(framework, python):
    if framework != "node":
        return f'function = "on_{framework}:answer"\npython = {json.dumps(python)}'
    return node_target()


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_every_call_is_recorded_under_its_case_and_rewritten(
    framework, python, provider, orders, run
):
    orders(CASES)
    Path("sip-benchmark.toml").write_text(f"[targets.shop]\n{target_on(framework, python)}")
    Path("brief.txt").write_text("Be brief about number {{order}}.")
    together = threading.Barrier(AT_ONCE, timeout=100)
    places = iter(range(AT_ONCE))

    def wait_for_the_others(request):
        if next(places, None) is not None:
            together.wait()

    provider.before = wait_for_the_others
    model = "claude-haiku-4-5" if framework == "anthropic" else "gpt-6.1-terra"
    changes = ["--model", model, "--temperature", 0.25, "--prompt", "brief.txt"]
    changes += ["--concurrency", AT_ONCE]
    report = run("--target", "shop", "--must", "looks=called: lookup", *changes).json

    assert (report["mean"], report["counts"]["scored"], together.broken) == (1, CASES, False)
    recorded = {
        trial["case_id"][1:]: [(c["prompt_tokens"], c["completion_tokens"]) for c in trial["calls"]]
        for trial in report["trials"]
    }
    assert recorded == provider.counted
    assert len(provider.received) == 2 * CASES
    assert {request.path for request in provider.received} == {FRAMEWORKS[framework]}
    assert sum(bool(request.json.get("stream")) for request in provider.received) == CASES
    for request in provider.received:
        assert (request.json["model"], request.json["temperature"]) == (model, 0.25)
        assert (b"Be brief about" in request.body, b"You help" in request.body) == (True, False)
    for trial in report["trials"]:
        order, (first, second) = trial["case_id"][1:], trial["calls"]
        [call] = first["reply"]["tool_calls"]
        assert json.loads(call["function"]["arguments"]) == {"order": order}
        assert first["messages"][0]["content"] == f"Be brief about number {order}."
        assert [(m["role"], m["content"]) for m in second["messages"]] == [
            ("tool", f"state-{order}")
        ]
        assert (second["served_model"], first["cost_usd"] > 0) == (f"{model}-1", True)
        assert trial["cost_usd"] == pytest.approx(first["cost_usd"] + second["cost_usd"])
        assert (trial["scores"]["looks"], "unwatched" in trial["extra"]) == (1, False)
