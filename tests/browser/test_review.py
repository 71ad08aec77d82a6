import re
from concurrent.futures import ThreadPoolExecutor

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
from tests.fakes.coach import HOSTILE, finished_run, new_suite, sent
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
    fill(page, "Your name", "")
    expect(page.get_by_text("Pair 1 of 2")).to_be_visible()
    press(page, "Left is better")
    fill(page, "Your name", "Baraka")
    expect(page.get_by_role("button", name="1 nameless vote as mine")).to_be_visible()
    assert [voter.split()[0] for voter in voters()] == ["Browser", "amina", "Browser"]
    press(page, "Count this browser's 1 nameless vote as mine")
    expect(page.get_by_role("button", name="as mine")).to_have_count(0)
    assert voters()[1:] == ["amina", "baraka"]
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
    pick(page, "Single scores")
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


def test_a_sample_is_labelled_blind_by_keyboard_and_the_judges_record_follows(db, page, visit):
    suite = new_suite(db, [f"{HOSTILE} {n}" for n in range(3)])
    reasons = {"quality": Dimension(score=8, reason="The judge's secret")}
    old = finished_run(db, suite, "acme/simba", ["Pole, says simba"] * 3, dimensions=reasons)
    new = finished_run(db, suite, "acme/twiga", ["Usijali"] * 3, baseline_id=old.id)

    def given():
        return sorted(t.label.value for r in (old, new) for t in trials.of_run(db, r.id) if t.label)

    frames = listen(page)
    visit(f"/review?run={new.id}")
    expect(page.get_by_text("0 cases labelled, 3 to go")).to_be_visible()
    for key, stored in (("3", [3]), ("0", [3, 10]), ("u", [3]), ("9", [3, 9])):
        settle(page)
        button = page.get_by_role("button", name="Skip").element_handle()
        page.keyboard.press(key)
        button.wait_for_element_state("hidden")  # Each answer has buttons of its own.
        assert given() == stored
    reload(page)
    expect(page.get_by_text("1 case labelled, 2 to go")).to_be_visible()
    assert leaked(frames, ["secret", "simba"], beside="Pole") == []

    pick(page, "The judge's record")
    expect(text(page, "agrees with people on pass or fail in 50% of 2 labels")).to_be_visible()
    expect(page.get_by_text("The worst disagreements")).to_be_visible()


def test_many_messages_are_marked_voted_on_in_turn_and_judged_at_once(db, models, page, visit):
    with ThreadPoolExecutor(1) as thread:  # Playwright has an event loop in this one.
        for message in ("Habari", "Mambo"):
            thread.submit(sent, db, ["acme/simba", "acme/twiga"], message).result()
    visit("/review?do=messages")
    press(page, "Vote on the next")
    press(page, "Tie")
    press(page, "Next message")
    expect(text(page, "Habari")).to_be_visible()
    visit("/review?do=messages")
    expect(page.get_by_role("row").filter(has_text="Mambo")).to_contain_text("Done")
    expect(page.get_by_role("row").filter(has_text="Habari")).to_contain_text("0 of 1 pair")
    models.answer = lambda _: {"reason": "Alike.", "winner": "tie"}
    press(page, "Have a model judge them all")
    press(page, "Ask the judge")
    expect(text(page, "judged 2 pairs")).to_be_visible()
