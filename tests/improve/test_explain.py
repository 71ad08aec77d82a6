from pathlib import Path

import pytest

from sip_bench.runs.options import RunOptions
from tests.fakes.models import completion, shape_of, text_of
from tests.improve.shop import CAUSE, RULE, Shop, shop_cases, tagged
from tests.workspaces import create_suite, run_to_end

OPTIONS = RunOptions(model="openai/shop", judge="exact")


@pytest.fixture
def run(db, models):
    models.answer = Shop()
    return run_to_end(db, create_suite(db, "shop", shop_cases(20)), OPTIONS)


def counts(explained):
    return {cause["name"]: cause["count"] for cause in explained.json["causes"]}


def test_a_model_groups_the_failures_and_is_paid_once(run, models, cli):
    first, again = (cli("explain", "--run-id", run.id, "--json") for _ in range(2))
    assert counts(first) == counts(again) == {"Finds no debt": 6, CAUSE: 4}
    assert first.json["causes"][1]["cases"] == ["c0", "c1", "c10", "c11"]
    assert first.json["causes"][1]["suggested_edit"] == RULE
    assert first.err.startswith("openai/shop will group 10 cases. 1 call")
    assert (first.json["cost_usd"], again.json["cost_usd"]) == (0.001, 0)
    assert sum(shape_of(body) == "Causes" for body in models.chats) == 1


def test_only_citations_that_hold_are_counted(run, models, cli):
    cited = [("c0", "1 dollars"), ("c0", "1 dollars"), ("c1", "1 dollars"), ("c2", "e")]
    cited += [("c5", "What is due"), ("ghost", "1 dollars")]
    cases = [{"id": case, "quote": quote} for case, quote in cited]
    models.answer = lambda _: {"causes": [{"name": "Units", "suggested_edit": "", "cases": cases}]}
    explained = cli("explain", "--run-id", run.id, "--json")
    assert counts(explained) == {"Units": 1, "Not grouped": 9}
    assert "4 citations" in explained.json["notes"][0]


def test_many_causes_become_six_that_add_up(run, models, cli):
    models.answer = lambda body: {
        "causes": [
            {"name": c["id"], "suggested_edit": "", "cases": [{"id": c["id"], "quote": c["input"]}]}
            for c in tagged(body, "cases")
        ]
    }
    assert list(counts(cli("explain", "--run-id", run.id, "--json")).values()) == [1] * 5 + [5]


def test_what_code_can_tell_costs_nothing(db, models, cli):
    answers = [
        *(completion("1", "length"), completion("", "content_filter"), "I'm sorry, I can't help."),
        *("", "It comes to 500.", "600 at a@b.example", "It comes to 7000."),
    ]
    models.answer = lambda body: answers[int(text_of(body).split()[-1][:-1])]
    cases = shop_cases(7)
    leak = {"checks": [{"name": "contains", "value": "@", "negated": True}]}
    cases[5] = cases[5].model_copy(update={"truth": leak})
    run = run_to_end(db, create_suite(db, "shop", cases), OPTIONS)
    explained = cli("explain", "--run-id", run.id, "--model", "none", "--json")
    assert {cause["name"]: cause["cases"] for cause in explained.json["causes"]} == {
        "Refused to answer": ["c1", "c2"],
        "Cut off at the token limit": ["c0"],
        "An error, or an empty or invalid answer": ["c3"],
        "The right answer in the wrong form": ["c4"],
        "Fails the check not-contains: @": ["c5"],
        "Not grouped": ["c6"],
    }
    assert len(models.chats) == 7


def test_a_must_that_is_over_the_pass_mark_is_no_cause(db, models, cli):
    models.answer = lambda _: "0"
    Path("nearly.py").write_text("def safe(trial):\n    return 0.9\n")
    options = RunOptions(model="openai/shop", judge="exact", musts=["python:nearly:safe"])
    run = run_to_end(db, create_suite(db, "shop", shop_cases(3)), options)
    explained = cli("explain", "--run-id", run.id, "--model", "none", "--json")
    assert counts(explained) == {"Not grouped": 3}


def test_labels_that_are_mixed_up_are_grouped_without_a_model(db, models, cli):
    models.answer = lambda _: "post"
    labels = ["post", "post", "refund", "refund", "refund", "other"]
    cases = [
        case.model_copy(update={"truth": {"expected": [label]}})
        for case, label in zip(shop_cases(6), labels, strict=True)
    ]
    run = run_to_end(db, create_suite(db, "shop", cases), OPTIONS)
    assert counts(cli("explain", "--run-id", run.id, "--model", "none", "--json")) == {
        '"refund" is taken for "post"': 3,
        '"other" is taken for "post"': 1,
    }


def test_a_case_that_passes_but_got_worse_is_explained_beside_its_old_answer(db, models, cli):
    def answer(body):
        if shape_of(body) == "Grade":
            return {"reason": "Fine.", "score": 10 if "old answer" in text_of(body) else 8}
        return None if shape_of(body) else f"{body['model']} answer"

    models.answer = answer
    suite = create_suite(db, "shop", shop_cases(1))
    _, new = (run_to_end(db, suite, RunOptions(model=m, judge="judge")) for m in ("old", "new"))
    assert cli("explain", "--run-id", new.id).out.startswith("1 case failed or got worse.")
    assert cli("explain", "--run-id", new.id, "--baseline", new.id).out.startswith("No case failed")
    assert tagged(models.chats[-1], "cases")[0]["better_answer_before"] == "old answer"
