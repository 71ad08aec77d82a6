import re

import pytest
from playwright.sync_api import expect

from sip_bench.core.records import Dimension
from sip_bench.store import trials, votes
from tests.browser.dashboard import (
    choose,
    fill,
    follow,
    leaked,
    listen,
    pick,
    press,
    reload,
    settle,
    text,
)
from tests.fakes.coach import HOSTILE, finished_run, new_suite
from tests.fakes.models import shape_of


@pytest.fixture
def pair(db):
    suite = new_suite(db, [f"{HOSTILE} {n}" for n in range(2)], name=HOSTILE)
    reasons = {"quality": Dimension(score=8, reason=f"Because {HOSTILE}")}
    old = finished_run(db, suite, "acme/simba", ["Pole sana"] * 2, dimensions=reasons)
    return old, finished_run(db, suite, "acme/twiga", ["Usijali"] * 2)


def test_each_browser_votes_once_and_the_judge_that_was_asked_is_shown(
    db, pair, models, page, visit
):
    old, new = pair

    def voters():
        return [vote.voter for vote in votes.of_contest(db, "-".join(sorted([old.id, new.id])))]

    frames = listen(page)
    visit(f"/review?left={old.id}&right={new.id}")
    expect(text(page, HOSTILE)).to_be_visible()
    press(page, "Left is better")
    expect(page.get_by_text("Pair 2 of 2")).to_be_visible()
    reload(page)
    expect(page.get_by_text("Pair 2 of 2")).to_be_visible()

    page.context.clear_cookies()  # as a colleague's browser
    reload(page)
    expect(page.get_by_text("Pair 1 of 2")).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    page.get_by_role("textbox", name="Your name").fill("Amina")
    press(page, "Right is better")
    expect(page.get_by_text("Pair 2 of 2")).to_be_visible()
    assert [voter.split()[0] for voter in voters()] == ["Browser", "amina"]
    assert leaked(frames, ["acme", "simba", "twiga"], beside="Usijali") == []

    models.answer = lambda body: shape_of(body) and {"reason": HOSTILE, "winner": "first"}
    pick(page, "Model judge")
    press(page, "Ask the judge")
    expect(text(page, "when the order changed on 2 of 2 pairs (100%)")).to_be_visible()
    expect(page.get_by_test_id("stMetric").filter(has_text="Agreement")).to_contain_text("%")

    models.answer = lambda _: "No ruling"
    fill(page, "Model that judges", "x/second")
    press(page, "Ask the judge")
    expect(text(page, "2 of 2 pairs got no ruling")).to_be_visible()
    expect(text(page, "x/second has given no ruling")).to_be_visible()
    models.answer = lambda _: {"reason": "Alike.", "winner": "tie"}
    models.received.clear()
    settle(page)
    press(page, "Ask the judge")
    expect(text(page, "x/second judged 2 pairs")).to_be_visible()
    assert {chat["model"] for chat in models.chats} == {"x/second"}

    follow(page, "Back")
    pick(page, "Vote on two runs")
    choose(page, "One run", "acme/simba")
    choose(page, "The other", "acme/twiga")
    expect(page.get_by_text("Pair 2 of 2")).to_be_visible()


def test_scores_are_corrected_confirmed_and_marked(db, pair, visit):
    old, _ = pair
    page = visit("/review?do=scores")
    choose(page, "Run", "acme/simba")
    expect(text(page, f"Because {HOSTILE}")).to_be_visible()
    score, why = page.get_by_role("spinbutton"), page.get_by_role("textbox", name="Why")

    fill(page, "Your score", "5", role="spinbutton")
    score.fill("")
    press(page, "Save my score")
    expect(text(page, "Type your score first")).to_be_visible()
    score.fill("3")
    why.fill(HOSTILE)
    press(page, "Save my score")
    expect(text(page, "People checked 1 of 2 scores and changed 1")).to_be_visible()
    settle(page)
    why.fill("Rightly strict")
    press(page, "The judge is right")
    expect(text(page, "People checked 2 of 2 scores and changed 1")).to_be_visible()
    corrected, confirmed = trials.of_run(db, old.id)
    assert (corrected.score.value, corrected.label.value, corrected.label.note) == (8, 3, HOSTILE)
    assert (confirmed.label.value, confirmed.label.note) == (8, "Rightly strict")

    settle(page)
    choose(page, "Answer", re.compile(r"^1\. .*✎ corrected to 3"))
    expect(page.locator(".badge")).to_have_text("✎ corrected to 3")
    press(page, "The judge is right")
    expect(text(page, "People checked 2 of 2 scores and changed 0")).to_be_visible()
    agreed = trials.of_run(db, old.id)[0].label
    assert (agreed.value, agreed.note) == (8, "")
    settle(page)
    press(page, "Remove it")
    expect(text(page, "People checked 1 of 2 scores and changed 0")).to_be_visible()
