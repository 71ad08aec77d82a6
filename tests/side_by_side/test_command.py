import csv
import io
import json
import signal
import threading
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from sip_bench.store import side_by_side
from tests.fakes.coach import HOSTILE, NUMBER, SHENG, users_database
from tests.fakes.models import event
from tests.fakes.server import Response
from tests.forks import launch
from tests.sums import wait_until
from tests.tools import accounts_looked_up, as_told, write_bank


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
    assert (local["model"], local["status"], local["cost_usd"]) == ("ollama:qwen3", "ok", 0)
    assert (routed["prompt_tokens"], routed["completion_tokens"]) == (100, 20)
    assert (routed["error"], routed["cost_usd"]) == (None, 0.001)
    assert 0 < routed["first_token_ms"] <= routed["latency_ms"]
    assert models.chats[0]["messages"][0] == {"role": "system", "content": "Coach Otieno."}
    assert models.chats[0]["temperature"] == 0
    assert "No phone number was given" in done.err


def test_the_exit_status_tells_when_no_model_answered(ask):
    done = ask("--json", models="a/unknown,b/unknown")
    assert done.status == 3
    assert [result["status"] for result in done.json["results"]] == ["error", "error"]
    assert "No model answered" in done.err


@pytest.mark.posix
def test_sigterm_keeps_and_prints_the_answers_so_far(db, models):
    over = threading.Event()

    def endless():
        yield event({"choices": [{"delta": {"content": "Poa"}}]})
        over.wait(90)

    def responses():
        stored = (side_by_side.find(db, each.id) for each in side_by_side.newest_first(db))
        return [(answer.status, answer.response) for each in stored for answer in each.answers]

    models.answer = lambda body: Response(endless()) if body["model"] == "a/slow" else "Sawa"
    with launch("side-by-side", "--message", SHENG, "--models", "a/b,a/slow", "--json") as process:
        wait_until(lambda: responses() == [("ok", "Sawa"), ("writing", "Poa")], process)
        process.send_signal(signal.SIGTERM)
        out, err = process.communicate()
    over.set()
    assert (process.returncode, "Interrupted" in err) == (3, True)
    assert [result["response"] for result in json.loads(out)["results"]] == ["Sawa", "Poa"]
    assert db.query("select reply from calls order by id") == [{"reply": "Sawa"}, {"reply": "Poa"}]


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
    written = ask(message=HOSTILE, models="a/<b>|`c`,my-fine-tune").out
    html = MarkdownIt().enable("table").render(written)
    assert not any(markup in html for markup in ("<b>", "<img", "\x1b"))
    assert ">a/&lt;b&gt;|`c`</td>" in html
    assert html.index(">unknown</td>") < html.index("<h2>")
    assert "Cost: $0.001, and 1 call of unknown cost." in html

    sheet = ask("--format", "csv", message=HOSTILE, models="a/b,my-fine-tune").out
    priced, unpriced = csv.DictReader(io.StringIO(sheet))
    assert priced["message"] == f"'{HOSTILE}"
    assert priced["response"].startswith("'=1+1")
    assert (priced["cost_usd"], unpriced["cost_usd"]) == ("0.001", "")


def test_each_model_works_with_the_tools_and_shows_its_calls(ask, models):
    write_bank()
    with Path("sip-benchmark.toml").open("a") as project:
        project.write(f'[providers.gpu]\nurl = "{models.url}/gpu/v1"')
    models.answer = lambda body: "No need" if body["model"] == "a/idle" else as_told(body)
    options = {"message": 'get_balance({"account": "A1"})', "models": "gpu:q,a/idle"}
    Path("plain.txt").write_text("{{message}}")
    flags = ["--tools", "tools.json", "--prompt", "plain.txt"]
    busy, idle = ask("--json", *flags, **options).json["results"]
    assert (busy["response"], busy["cost_usd"]) == ('Done: {"balance": 40}', 0.002)
    assert [message["role"] for message in busy["transcript"]] == ["assistant", "tool"]
    assert (idle["response"], idle["transcript"], accounts_looked_up()) == ("No need", [], ["A1"])
    assert '→ {"balance": 40}' in ask(*flags, **options).out
