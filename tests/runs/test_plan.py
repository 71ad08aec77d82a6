import json
from pathlib import Path
from threading import Event

import pytest

from sip_bench.api.workspace import load_settings
from sip_bench.core.errors import InputError
from sip_bench.runs.options import RunOptions
from sip_bench.runs.plan import plan_run
from sip_bench.store import runs
from sip_bench.suites.versions import Destination
from sip_bench.youtube.quick_test import expected_cost, forecast, quick_test
from sip_bench.youtube.records import Recipe
from sip_bench.youtube.sources.sample import sample_channel
from sip_bench.youtube.suites.builder import build_suite
from tests.fakes.models import error, text_of
from tests.sums import add_sums, by_skill
from tests.workspaces import workspace


@pytest.fixture
def channel(db):
    recipe = Recipe(cases_per_tier=3)
    return build_suite(
        workspace(db), Destination("channel"), [sample_channel()], recipe, lambda *_: None
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--gate", "verdict"], "needs a baseline"),
        (["--gate", "cases"], "needs a baseline"),
        (["--stop-early"], "needs a baseline"),
        (["--baseline", "abc123"], 'no run "abc123"'),
        (["--baseline", "gone.json"], "gone.json cannot be read"),
        (["--repeats", 0], "repeats must be from 1 to 100"),
        (["--temperature", "nan"], "Temperature must be from 0 to 2"),
        (["--pass-mark", 7], "must be from 0 to 1"),
        (["--max-cost", 0], "above 0 dollars"),
        (["--concurrency", 0], "concurrency must be from 1"),
        (["--target", "chance"], 'no target "chance"'),
        (["--rubric", "Be kind"], "A rubric is for a model"),
        (["--model", "anthropic:claude"], "needs ANTHROPIC_API_KEY"),
        (["--prompt", "typo.txt"], "{{qustion}}"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(db, sums, models, run, flags, cause):
    Path("typo.txt").write_text("Answer {{qustion}}")
    refused = run(*flags[1:]) if flags[0] == "--model" else run("gets-10", *flags)
    assert (refused.status, refused.out) == (2, "")
    assert cause in refused.err
    assert (models.chats, runs.newest_first(db)) == ([], [])


def test_a_verdict_gate_refuses_too_few_cases(db, models, run):
    add_sums(db, 5)
    run()
    refused = run("gets-9", "--gate", "verdict")
    assert (refused.status, len(models.chats)) == (2, 5)
    assert "at least 6" in refused.err


def test_with_no_key_the_agent_names_the_free_target(channel, cli):
    refused = cli("run", "--suite", "channel")
    assert refused.status == 2
    assert "--target title-baseline" in refused.err


def test_a_reference_run_has_no_verdict_and_does_not_become_the_baseline(channel, cli):
    done = cli("run", "--suite", channel.id[:5], "--target", "title-baseline", "--json")
    assert (done.status, done.json["verdict"], done.json["cost_usd"]) == (0, None, 0)
    assert done.json["auc"] == done.json["title_baseline"]["auc"]
    assert cli("list", "--json").json["benchmarks"][0]["baseline_id"] is None


def test_a_change_of_model_changes_neither_the_judge_nor_the_personas(
    channel, models, cli, monkeypatch
):
    monkeypatch.setenv("LLM_MODEL", "first")
    cli("run", "--suite", "channel")
    monkeypatch.setenv("LLM_MODEL", "second")
    frozen = cli("run", "--suite", "channel", "--json").json["run"]
    assert (frozen["variant"]["model"], frozen["variant"]["spec"]["options"]["persona_model"]) == (
        "second",
        "first",
    )
    assert frozen["metrics"][0]["judge"]["name"] == "first"


def test_with_reuse_a_new_final_prompt_pays_for_that_step_and_the_judge(channel, models, cli):
    cli("run", "--suite", "channel")
    Path("final-report.txt").write_text("Be brief about {{idea}} and {{topic_fit}}")
    flags = ["--prompt", "final-report.txt", "--reuse", "--json"]
    report = cli("run", "--suite", "channel", *flags).json
    paid = {part["step"] for part in report["spend"] if part["reused"] < part["calls"]}
    assert (paid, len(models.chats)) == ({"final-report", "judge"}, 6 * 6 + 6 * 2)
    [change] = [c for c in report["comparison"]["changes"] if c["diff"]]
    assert "+Be brief about" in change["diff"]


def test_a_prompt_file_is_frozen_with_the_run(sums, models, run):
    Path("mine.txt").write_bytes(b"\xef\xbb\xbf[system]\r\nBe exact.\r\n[user]\r\n{{question}}\r\n")
    prompt = run("gets-10", "--prompt", "mine.txt").json["run"]["variant"]["prompts"]["prompt"]
    assert prompt["text"] == "[system]\nBe exact.\n[user]\n{{question}}"
    assert all(text_of(body).startswith("Be exact.\nWhat is") for body in models.chats)


def test_a_temperature_that_the_model_ignores_is_no_change(sums, models, run):
    refusal = error(400, "Unsupported value: 'temperature'", param="temperature")
    models.answer = lambda body: refusal if "temperature" in body else by_skill(body)
    run()
    again = run("gets-10", "--temperature", 0.2)
    assert "Warning: The model is sent the same requests" in again.err
    assert any("refused the temperature" in note for note in again.json["notes"])


def test_a_prompt_past_the_context_is_warned_of_before_the_run(db, sums):
    long = {"prompt": {"name": "prompt", "text": "word " * 4000 + "{{input}}"}}
    options = RunOptions(model="ollama:small", judge="number", prompts=long)
    [warning] = plan_run(workspace(db), sums, options).warnings
    assert "ollama:small takes 4,096" in warning


def test_the_dashboard_plans_no_code_that_the_project_file_does_not_name(db, sums):
    for options in (RunOptions(target="command:true"), RunOptions(judge="python:os:getcwd")):
        with pytest.raises(InputError, match="only from the command line"):
            plan_run(workspace(db), sums, options, named_code_only=True)


def test_a_changed_persona_prompt_is_never_skipped(channel, models, cli):
    cli("run", "--suite", "channel")
    Path("personas.txt").write_text("Who watches {{channel}}?")
    changed = ["run", "--suite", "channel", "--prompt", "personas.txt"]
    assert "would leave that change untested" in cli(*changed, "--skip-persona-regen").err
    assert cli(*changed, "--reuse").status == 0
    assert sum("Who watches" in text_of(body) for body in models.chats) == 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            json.dumps({"cases": [{"id": f"c{n}", "score": 1} for n in range(20)]}),
            "different scales",
        ),
        ("id,score\n" + "".join(f"c{n},0.5\n" for n in range(20)), "not on the scale"),
        ("id,score\n" + "".join(f"c{n},5\n" for n in range(30)), "would be INCOMPLETE"),
    ],
)
def test_a_baseline_file_that_can_give_no_verdict_is_refused_unpaid(
    sums, models, run, content, cause
):
    Path("baseline.txt").write_text(content)
    refused = run("gets-10", "--judge", "judge", "--baseline", "baseline.txt", "--gate", "verdict")
    assert (refused.status, models.chats) == (2, [])
    assert cause in refused.err


def test_a_quick_test_is_priced_with_the_judge_and_personas_that_it_will_use(models, monkeypatch):
    def priced(**chosen):
        for name, model in chosen.items():
            monkeypatch.setenv(name, model)
        return expected_cost(load_settings(), "gpt-6-luna", 30)

    usual = priced(JUDGE_MODEL="gpt-6-luna", MAML_MODEL="gpt-6-luna")
    judged, drawn = priced(JUDGE_MODEL="gpt-6.1-terra"), priced(MAML_MODEL="gpt-6.1-terra")
    assert usual.cost_usd < judged.cost_usd < drawn.cost_usd
    assert forecast(load_settings(), "gpt-6-luna", 30).startswith(str(drawn))


def test_a_quick_test_runs_no_function_that_was_saved_as_the_judge(db, models):
    load_settings().save("JUDGE_MODEL", "python:os:getcwd")
    recipe = Recipe(cases_per_tier=5, model="ollama:any")
    with pytest.raises(InputError, match="only from the command line"):
        quick_test(workspace(db), [sample_channel()], recipe, lambda *_: None, Event())
