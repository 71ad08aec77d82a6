"""What holds on every page: an action happens once, the URL is the view, and typing is kept."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from sip_bench.runs.options import RunOptions
from sip_bench.store import prompts, runs, side_by_side, suites, votes
from tests.browser.dashboard import (
    choose,
    fill,
    follow,
    hammer,
    pick,
    press,
    reload,
    settle,
    text,
)
from tests.fakes.coach import sent
from tests.sums import add_sums, by_skill
from tests.workspaces import run_to_end


@pytest.fixture
def made(db, models):
    """A baseline, a better run, a worse one, and a side-by-side."""
    models.answer = lambda body: by_skill(body) if "+ 1?" in str(body) else None
    suite = add_sums(db, 20)
    base, better, worse = (
        run_to_end(db, suites.find(db, suite.id), RunOptions(model=f"x/gets-{n}", judge="number"))
        for n in (4, 10, 1)
    )
    return SimpleNamespace(
        suite=suite.id,
        base=base.id,
        better=better.id,
        chat=sent(db, ["x/one", "x/two"], "An earlier message").id,
        compare=f"/compare?baseline={base.id}&candidate={better.id}&candidate={worse.id}",
    )


def test_an_action_happens_once_however_it_is_clicked(db, made, models, visit):
    def act(path, button, until, **typed):
        page = visit(path)
        for label, words in typed.items():
            fill(page, label, words)
        hammer(page, button)
        expect(page.get_by_text(until).first).to_be_visible()
        settle(page)
        return page

    page = visit("/quick_test")
    page.get_by_text("Use the idea agent").click()
    expect(page.get_by_role("spinbutton")).to_have_count(1)
    fill(page, "Cases per tier", "4", "spinbutton")
    hammer(page, re.compile("Try the invented sample channel"))
    expect(page.get_by_text("Trials scored")).to_be_visible()
    assert len(suites.newest_first(db)) == 2

    visit("/suites?from=file")
    file = {"name": "few.csv", "mimeType": "text/csv", "buffer": b"input\nOne\nTwo"}
    page.locator("input[type=file]").set_input_files(file)
    hammer(page, "Create suite")
    expect(page.get_by_text("2 cases. Created")).to_be_visible()
    assert len(suites.newest_first(db)) == 3

    models.received.clear()
    act(f"/new_experiment?suite={made.suite}", re.compile("Run the experiment"), "What changed")
    assert len(models.chats) == 20

    press(visit(made.compare), "Confirm")
    hammer(page, re.compile("Run both"))
    expect(page.get_by_text("The whole bill")).to_be_visible()
    assert len(models.chats) == 60
    assert sum(run.confirms is not None for run in runs.newest_first(db)) == 2

    act("/side_by_side", "Send", "2 of 2 models answered", Message="Hi", Models="x/one\nx/two")
    assert (len(side_by_side.newest_first(db)), len(models.chats)) == (2, 62)

    act(f"/review?left={made.base}&right={made.better}", re.compile("^Tie"), "Pair 2 of 12")
    assert len(votes.of_contest(db, "-".join(sorted([made.base, made.better])))) == 1
    act(f"/review?run={made.base}&view=scores", "The judge is right", "People checked")
    expect(text(page, "People checked 1 of 20 scores")).to_be_visible()

    act(
        "/prompts?name=prompt", "Save as a version", "Saved as local version 1.", Text="A {{input}}"
    )
    assert len(prompts.newest_first(db, "prompt")) == 1

    visit("/settings").get_by_role("textbox", name="YouTube").fill("a-key")
    page.get_by_role("textbox", name="YouTube").blur()
    hammer(page, "Save keys")
    expect(text(page, "YouTube: saved.")).to_be_visible()  # a second save would say "replaced"


def test_the_url_is_the_whole_view_and_back_works(made, visit):
    links = []

    def step(act, before, after):
        """From one view to the next, Back, and forward again."""
        before, after = (page.get_by_text(shown).first for shown in (before, after))
        expect(before).to_be_visible()
        act()
        for shown, move in ((after, page.go_back), (before, page.go_forward)):
            expect(shown).to_be_visible()
            expect(after).to_have_count(int(shown is after))
            settle(page)
            move()
        expect(after).to_be_visible()
        settle(page)
        links.append((page.url.removeprefix(page.served_at), after))

    def click_row(name):
        return page.get_by_role("row", name=name).first.get_by_role("cell").last.click

    page = visit("/quick_test")
    page.get_by_text("Use the idea agent").click()
    expect(page.get_by_role("spinbutton")).to_have_count(1)
    fill(page, "Cases per tier", "4", "spinbutton")
    press(page, "Try the invented sample channel")
    step(lambda: pick(page, "Rate new ideas"), "Worst misses", "Working titles")

    follow(page, "Suites")
    step(click_row("sums"), "Made from", "20 cases. Created")
    step(lambda: fill(page, "Search", "is 7"), "20 cases. Click", "1 case. Click")
    step(lambda: follow(page, "All suites"), "1 case. Click", "Made from")

    visit(f"/runs?suite={made.suite}")
    step(click_row("x/gets-10"), "Weigh quality", "Trials scored")
    step(lambda: follow(page, "All runs"), "Trials scored", "Weigh quality")
    click_row("x/gets-10")()
    step(lambda: follow(page, re.compile("Runs$")), "Trials scored", "from chance")

    visit(made.compare)
    step(lambda: follow(page, re.compile("gets-1$")), "ship it", "Read what got worse")
    pick(page, "Answers")
    step(lambda: pick(page, "Worse"), "20 cases. Click", "6 cases of 20")
    step(click_row("What is 12"), "6 cases of 20", re.compile(r"Case \d of 6"))

    follow(page, "Side by side")
    step(click_row("An earlier message"), "Earlier messages", "2 of 2 models answered")

    follow(page, "Review")
    pick(page, "Vote on a side-by-side")
    step(click_row("An earlier message"), "Vote on two runs", "Pair 1 of 1")
    step(lambda: pick(page, "Ranking"), "Pair 1 of 1", "There are no votes yet")

    follow(page, "Prompts")
    step(lambda: choose(page, "Prompt", "personas"), "The baseline ran with", "channel's audience")
    step(lambda: follow(page, "Settings"), "Variables", "Default models")

    page.context.clear_cookies()  # as for a colleague who is sent the links
    reload(page)
    for link, shown in dict(links).items():
        visit(link)
        expect(shown).to_be_visible()


def test_nothing_typed_is_lost_to_another_page_or_a_reload(made, visit):
    boxes = {
        "/quick_test": "YouTube channel",
        "/suites?from=typed": "Description",
        f"/new_experiment?suite={made.suite}": "Name of candidate 1",
        "/side_by_side": "Message",
        f"/review?run={made.base}": "Why",
        "/prompts": "Text",
        "/settings": "Judge",
    }
    for path, label in boxes.items():
        fill(page := visit(path), label, f"Typed into {label}")
    press(visit(made.compare), "Confirm")
    cap = page.get_by_role("spinbutton", name="Cap on cost")
    fill(page, "Cap on cost", "2.5", "spinbutton")
    page.keyboard.press("Escape")

    visit("/side_by_side").get_by_role("textbox", name="Models").fill("x/never-left")
    reload(page)
    expect(page.get_by_role("textbox", name="Models")).to_have_value("x/never-left")
    for path, label in boxes.items():
        box = visit(path).get_by_role("textbox", name=label)
        expect(box).to_have_value(f"Typed into {label}")
    press(visit(made.compare), "Confirm")
    expect(cap).to_have_value("2.5")


def test_an_empty_page_says_what_to_do_next(visit):
    for path, advice in {
        "/suites": "Create the first one below",
        "/runs": "Nothing has been run yet",
        "/compare": "A comparison needs two runs",
        "/new_experiment": "Drop a file of cases",
        "/review?do=messages": "Send a message to two or more models",
        "/review": "Start a new experiment",
        "/prompts": "Run a suite with a model first",
        "/runs?run=gone": "no run",
    }.items():
        expect(visit(path).get_by_text(advice)).to_be_visible()
