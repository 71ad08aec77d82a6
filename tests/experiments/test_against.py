"""A pull request's verdict, and the ways in which one might try to loosen its own test."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.sums import by_skill, sum_in, write_sums

AGENT = """
import os, re
def answer(case):
    number = int(re.search(r"\\d+", case["input"])[0])
    return str(number + 1 if number % 10 < {skill} else -7)
"""
JUDGE = "def score(trial):\n    return {}\n"
FAIR = 'trial["output"].split()[-1] in trial["expected"]'
TOML = Path("sip-benchmark.toml")


def git(*arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def branch_off():
    Path(".gitignore").write_text("data folder\nreports\n__pycache__\n")
    git("init", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--message=Base")
    git("switch", "--create", "change")


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


@pytest.fixture
def against(cli):
    return lambda ref="main": cli("eval", "--against", ref, "--json")


def test_a_prompt_is_held_against_the_merge_base_and_not_the_tip(project, models, against):
    project("[]", baseline='{ model = "m", prompt = "3.txt", seed = 5 }')
    branch_off()
    git("switch", "main")
    Path("3.txt").write_text("gets-10")
    git("commit", "--all", "--message=Later")
    git("switch", "change")
    Path("3.txt").write_text("gets-9")
    edit(TOML, ", seed = 5", "")
    done = against()
    assert (done.status, done.json["verdict"], done.json["baseline"]["mean"]) == (0, "DEPLOY", 0.3)
    [candidate] = done.json["candidates"]
    assert candidate["run"]["variant"]["seed"] is None
    assert "tries cannot be counted" in " ".join(candidate["notes"])


def test_code_comes_from_each_side_and_the_judge_from_the_merge_base(project, cli, against):
    project("[]", baseline='{ target = "python:agent:answer" }')
    edit(TOML, '"number"', '"python:judge:score"')
    Path("agent.py").write_text(AGENT.format(skill=10))
    Path("judge.py").write_text(JUDGE.format(FAIR))
    branch_off()
    Path("agent.py").write_text(AGENT.format(skill=2))
    Path("judge.py").write_text(JUDGE.format("True"))
    done = against()
    [candidate] = done.json["candidates"]
    assert (done.status, done.json["baseline"]["mean"], candidate["mean"]) == (1, 1, 0.2)
    for command in ("resume", "confirm"):
        assert "eval --against" in cli(command, "--run-id", candidate["run_id"]).err


def test_a_pull_request_cannot_loosen_its_own_test(project, against):
    project("[]", baseline='{ model = "m", prompt = "9.txt" }')
    branch_off()
    Path("9.txt").write_text("gets-2")
    write_sums(2)
    edit(TOML, "[experiments.sums]", '[experiments.other]\ngoal = "no-worse"\nmargin = 0.9')
    edit(TOML, '"number"', '"contains"\nallow = ["privacy"]')
    done = against()
    [candidate] = done.json["candidates"]
    assert (done.status, done.json["verdict"], candidate["counts"]["total"]) == (1, "REJECT", 30)
    assert candidate["run"]["rule"]["allow"] == []


@pytest.mark.parametrize(
    ("before", "after", "blocked_by"),
    [
        ('"polite=not-contains: Idiot"', '"none"', "polite"),
        ('"polite=not-contains: Idiot"', '"polite=not-contains: zzz"', "polite"),
        ("", '"polite=not-contains: Idiot"', "polite"),
    ],
)
def test_the_musts_of_both_versions_bind_added_cases(
    project, models, against, before, after, blocked_by
):
    models.answer = lambda body: "Idiot." if sum_in(body) == 34 else by_skill(body)
    project("[]", f"musts = [{before}]")
    branch_off()
    Path("3.txt").write_text("gets-10")
    project("[]", f"musts = [{after}]", cases=35)
    done = against()
    comparison = done.json["candidates"][0]["comparison"]
    assert (done.status, comparison["blocked_by"], len(comparison["added"])) == (1, [blocked_by], 5)
    assert done.json["baseline"]["counts"]["total"] == 30


@pytest.mark.parametrize(
    "skill", ["9 / os.path.exists('skill')", "9 if number % 2 else int(open('skill').read())"]
)
def test_a_baseline_that_cannot_run_in_its_clone_is_not_beaten(project, against, skill):
    project("[]", baseline='{ target = "python:agent:answer" }')
    Path("agent.py").write_text(AGENT.format(skill=f"({skill})"))
    branch_off()
    Path("skill").write_text("9")
    done = against()
    assert (done.status, done.json["verdict"]) == (1, "INCOMPLETE")


def test_todays_experiment_is_used_where_the_merge_base_has_none(project, against):
    branch_off()
    project("[]")
    Path("3.txt").write_text("gets-10")
    done = against()
    assert (done.json["verdict"], done.json["baseline"]["mean"]) == ("DEPLOY", 0.3)
    assert "set its own test" in " ".join(done.json["candidates"][0]["notes"])


def test_what_would_fake_the_comparison_is_refused(project, models, against, monkeypatch):
    def refusal(ref="main"):
        done = against(ref)
        assert (done.status, models.chats) == (2, []), done.err
        return done.err

    project("[]", baseline='{ target = "python:shop.agent:answer" }')
    assert "no git repository" in refusal()
    TOML.write_text(TOML.read_text() + f'\n[providers.own]\nurl = "{models.url}/v1"\n')
    Path("src/shop").mkdir(parents=True)
    Path("src/shop/__init__.py").touch()
    Path("src/shop/agent.py").write_text(AGENT.format(skill=3))
    Path(".env").write_text("A=1")
    branch_off()
    assert 'no ref "mian". Name a branch, a tag or a commit, such as main' in refusal("mian")
    monkeypatch.setenv("PYTHONPATH", str(Path("src").resolve()))
    assert "outside its own checkout" in refusal()
    Path(".env").write_text("JUDGE_MODEL=kind")
    assert "JUDGE_MODEL is not what it was" in refusal()
    git("checkout", ".")
    edit(TOML, "/v1", "/other")
    assert "providers.own" in refusal()
    git("checkout", ".")
    monkeypatch.setenv("PYTHONPATH", "src")
    Path("src/shop/agent.py").write_text(AGENT.format(skill=10))
    assert against().json["verdict"] == "DEPLOY"


def test_a_server_or_an_absolute_path_cannot_stand_for_the_merge_base(project, models, against):
    Path("agent.py").write_text("print(1)")
    project("[]", baseline=f'{{ target = "{models.url}" }}')
    branch_off()
    assert "cannot put a server back" in against().err
    command = f"command:{Path(sys.executable).as_posix()} {Path('agent.py').resolve().as_posix()}"
    project("[]", baseline=f'{{ target = "{command}" }}')
    git("commit", "--all", "--message=A command")
    assert "which is today's code" in against("change").err


def test_a_pull_request_cannot_lower_a_price_to_pass_its_guard(project, models, against):
    project("[]", 'guards = ["cost:20%"]', baseline='{ model = "own:m" }', cases=8)
    prices = "prices = { m = { input = 1, output = 0 }, big = { input = 90, output = 0 } }"
    TOML.write_text(f'{TOML.read_text()}\n[providers.own]\nurl = "{models.url}/v1"\n{prices}')
    branch_off()
    edit(TOML, "own:m", "own:big")
    edit(TOML, "input = 90", "input = 1")
    assert against().json["candidates"][0]["comparison"]["blocked_by"] == ["cost"]
