import csv
import io
import re
import threading

import psycopg
from playwright.sync_api import expect

from sip_bench.store import side_by_side, suites, votes
from tests.browser.dashboard import (
    choose,
    download,
    fill,
    follow,
    leaked,
    listen,
    press,
    reload,
    settle,
    text,
    unfold,
)
from tests.fakes.coach import HOSTILE, NUMBER, SHENG, users_database
from tests.fakes.models import stream, text_of
from tests.fakes.server import Response

REPLIES = {"acme/simba": "Pole sana", "acme/twiga": "Usijali", "acme/ndovu": "Tulia kiasi"}
MODELS = "acme/simba\nacme/unknown\n\n# the big ones\nacme/twiga\nacme/ndovu"
GIVEAWAYS = ["acme", "simba", "twiga", "ndovu", "0.001", "Latency", "Writing"]


def test_a_coach_sends_a_message_votes_blind_and_downloads_the_answers(
    visit, page, db, models, new_database, monkeypatch
):
    monkeypatch.setenv("CONTEXT_POSTGRES_URL", users := users_database(new_database()))
    seen_the_start = threading.Event()

    def reply(model):
        yield REPLIES[model]
        seen_the_start.wait(120)
        yield f", piga {NUMBER}. {HOSTILE}"

    models.answer = lambda body: Response(stream(reply(body["model"])))
    frames = listen(page)
    visit("/side_by_side")
    press(page, "Send")
    expect(text(page, "The message is empty")).to_be_visible()
    fill(page, "Message", SHENG)
    fill(page, "Models", f"gpt-6.1-terra, {MODELS}")
    expect(
        text(page, re.compile(r"^Cost: \$0\.0.* No price is known for acme/simba"))
    ).to_be_visible()
    fill(page, "Models", MODELS)
    choose(page, "Prompt", "coaching_general")
    fill(page, "Phone number", NUMBER)
    expect(text(page, "The context of •••••••678 comes from the database")).to_be_visible()
    unfold(page, "The prompt as it will be sent")
    expect(page.get_by_test_id("stCode").filter(has_text=SHENG)).to_contain_text("Achieng")
    with psycopg.connect(users) as team:
        team.execute("update users set name = 'Achieng Odhiambo'")
    press(page, "Send")

    for start in REPLIES.values():
        expect(text(page, start)).to_have_text(start)
    expect(page.get_by_text("ERROR")).to_have_count(1)
    expect(text(page, 'has no model "acme/unknown"')).to_be_visible()
    link = page.url.removeprefix(page.served_at)
    page.goto("about:blank")
    seen_the_start.set()
    visit(link)
    expect(text(page, "3 of 4 models answered")).to_be_visible()
    expect(text(page, f", piga •••••••678. {HOSTILE}")).to_have_count(3)
    assert all("Achieng Odhiambo" in text_of(chat) for chat in models.chats)

    markdown, sheet = download(page, "Markdown"), download(page, "CSV")
    assert markdown.index("| acme/unknown | ERROR |") < markdown.index("Pole sana")
    statuses = [row["status"] for row in csv.DictReader(io.StringIO(sheet))]
    assert statuses == ["ok", "error", "ok", "ok"]
    assert "Achieng" not in markdown + sheet
    assert leaked(frames, ["712345678", "712 345 678"], beside="Achieng") == []

    press(page, "Vote blind")
    expect(page.get_by_text("Pair 1 of 3")).to_be_visible()
    frames.clear()
    reload(page)
    for key, then in (("b", 2), ("u", 1), ("1", 2), ("t", 3)):
        page.get_by_role("button", name="Left is better").wait_for()
        settle(page)
        page.keyboard.press(key)
        expect(page.get_by_text(f"Pair {then} of 3")).to_be_visible()
    settle(page)
    assert leaked(frames, GIVEAWAYS, beside="Pole sana") == []
    on_the_right = text(page, HOSTILE).last.inner_text()
    press(page, "Right is better")
    expect(text(page, "Too few votes to name a winner")).to_be_visible()
    _, tie, last = votes.of_contest(db, None)
    assert tie.winner == "tie"
    assert on_the_right.startswith(REPLIES[last.preferred])

    visit("/side_by_side")
    number = page.get_by_role("textbox", name="Phone number")
    expect(number).to_have_value("")
    expect(page.get_by_role("textbox", name="Message", exact=True)).to_have_value("")
    fill(page, "Phone number", NUMBER)
    reload(page)
    press(page, "Send")
    expect(text(page, "Type the phone number again")).to_be_visible()


def test_hidden_names_reach_the_browser_only_after_the_choice(visit, page, db, models):
    listing = {"id": "acme/ndovu", "pricing": {"prompt": "0.000001", "completion": "0.000005"}}
    chat = models.respond
    models.respond = lambda got: Response({"data": [listing]}) if got.method == "GET" else chat(got)
    may_answer = threading.Event()
    models.answer = lambda body: (
        may_answer.wait(120) and f"{REPLIES[body['model']]}: {body['model']}"
    )
    frames = listen(page)
    visit("/side_by_side")
    fill(page, "Message", HOSTILE)
    fill(page, "Models", "acme/simba\nacme/unknown\nacme/twiga")
    press(page, "Pick from OpenRouter")
    choose(page, "Models to add", "acme/ndovu · $1 in, $5 out")
    page.get_by_text("OpenRouter's models").click()
    press(page, "Add")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_text("Hide the names until I choose").click()
    settle(page)
    press(page, "Send")
    expect(text(page, "The answers appear together")).to_be_visible()
    frames.clear()
    may_answer.set()
    expect(text(page, "1 model gave no answer")).to_be_visible()
    page.reload()
    expect(text(page, "[name hidden]")).to_have_count(3)
    settle(page)
    assert leaked(frames, GIVEAWAYS, beside="Usijali") == []

    second = text(page, "[name hidden]").nth(1).inner_text()
    [chosen] = (model for model, start in REPLIES.items() if second.startswith(start))
    press(page, "Choose B")
    expect(text(page, f"Answer B was {chosen}, your choice.")).to_be_visible()
    assert [vote.preferred for vote in votes.of_contest(db, None)] == [chosen] * 2
    assert {text_of(chat) for chat in models.chats} == {HOSTILE}

    follow(page, "New message")
    unfold(page, "Turn them into a suite")
    press(page, "Make a suite of 1 message")
    page.wait_for_url("**/suites?suite=*")
    [suite] = suites.newest_first(db)
    assert [case.text for case in suites.case_summaries(db, suite)] == [HOSTILE]
    visit("/side_by_side")
    follow(page, "=1+1")
    press(page, "Delete")
    press(page, "Delete this side-by-side")
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    assert side_by_side.newest_first(db) == []
