import random
import re
import string
import threading
from pathlib import Path

import pytest

from sip_bench import api
from sip_bench.improve import likeness
from sip_bench.improve.case_forms import Form
from sip_bench.store import jobs, suites
from sip_bench.suites.case_files import read_cases
from sip_bench.tables.files import File
from tests.fakes.models import completion, shape_of, text_of
from tests.forks import launch
from tests.improve.shop import shop_cases, tagged
from tests.sums import wait_until
from tests.workspaces import create_suite, workspace

GROW = ("grow", "--suite", "shop", "--model", "openai/writer", "--json")


def writer(body):
    dice = random.Random(text_of(body))
    quote = {"supporting_quote": passage[-30:]} if (passage := tagged(body, "passage")) else {}
    questions = ("".join(dice.choices(string.ascii_lowercase, k=30)) for _ in range(12))
    cases = [{"input": text, "expected": "7", **quote} for text in questions]
    return {"cases": cases[: int(text_of(body).split()[-1])]}


@pytest.fixture
def suite(db, models):
    models.answer = writer
    return create_suite(db, "shop", shop_cases(6, held_out=lambda n: n >= 4))


def latest(db):
    return suites.cases(db, suites.find(db, "shop"))


def test_new_cases_wait_for_review_and_stay_with_their_source(db, suite, models, cli):
    draft = cli(*GROW, "--count", 8).json
    assert (len(draft["cases"]), draft["added"], len(latest(db))) == (8, 0, 6)
    assert {tagged(body, "example")["input"][-2] for body in models.chats} == set("0123")

    drop_all = [word for case in draft["cases"] for word in ("--drop", case["id"])]
    assert (
        "No case is kept"
        in cli("grow", "--suite", "shop", "--accept", draft["draft_id"], *drop_all).err
    )
    accept = ("--accept", draft["draft_id"], "--drop", draft["cases"][0]["id"])
    done = cli(*GROW, *accept).json
    assert (done["added"], done["version"]) == (7, 2)
    own, new = latest(db)[:6], latest(db)[6:]
    assert all(case.truth["written_by"] == "openai/writer" and not case.held_out for case in new)
    assert {case.cluster for case in new} == {case.cluster for case in own[:4]} - {None}
    assert [case.held_out for case in own] == [False] * 4 + [True] * 2
    assert cli(*GROW, *accept).status == 2
    assert api.suites.setup_spend(workspace(db), suite)[0] == 0


def test_a_written_case_is_never_a_source(db, suite, models, cli):
    cli(*GROW, "--count", 4, "--yes")
    cli(*GROW, "--count", 20, "--yes")
    assert all("order" in tagged(body, "example")["input"] for body in models.chats)
    assert len({case.cluster or case.id for case in latest(db)}) == 6


def test_near_repeats_are_dropped_even_of_held_out_cases(suite, models, cli):
    asked = [
        "what is due on order 5",
        "So what is due on order 1?",
        "What is due on order 77?",
        " ",
    ]
    models.answer = lambda _: {"cases": [{"input": text, "expected": "1"} for text in asked]}
    draft = cli(*GROW, "--count", 3).json
    assert [case["text"] for case in draft["cases"]] == ["What is due on order 77?"]
    assert "That leaves 1 of the 3" in draft["notes"][-1]


def test_cases_from_documents_quote_them(db, suite, models, cli):
    Path("docs").mkdir()
    rules = {"refunds.md": "Refunds take seven days.", "post.txt": "Postage is seven dollars."}
    for name, text in (rules | {"copy.md": rules["refunds.md"], ".secret.md": "Hidden"}).items():
        Path("docs", name).write_text(text)
    invented = {"input": "Is it free?", "expected": "Yes", "supporting_quote": "All of it is free."}
    models.answer = lambda body: {"cases": [invented, *writer(body)["cases"]]}
    done = cli(*GROW, "--count", 4, "--from", "docs", "--yes").json
    new = latest(db)[6:]
    assert sorted(case.truth["passage"] for case in new) == sorted([*rules.values()] * 2)
    assert len({case.cluster for case in new}) == 2
    assert done["notes"] == ["Dropped 2 cases that quoted what the document does not say."]


def test_the_cap_stops_it_and_starting_again_pays_only_for_the_rest(suite, models, cli):
    stopped = cli(*GROW, "--count", 8, "--max-cost", 0.0025)
    assert (stopped.status, len(models.chats)) == (3, 2)
    assert len(cli(*GROW, "--count", 8).json["cases"]) == 8
    assert len(models.chats) == 4


def test_the_bill_is_whole_after_a_kill(db, suite, models, cli):
    killed = threading.Event()
    models.answer = lambda body: (len(models.chats) < 2 or killed.wait(60)) and writer(body)
    with launch(*GROW, "--count", 8) as process:
        wait_until(lambda: len(models.chats) == 4, process)
        wait_until(lambda: db.query("select from tallies, holds where holds.calls = 3"), process)
        process.kill()
    killed.set()
    wait_until(lambda: not jobs.newest_first(db)[0].status.active)
    done = cli(*GROW, "--count", 8)
    assert (len(models.chats), done.json["cost_usd"]) == (7, pytest.approx(0.004))
    assert "Possibly billed too: 3 calls with no answer, at about $0.003." in done.err


def test_the_cap_holds_when_replies_tell_no_usage(suite, models, cli):
    priced = (*GROW, "--model", "gpt-6.1-terra", "--count", 1)
    models.answer = lambda _: completion("x " * 9000, usage=None)
    stopped = cli(*priced, "--max-cost", 0.01)
    assert (stopped.status, len(models.chats)) == (3, 1)
    assert "cap of $0.01" in stopped.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--count", 0], "From 1 to 1,000"),
        (["--count", 41], "At most 40 cases can be written from 4 cases"),
        (["--count", 1, "--from", "absent.md"], "cannot be read"),
        (["--count", 1, "--from", "."], "holds no document"),
        ([], "Give either"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(suite, models, cli, flags, message):
    refused = cli(*GROW, *flags)
    assert (refused.status, models.chats) == (2, [])
    assert message in refused.err


def test_a_new_case_has_the_columns_and_checks_of_its_example():
    table = "id,question,the context,check\n7,Who?,Ann wrote it.,contains: Ann\n"
    [example] = read_cases(File("cases.csv", table.encode())).cases
    form = Form(example, needs_answer=False)
    assert form.texts == {"input": "Who?", "the context": "Ann wrote it.", "expected": "Ann"}
    texts = {"input": "Who?", "the context": "A letter came from Bo.", "expected": "Bo"}
    form.shape(quoting=False).model_validate({"cases": [texts]})
    new = form.case(texts, "m", "7", None)
    assert new.input["variables"] == {
        "id": "",
        "question": "Who?",
        "the context": texts["the context"],
    }
    assert new.truth == {"expected": ["Bo"], "checks": [{"name": "contains"}], "written_by": "m"}
    assert likeness.novel([new], [example]) == [new]


def test_a_discarded_draft_is_not_brought_back(suite, models, cli):
    assert cli(*GROW, "--discard", cli(*GROW, "--count", 1).json["draft_id"]).json["added"] == 0
    before = len(models.chats)
    cli(*GROW, "--count", 1)
    assert len(models.chats) == 2 * before


def test_an_unsettled_verdict_offers_cases_which_cannot_hide_a_loss(db, models, cli):
    """The new model loses one case of the team's, and knows every one that a model writes."""

    def answer(body):
        if shape_of(body):
            return writer(body)
        if body["model"] == "openai/old":
            return "100"
        return "No idea" if "order" in text_of(body) else "7"

    models.answer = answer
    create_suite(db, "shop", shop_cases(8))
    run = ("run", "--suite", "shop", "--judge", "exact", "--json", "--model")
    cli(*run, "openai/old")
    assert re.search(r"write (\d+) new cases .*price.*\n.*--count \1", cli(*run, "openai/new").err)
    cli(*GROW, "--count", 16, "--yes")
    old = cli(*run, "openai/old").json["run_id"]
    compared = cli(*run, "openai/new", "--baseline", old).json["comparison"]
    assert (compared["verdict"], compared["units"]) == ("INCONCLUSIVE", 8)
    assert compared["interval"][0] > 0 > compared["without_model_written"]["delta"]
    assert "add cases of your own" in compared["reason"]
