import itertools
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import sip_bench
from sip_bench import api
from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.records import Metric, Score
from sip_bench.improve.search.limits import Limits
from sip_bench.improve.search.optimizer import best_of, optimize
from sip_bench.improve.search.plan import plan_search
from sip_bench.improve.search.split import Split, split
from sip_bench.runs.options import RunOptions
from sip_bench.suites.domain import Domain
from tests.benchmarks.choices import results_of
from tests.fakes.channels import build, channel, videos
from tests.fakes.models import made_up, shape_of, text_of
from tests.improve.shop import RULE, START, Shop, shop_cases, tagged
from tests.workspaces import create_suite, run_to_end, workspace

IMPROVE = ("improve", "--suite", "shop", "--prompt", "start.txt", "--json")
VARIANT = ("--model", "openai/shop", "--judge", "exact")
UNSEEN = [10 * n for n in range(1, 9)]


@pytest.fixture
def suite(db, models):
    """Ten cases to search with, and eight held out that the missing rule would mend."""
    models.answer = Shop()
    Path("start.txt").write_text(START)
    held_out = [shop_cases(1, first=n, held_out=bool)[0] for n in UNSEEN]
    return create_suite(db, "shop", shop_cases(10) + held_out)


def is_rewrite(body):
    return "<earlier_attempts>" in text_of(body)


def rewriting(models, *texts):
    """These in turn, and then the last again and again."""
    shop, replies = Shop(), itertools.chain(texts, itertools.repeat(texts[-1]))
    models.answer = lambda body: next(replies) if is_rewrite(body) else shop(body)


def test_a_missing_rule_is_found_confirmed_once_and_saved_but_not_promoted(db, suite, models, cli):
    done = cli(*IMPROVE, *VARIANT, "--max-calls", 70)
    found, prompts = done.json, workspace(db).prompts
    assert (found["verdict"], found["prompt"]) == ("DEPLOY", f"{RULE}\n{START}")
    assert found["calls"] == len(models.chats) <= 70
    assert found["cost_usd"] == pytest.approx(0.001 * len(models.chats))
    assert f"+{RULE}" in found["diffs"]["prompt"]
    held_out = [any(f"order {n}?" in text_of(body) for n in UNSEEN) for body in models.chats]
    assert held_out == [False] * (len(held_out) - 16) + [True] * 16
    assert prompts.versions("prompt")[0].text == found["prompt"] != prompts.in_use("prompt").text
    assert len(cli("list", "--json").json["benchmarks"][0]["runs"]) == 2

    assert cli(*IMPROVE, *VARIANT, "--max-calls", 70).json == found
    assert len(models.chats) == found["calls"]
    assert cli("explain", "--run-id", found["run_id"]).status == 2
    assert cli("promote", "--run-id", found["run_id"]).status == 0
    assert prompts.in_use("prompt").text == found["prompt"]


def test_a_search_that_was_stopped_goes_on_and_pays_for_nothing_twice(db, suite, models, cli):
    ws, stop_event, shop = workspace(db), threading.Event(), Shop()

    def answer(body):
        if RULE in text_of(body):
            stop_event.set()
        return shop(body)

    models.answer = answer
    chosen = {"model": "openai/shop", "judge": "exact"}
    chosen["prompt"] = "start.txt"
    plan = plan_search(ws, suite, chosen, Limits(max_cost=0.05))
    with pytest.raises(Stopped):
        api.improve.search(ws, plan.search, stop_event, lambda *_: None)
    found = sip_bench.improve_prompt(
        "shop", prompt="start.txt", model="openai/shop", judge="exact", max_cost=0.06
    )
    assert (found.verdict, found.search.id) == ("DEPLOY", plan.search.id)
    assert found.cost_usd <= 0.06
    paid = db.query("select distinct run_id, case_id, repeat from calls")
    assert len(models.chats) == len(paid) == found.calls


def test_a_rewrite_that_changes_the_variables_is_never_run(suite, models, cli):
    rewriting(models, RULE, f"{RULE} {{{{input}}}} {{{{expected}}}}", "")
    found = cli(*IMPROVE, *VARIANT, "--max-calls", 99).json
    assert (found["verdict"], found["run_id"], found["prompt"]) == (None, None, START)
    assert found["reason"] == "Nothing better was found."
    assert sum(not is_rewrite(body) for body in models.chats) == 10
    assert "{{expected}}" in tagged(models.chats[-1], "earlier_attempts")[1]


def test_a_prompt_that_scores_better_but_breaks_a_must_is_not_chosen(suite, models, cli):
    shop = Shop()
    models.answer = lambda body: (
        "ask a@b.example" if RULE in text_of(body) and "order 3?" in text_of(body) else shop(body)
    )
    found = cli(*IMPROVE, *VARIANT, "--must", "private=not-contains: @", "--max-calls", 60)
    assert found.json["verdict"] is None
    assert "refused for doing worse on: private" in found.err


def test_a_must_that_is_lost_outside_the_scored_cases_blocks_too():
    class Bench:
        def run(self, texts, case_ids):
            new = texts["prompt"] != START
            results = results_of("shop", [new] * 12, 0)
            must = Metric(name="private", role="must", judge=results.run.judge)
            trials = [
                t.model_copy(update={"scores": t.scores | {"private": Score(value=held)}})
                for t in results.trials
                if t.case_id in case_ids
                for held in [not (new and t.case_id == "c0")]
            ]
            run = results.run.model_copy(update={"metrics": [*results.run.metrics, must]})
            return replace(results, run=run, trials=trials)

        def rewrite(self, text, cases, setbacks):
            return f"{RULE} {START}"

    ids = [f"c{n}" for n in range(12)]
    parts = Split(feedback=ids[:6], scoring=ids[6:], unseen=[], set_aside=False)
    found = optimize(Bench(), Domain(), {"prompt": START}, parts, seed=0)
    assert [(each.mean, each.blocked_by) for each in found[:2]] == [(0, []), (1, ["private"])]
    assert best_of(found) is None


def test_a_prompt_that_learns_its_cases_by_heart_is_not_deployed(suite, models, cli):
    def answer(body):
        if is_rewrite(body):
            return f"By heart. {START}"
        number = int(text_of(body).split()[-1][:-1])
        return f"{number + 1}00" if "By heart" in text_of(body) and number < 10 else "No idea"

    models.answer = answer
    found = cli(*IMPROVE, *VARIANT, "--max-calls", 99).json
    assert found["tuning_means"] == {"start": 0, "best": 1}
    assert found["verdict"] == "INCONCLUSIVE"


def test_beating_a_poor_start_is_not_beating_the_baseline(db, suite, models, cli):
    Path("good.txt").write_text(f"{RULE} {{{{input}}}}")
    run_to_end(db, suite, RunOptions(model="openai/shop", judge="exact", prompt="good.txt"))
    found = cli(*IMPROVE, "--max-calls", 70).json
    assert RULE in found["prompt"]
    assert found["reason"].startswith("INCONCLUSIVE. Against the baseline, on 8 cases")


def test_a_useless_rewrite_wins_neither_by_its_model_nor_by_trying_again(db, suite, models, cli):
    def answer(body):
        if is_rewrite(body):
            return f"Lucky. {START}"
        number = int(text_of(body).split()[-1][:-1])
        right = body["model"] == "openai/shop" and (number or "Lucky" in text_of(body))
        return f"{number + 1}00" if right else "No idea"

    models.answer = answer
    run_to_end(db, suite, RunOptions(model="openai/poor", judge="exact"))
    first, second = (cli(*IMPROVE, *VARIANT, "--max-calls", n) for n in (98, 99))
    assert first.json["reason"].startswith("INCONCLUSIVE. Against the starting prompt")
    assert cli("promote", "--run-id", first.json["run_id"]).status == 2
    assert "This is try 2 on these cases" in second.err
    # Its scores repeat the first search's, so in the end it is no new try.
    assert all("95% interval" in each.json["reason"] for each in (first, second))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([*VARIANT], "Give the search a limit"),
        ([*VARIANT, "--max-calls", 20], "One rewrite and its confirmation need about"),
        (["--model", "shop", "--judge", "exact", "--max-cost", 1], "a cap on cost cannot be kept"),
        ([*VARIANT, "--max-calls", 99, "--goal", "no-worse"], "goal"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(suite, models, cli, flags, message):
    refused = cli(*IMPROVE, *flags)
    assert (refused.status, models.chats) == (2, [])
    assert message in refused.err


def test_with_none_held_out_it_sets_cases_aside_with_their_twins_and_siblings():
    cases = shop_cases(60)
    aside = split(Domain(), cases).unseen
    first = next(case for case in cases if case.id == aside[0])
    twins = [first.model_copy(update={"id": f"twin {n}"}) for n in range(9)]
    written = {"truth": {"written_by": "m"}, "cluster": first.id}
    siblings = [case.model_copy(update=written) for case in shop_cases(9, first=100)]
    parts = split(Domain(), cases + twins + siblings)
    tuned = {*parts.feedback, *parts.scoring}
    assert parts.set_aside
    assert tuned == {case.id for case in cases} - set(aside)
    assert not {case.id for case in siblings} & set(parts.unseen)
    assert len(parts.unseen) == len(aside)


def test_a_large_suite_is_confirmed_on_as_many_cases_as_half_of_the_limit_pays_for(db, models):
    suite, limits = create_suite(db, "large", shop_cases(400)), Limits(max_calls=240)
    parts = plan_search(workspace(db), suite, {"judge": "exact"}, limits).search.split
    assert len(parts.unseen) in (49, 50)
    assert {*parts.feedback, *parts.scoring}.isdisjoint(split(Domain(), shop_cases(400)).unseen)


def test_copies_of_a_few_cases_are_too_few_to_confirm_on():
    copies = [c.model_copy(update={"id": f"{c.id} {n}"}) for c in shop_cases(5) for n in range(20)]
    with pytest.raises(InputError, match="too small"):
        split(Domain(), copies)


def test_the_idea_agents_prompts_are_rewritten_without_sight_of_the_newest_videos(db, models, cli):
    suite, cases = build(db, channel(videos(120)), cases_per_tier=6)
    newest = sorted(cases, key=lambda case: case.input["as_of"])[-6:]
    hits = [case.truth["title"] for case in cases if case.truth["tier"] == "high"]

    def answer(body):
        if is_rewrite(body):
            return f"{tagged(body, 'prompt')}\nBe bold."
        if shape_of(body) != "FinalReport":
            return None
        hit = any(f"<idea>\n{title}\n" in text_of(body) for title in hits)
        percentile, verdict = (88, "go") if hit == ("Be bold." in text_of(body)) else (12, "skip")
        return made_up(body) | {"predicted_percentile": percentile, "verdict": verdict}

    models.answer = answer
    done = cli("improve", "--suite", suite.id, "--judge", "rules", "--max-calls", 250, "--json")
    assert done.json["unseen_cases"] == [case.id for case in newest]
    assert (done.json["verdict"], done.json["versions"]) == ("DEPLOY", {"final-report": 1})
    assert done.json["calls"] == len(models.chats) <= 250
