import json
import zipfile
from pathlib import Path

from tests.fakes.models import text_of

CARD, OWN_KEY = "4111 1111 1111 1111", "an-ordinary-looking-one"


def backup_text(cli):
    cli("backup", "all.zip")
    with zipfile.ZipFile("all.zip") as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def test_a_logs_secrets_and_our_own_key_are_not_stored_or_sent(db, models, cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", OWN_KEY)
    secrets = {
        CARD: "My card is {}",
        "536-90-4399": "{} is mine",
        "hunter2": "password: {}",
        "s3cr3t": "It is at postgres://app:{}@db.acme.io/shop",
        "q7Zp2LmX9vRt4KbN8cWd": "I sent Bearer {}",
        OWN_KEY: "Why is {} refused?",
    }
    lines = (
        {"input": said.format(secret), "output": f"You said: {said.format(secret)}"}
        for secret, said in secrets.items()
    )
    Path("log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    Path("prompt.txt").write_text(f"Use {OWN_KEY}. {{{{input}}}}")
    cli("setup", "--name", "live", "--logs", "log.jsonl")
    cli("run", "--suite", "live", "--target", "column:production", "--judge", "x/judge")
    cli("run", "--suite", "live", "--model", "x/m", "--prompt", "prompt.txt", "--label", OWN_KEY)
    cli("side-by-side", "--message", f"Is {OWN_KEY} good?", "--models", "x/a")
    sent = "".join(map(text_of, models.chats))
    for text in (sent, backup_text(cli), cli("export", "--suite", "live").out):
        assert [secret for secret in secrets if secret in text] == []
        assert "My card is [card number]" in text
        assert "Why is [hidden] refused?" in text


def test_doctor_names_the_places_and_kinds_and_leaves_them_whole(db, cli, monkeypatch):
    monkeypatch.delenv("OLLAMA_BASE_URL")
    assert "ok     Stored data: no personal data" in cli("doctor").out
    Path("cases.csv").write_text(f"input,expected\nIs {CARD} mine?,{OWN_KEY}\n")
    cli("setup", "--name", "cards", "--cases", "cases.csv")
    monkeypatch.setenv("SOME_API_KEY", OWN_KEY)
    done = cli("doctor")
    assert (done.status, "4111" in done.out) == (0, False)
    assert 'suite "cards": card number, one of your own keys' in done.out
    assert CARD in backup_text(cli)
