"""An experiment's matrix and a search for a prompt, on an agent whose code stays as it is."""

import json
from pathlib import Path

import pytest

from tests.fakes.models import completion

RULE = "Look the order up."


@pytest.fixture
def needs_the_rule(provider, orders):
    """The model is right only if its system message has the rule, which the writer gives."""

    def answer(request):
        if request.json["model"] == "gpt-6.1-sol":
            return completion(f"```\nYou help with orders. {RULE}\n```")
        return None if RULE in request.json["messages"][0]["content"] else completion("No idea")

    provider.before = answer
    Path("sip-benchmark.toml").write_text(
        '[targets.shop]\nfunction = "plain:answer"\nconcurrency = 2\n'
    )
    orders(30)


@pytest.mark.usefixtures("needs_the_rule")
def test_init_records_the_projects_agent_and_eval_changes_its_prompt(cli):
    assert cli("init", "--cases", "orders.csv").status == 0
    project = Path("sip-benchmark.toml")
    assert 'baseline = { target = "shop", record = true }' in project.read_text()
    project.write_text(project.read_text().replace('judge = "exact"', 'judge = "contains"'))
    Path("prompts/candidate.txt").write_text(RULE)
    result = cli("eval", "--json").json
    assert result["verdict"] == "DEPLOY"
    assert result["candidates"][0]["code_changes"] == [
        'replace the system message "You help with orders." with candidate.txt'
    ]


@pytest.mark.usefixtures("needs_the_rule")
def test_a_search_starts_from_the_system_message_that_was_recorded(provider, run, cli):
    assert run("--target", "shop", "--record").json["mean"] == 0
    found = cli(
        "improve", "--suite", "orders", "--writer", "gpt-6.1-sol", "--max-cost", 1, "--json"
    ).json
    assert (found["verdict"], RULE in found["prompt"]) == ("DEPLOY", True)
    written = next(r.json for r in provider.received if r.json["model"] == "gpt-6.1-sol")
    assert "You help with orders." in json.dumps(written)


def test_a_model_is_picked_and_a_conversation_is_traced_turn_by_turn(provider, orders, run, cli):
    orders(6)
    Path("brief.txt").write_text("Be brief.")
    agent = ["--target", "python:plain:answer", "--concurrency", 1]
    picked = run(*agent, "--models", "gpt-6-luna,gpt-6.1-terra")
    assert picked.status == 0, picked.err
    assert {request.json["model"] for request in provider.received} == {
        "gpt-6-luna",
        "gpt-6.1-terra",
    }

    talk = {"turns": ["Where is order 1?", "And order 2?"], "expected": "state-2"}
    Path("talks.json").write_text(json.dumps([talk]))
    cli("setup", "--name", "talks", "--cases", "talks.json")
    flags = ["--prompt", "brief.txt", "--judge", "contains", "--must", "a=called: lookup", "--json"]
    [trial] = cli("run", "--suite", "talks", *agent, *flags).json["trials"]
    steps = [f"turn {turn}, call {call}" for turn in (1, 2) for call in (1, 2)]
    assert ([call["step"] for call in trial["calls"]], trial["score"]) == (steps, 1)
    assert all("prompt" in call["replaced"] for call in trial["calls"])
