"""Picking a model, from the command line and from Python."""

import json

import pytest

from sip_bench import evaluate
from sip_bench.core.errors import InputError
from sip_bench.store import runs
from tests.sums import THREE, add_sums, by_skill, priced, sum_in


@pytest.fixture
def pick(db, models, cli):
    models.answer = priced
    add_sums(db, 30)
    flags = ["--suite", "sums", "--judge", "number", "--margin", 0.2]
    return lambda names, *more: cli("run", *flags, "--models", ",".join(names), *more)


def test_the_cheapest_model_as_good_as_the_best_is_named_with_its_saving(pick, cli):
    done = pick(THREE, "--json")
    result = done.json
    assert (done.status, result["choice"]) == (0, "x/medium-gets-9")
    assert [run["mean"] for run in result["runs"]] == [0.9, 0.9, 0.4]
    assert [run["verdict"] for run in result["runs"]][::2] == ["BASELINE", "REJECT"]
    costs = {each["model"]: each["cost_per_1000_cases_usd"] for each in result["ranking"]}
    assert costs == pytest.approx(dict(zip(THREE, [10, 2, 0.1], strict=True)))
    assert "saves $8.00 per 1,000 cases (80%)" in result["reason"]

    again = cli("rank", *(run["run_id"] for run in result["runs"]))
    assert (again.status, again.out.splitlines()[-1]) == (0, result["reason"])
    assert "worse than the best" in again.out


def test_a_cheap_model_that_breaks_a_must_is_not_named(pick, models, cli):
    def leaky(body):
        return "a@b.example " * ("medium" in body["model"] and sum_in(body) == 3) + by_skill(body)

    models.answer = lambda body: priced(body, leaky)
    for order in (THREE[1::-1], THREE[:2]):
        result = pick(order, "--must", r"no email=not-regex: \S+@\S+", "--json").json
        assert result["choice"] == "x/large-gets-9"
        blocks = {each["model"]: each["blocked_by"] for each in result["ranking"]}
        assert blocks["x/medium-gets-9"] == ["no email"]
        assert "[baseline]" not in "".join(
            line for line in cli("list").out.splitlines() if "medium" in line
        )


def test_a_model_that_does_not_exist_is_left_out_and_the_command_says_so(pick):
    done = pick([*THREE[:2], "x/unknown"], "--json")
    assert (done.status, done.json["choice"]) == (3, "x/medium-gets-9")
    assert "Left out as unfinished: x/unknown" in done.json["reason"]
    assert 'has no model "x/unknown"' in done.err


def test_one_cap_covers_all_the_models(pick, models):
    done = pick(THREE[:2], "--max-cost", 0.1, "--concurrency", 1, "--json")
    assert (done.status, done.json["choice"]) == (3, None)
    assert sum(run["cost_usd"] for run in done.json["runs"]) <= 0.1 + 1e-9


def test_a_gate_allows_for_the_number_of_models_tried(pick, cli):
    """Six of thirty cases gained is a win for one candidate, and luck for the best of three."""
    cli("run", "--suite", "sums", "--judge", "number", "--model", "x/large-gets-7")
    done = pick(THREE, "--gate", "deploy", "--json")
    chosen = done.json["runs"][1]
    assert (done.status, done.json["choice"]) == (1, "x/medium-gets-9")
    assert done.json["verdict"] == chosen["verdict"] == "INCONCLUSIVE"
    assert cli("promote", "--run-id", chosen["run_id"]).status == 2


def test_what_cannot_be_ranked_is_refused_before_any_call(pick, db, models):
    for names, flags, why in [
        (["x/a", "openrouter:x/a"], [], "from 2 to 8 different models, not 1"),
        ([f"x/{n}" for n in range(9)], [], "not 9"),
        (THREE, ["--model", "x/a"], "either one model or several"),
        (THREE, ["--stop-early"], "cannot stop early"),
        (["x/a", "anthropic:b"], [], "ANTHROPIC_API_KEY"),
        (THREE, ["--gate", "deploy"], "baseline"),
    ]:
        done = pick(names, *flags)
        assert (done.status, why in done.err) == (2, True), done.err
    assert (runs.newest_first(db), models.chats) == ([], [])


def test_evaluate_picks_a_model(pick):
    result = evaluate("sums", "prompt", judge="number", models=THREE, margin=0.2)
    assert (result.choice, result.run_id) == ("x/medium-gets-9", result.runs[1].run_id)
    assert result.to_pandas().groupby("model").score.mean().tolist() == [0.9, 0.9, 0.4]
    assert len(json.loads(result.report("json"))["runs"]) == 3
    assert "| x/medium-gets-9 | the choice |" in result.report()
    assert result.reason in repr(result)
    with pytest.raises(AssertionError, match="Choose x/medium"):
        result.check("deploy")
    with pytest.raises(InputError, match="takes no model"):
        evaluate("sums", "column:question", judge="number", models=THREE)
