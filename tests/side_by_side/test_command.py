import csv
import io
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.fakes.coach import HOSTILE, NUMBER, SHENG, users_database


@pytest.fixture
def ask(cli, db, models):
    return lambda *more, message=SHENG, models="a/b": cli(
        "side-by-side", "--message", message, "--models", models, *more
    )


def test_json_has_every_models_result_in_the_order_given(ask, models):
    Path("models.txt").write_text("\ufeffz/unknown\n# a comment\n\nollama:qwen3\na/b\n")
    Path("coach.txt").write_text("Coach {{name}}.")
    Path("user.json").write_text('{"name": "Otieno"}')
    options = ["--prompt", "coach.txt", "--sample-context", "user.json", "--temperature", 0]
    done = ask("--json", *options, models="models.txt")
    unknown, local, routed = done.json["results"]
    assert (done.status, done.json["context_source"]) == (0, "sample")
    assert (unknown["status"], unknown["latency_ms"], unknown["cost_usd"]) == ("error", None, None)
    assert (local["model"], local["status"], local["cost_usd"]) == ("ollama:qwen3", "ok", None)
    assert (routed["prompt_tokens"], routed["completion_tokens"]) == (100, 20)
    assert (routed["error"], routed["cost_usd"]) == (None, 0.001)
    assert 0 < routed["first_token_ms"] <= routed["latency_ms"]
    assert models.chats[0]["messages"][0] == {"role": "system", "content": "Coach Otieno."}
    assert models.chats[0]["temperature"] == 0
    assert "No phone number was given" in done.err


def test_bad_input_is_refused_before_any_call(ask, models, db):
    Path("coach.txt").write_text("Coach {{nickname}}.")
    for done, said in [
        (ask(message="  "), "message is empty"),
        (ask(models="# none"), "list of models is empty"),
        (ask(models="missing.txt"), "cannot be read"),
        (ask(models="two words"), "not the name of a model"),
        (ask(models="gemini:flash"), "GOOGLE_GEMINI_API_KEY"),
        (ask("--temperature", "nan"), "from 0 to 2"),
        (ask("--prompt", "coaching"), "coaching_general"),
        (ask("--prompt", "coach.txt"), "{{nickname}}"),
    ]:
        assert (done.status, done.out) == (2, "")
        assert said in done.err
    assert models.received == db.query("select * from side_by_sides") == []


def test_a_real_users_context_is_exported_only_when_asked_for(ask, new_database, monkeypatch):
    monkeypatch.setenv("CONTEXT_POSTGRES_URL", users_database(new_database()))
    for form in (["--json"], ["--format", "csv"], ["--format", "md"]):
        plain, asked = (
            ask("--phone", NUMBER, *form),
            ask("--phone", NUMBER, "--with-context", *form),
        )
        assert ("Achieng" in plain.out, "Achieng" in asked.out) == (False, True)
        assert "712345" not in asked.out + asked.err


def test_text_stays_text_in_markdown_and_csv(ask, models):
    models.answer = lambda _: f"{HOSTILE}\x1b[2J"
    written = ask(message=HOSTILE, models="a/<b>|`c`,ollama:qwen3").out
    html = MarkdownIt().enable("table").render(written)
    assert not any(markup in html for markup in ("<b>", "<img", "\x1b"))
    assert "<td>a/&lt;b&gt;|`c`</td>" in html
    assert html.index("<td>unknown</td>") < html.index("<h2>")
    assert "Cost: $0.001000, and 1 call of unknown cost." in html

    sheet = ask("--format", "csv", message=HOSTILE, models="a/b,ollama:qwen3").out
    priced, unpriced = csv.DictReader(io.StringIO(sheet))
    assert priced["message"] == f"'{HOSTILE}"
    assert priced["response"].startswith("'=1+1")
    assert (priced["cost_usd"], unpriced["cost_usd"]) == ("0.001", "")
