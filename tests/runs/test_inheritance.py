"""A candidate is its baseline, with the changes that were asked for."""

import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from sip_bench.api.workspace import DOMAINS
from sip_bench.core.errors import InputError
from sip_bench.core.records import Variant
from sip_bench.core.records.targets import BuiltIn, Command, Endpoint
from sip_bench.core.records.upgrades import upgrade_variant
from sip_bench.runs.variant_labels import default_label, unasked_changes
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.runs.variants import freeze_variant
from tests.workspaces import workspace

TOOL = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}
URL = "https://agent.invalid/answer"


@pytest.fixture
def freeze(db, models):
    Path("mine.txt").write_text("Mine: {{input}}")

    def frozen(baseline=None, kind="cases", **asked):
        return freeze_variant(workspace(db), DOMAINS[kind], VariantOptions(**asked), baseline)

    return frozen


def test_only_what_is_asked_for_changes(freeze):
    settings = {"temperature": 0.1, "seed": 0, "max_tokens": 50, "param": "top_p=0.5"}
    baseline = freeze(model="x/a", prompt="mine.txt", tools=[TOOL], max_steps=3, **settings)
    assert freeze(baseline) == baseline
    assert freeze(baseline, model="x/b").diff(baseline) == {"model": ("x/a", "x/b")}
    assert freeze(baseline, params={"top_k": 3}).params == {"top_p": 0.5, "top_k": 3}

    bare = freeze(baseline, without=["max-tokens", "top_p", "tools", "prompt", "seed"])
    assert bare == freeze(model="x/a", temperature=0.1)
    assert default_label(freeze(baseline, temperature=0), baseline) == "x/a, temperature 0.0"
    assert default_label(freeze(baseline, without="seed"), baseline) == "x/a, no seed"
    with pytest.raises(InputError, match='no setting "top_k" to do without'):
        freeze(baseline, without="top_k")


def test_the_environment_asks_once_it_has_changed(freeze, db, monkeypatch):
    monkeypatch.setenv("LLM_MODEL", "x/usual")
    baseline = freeze(model="x/a", prompt="mine.txt")
    assert freeze(baseline).model == "x/a"

    library = workspace(db).prompts
    library.give_label([library.save("prompt", "First {{input}}")], "staging")
    monkeypatch.setenv("LLM_MODEL", "x/new")
    monkeypatch.setenv("LANGFUSE_PROMPT_LABEL", "staging")
    staged = freeze(baseline)
    assert (staged.model, staged.prompts["prompt"].text) == ("x/new", "First {{input}}")
    model, prompt = unasked_changes(staged, VariantOptions(), baseline)
    assert ("LLM_MODEL" in model, "label staging" in prompt) == (True, True)

    monkeypatch.delenv("LANGFUSE_PROMPT_LABEL")
    library.give_label([library.save("prompt", "Second {{input}}")], "staging")
    library.give_label([library.save("prompt", "Live {{input}}")], "production")
    assert freeze(staged).prompts["prompt"].text == "Second {{input}}"
    assert freeze(baseline).prompts["prompt"].text == "Mine: {{input}}"


def test_another_target_inherits_only_what_it_can_take(freeze):
    baseline = freeze(model="x/a", seed=5, prompt="mine.txt", tools=[TOOL], user="x/user")
    agent = freeze(baseline, target=URL)
    assert (agent.model_settings(), agent.prompts) == ({}, {})
    assert (agent.tools, agent.user) == (baseline.tools, baseline.user)
    assert freeze(agent) == agent

    column, chance = freeze(target="column:old"), freeze(kind="channel", target="chance", seed=4)
    assert (freeze(column), freeze(chance, "channel")) == (column, chance)
    assert freeze(column, prompt="mine.txt").target == "prompt"
    modelled = freeze(chance, "channel", model="x/a")
    assert (modelled.target, modelled.seed) == ("idea-agent", None)


@pytest.mark.parametrize("target", ["column:old", URL])
@pytest.mark.parametrize(
    "asked",
    [{"temperature": 0}, {"seed": 0}, {"model": "x/a"}, {"prompt": "mine.txt"}, {"max_steps": 2}],
)
def test_a_setting_that_the_target_cannot_take_is_refused(freeze, target, asked):
    with pytest.raises(InputError, match=f"takes no {next(iter(asked)).replace('_', ' ')}"):
        freeze(target=target, **asked)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"temprature": 0.2}, 'no setting "temprature". Did you mean "temperature"'),
        ({"temperature": float("nan")}, "Temperature must be from 0 to 2, not nan"),
        ({"max_tokens": 1.5}, "Max tokens must be a whole number from 1 to 10,000,000"),
        ({"seed": 1, "param": "seed=2"}, "seed is given twice"),
    ],
)
def test_a_wrong_option_is_refused_in_plain_words(asked, said):
    with pytest.raises(InputError, match=said):
        VariantOptions(**asked)


def test_a_flag_given_twice_is_refused_and_a_file_chooses_no_code(sums, run, cli):
    for flag, value in (("--model", "x/b"), ("--temperature", "1")):
        twice = cli("run", "--suite", "sums", flag, value, flag, value)
        assert (twice.status, f"{flag} is given twice" in twice.err) == (2, True)
        assert "sip-benchmark eval" in twice.err

    report = run("gets-10").json
    command = "command:touch was-run"
    report["run"]["variant"] = Variant(target=command).model_dump()
    Path("theirs.json").write_text(json.dumps(report))
    refused = cli("run", "--suite", "sums", "--baseline", "theirs.json")
    assert "a file may not choose the code" in refused.err


def test_a_variant_has_no_unknown_field_and_stored_ones_are_upgraded():
    with pytest.raises(ValidationError):
        Variant(target="prompt", temprature=0.2)

    def spec(**stored):
        return Variant(**upgrade_variant(stored)).spec

    reused = BuiltIn(options={"persona_model": "x/p", "personas_reused": True})
    old = {"persona_model": "x/p", "skip_persona_regen": True}
    assert spec(target="idea-agent", **old) == spec(target="idea-agent", options=old) == reused
    assert spec(target=URL, persona_model=None) == Endpoint(definition=URL)
    assert spec(
        target="mine", definition="command:a", own_personas=True, options={"answer": "text"}
    ) == Command(definition="command:a", mapping={"answer": "text"}, clusters_by_category=True)
