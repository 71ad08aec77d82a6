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
