import io
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from sip_bench.store import calls, suites
from sip_bench.suites import export
from tests.fakes.youtube import YouTubeServer
from tests.forks import launch
from tests.sums import wait_until, write_sums


@pytest.fixture
def channel_file():
    rows = (f"Video {n},2022-{n % 12 + 1:02}-{n % 28 + 1:02},{n * 37 % 101 + 1}" for n in range(60))
    (path := Path("oak, elm.csv")).write_text("\n".join(["title,date,Plays", *rows]))
    return path


def test_setup_from_a_channel_file_gives_the_documented_fields(db, cli, channel_file):
    made = cli(
        "setup", "--name", "A", "--channels", channel_file, "--column", "views=Plays", "--json"
    )
    cases = made.json["cases"]
    assert made.json["benchmark_id"] == suites.find(db, "A").id
    assert sorted(case["tier"] for case in cases) == ["high"] * 5 + ["low"] * 5
    assert cases[0].keys() >= {"id", "video_id", "title", "views", "percentile"}
    assert cases[-1]["input"].keys() == {"idea", "channel", "as_of", "history"}
    assert cases[-1]["input"]["history"][-1]["published_at"] < cases[-1]["input"]["as_of"]
    assert "60 usable videos" in made.err


def test_setup_uses_the_default_model_unless_told_to_use_none(db, cli, models, monkeypatch):
    with YouTubeServer() as youtube:
        for name, value in youtube.settings.items():
            monkeypatch.setenv(name, value)
        arguments = ("setup", "--channels", "@workshop", "--cases-per-tier", 1, "--name")
        assert cli(*arguments, "Free", "--model", "none").status == 0
        assert not models.received
        assert "model calls cost" in cli(*arguments, "Paid").err
    assert suites.find(db, "Paid").recipe["model"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
@pytest.mark.posix
def test_a_stopped_setup_keeps_its_calls_in_flight_and_goes_on(db, cli, models, channel_file, sent):
    released = threading.Event()
    models.answer = lambda body: released.wait(90) and None
    setup = ["setup", "--name", "A", "--channels", channel_file, "--column", "views=Plays"]
    with launch(*setup) as process:
        wait_until(lambda: len(models.chats) == 10, process)
        process.send_signal(sent)
        assert any("Stopping" in line for line in process.stderr)
        released.set()
        assert "To go on, start it again" in process.stderr.read()
    assert (process.returncode, suites.newest_first(db)) == (3, [])

    assert cli(*setup).status == 0
    spent = calls.spend(db, suite_id=suites.find(db, "A").id)
    assert len(models.chats) == 10
    assert sum(part.calls for part in spent) == len(models.received)


def test_a_setup_stopped_while_it_reads_its_cases_makes_no_suite(db, cli, monkeypatch):
    monkeypatch.setattr(export, "read_export", lambda *_: signal.raise_signal(signal.SIGINT))
    stopped = cli("setup", "--name", "A", "--cases", write_sums(3))
    assert (stopped.status, stopped.out, suites.newest_first(db)) == (3, "", [])


def test_the_menu_asks_again_for_too_few_cases_per_tier(db, cli, monkeypatch):
    Path("few.csv").write_text(
        "title,date,views\n" + "".join(f"V{n},{2000 + n}-01-20,{n + 1}\n" for n in range(24))
    )
    typed = ["2", "A", "1", "few.csv", "0", "1", "6"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(typed) + "\n"))
    assert cli("menu").status == 0
    assert suites.find(db, "A").case_count == 2


def test_a_suite_is_exported_deleted_and_imported_again(db, cli, models):
    Path("cases.csv").write_text("question,answer\nCafé?,007", "utf-8")
    first = cli("setup", "--name", "A", "--cases", "cases.csv", "--json").json
    assert first["cases"][0].items() >= {"input": "Café?", "expected": ["007"]}.items()
    assert cli("export", "--suite", "A", "--output", "a.json").status == 0
    assert cli("run", "--suite", "A", "--judge", "exact").status == 0

    asked = cli("delete", "--suite", "A")
    assert (asked.status, len(suites.newest_first(db))) == (2, 1)
    assert "1 case, 1 run, 1 trial" in asked.err
    assert cli("delete", "--suite", "A", "--yes").status == 0
    assert suites.newest_first(db) == []

    assert (
        cli("setup", "--name", "A", "--cases", "a.json", "--json").json["cases"] == first["cases"]
    )
    assert cli("export", "--suite", "A").out == Path("a.json").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either --channels or --cases"),
        (["--channels", "gone.csv"], "gone.csv cannot be read"),
        (["--channels", "oak, elm.csv"], "--column views=HEADER"),
        (["--channels", "oak, elm.csv", "--column", "Plays"], "ROLE=HEADER"),
        (["--channels", "oak, elm.csv", "--column", "hits=Plays"], 'no role "hits"'),
        (["--channels", "https://example.com/a.csv"], "not a YouTube address"),
    ],
)
def test_bad_input_gives_one_message_and_no_suite(db, cli, channel_file, arguments, message):
    refused = cli("setup", "--name", "A", *arguments)
    assert (refused.status, refused.out, suites.newest_first(db)) == (2, "", [])
    assert message in refused.err


def test_output_is_utf_8_where_the_system_would_write_cp1252(db, monkeypatch):
    Path("a.csv").write_text("input,東京\nWhere?,There", "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [sys.executable, "-m", "sip_bench", "setup", "--name", "A", "--cases", "a.csv"]
    assert "東京".encode() in subprocess.run(command, capture_output=True, check=True).stderr


def test_a_large_runs_reports_are_whole(db, models, cli, monkeypatch):
    monkeypatch.setattr("sip_bench.experiments.outcome._LARGE_SUITE_BYTES", 0)
    Path("a.jsonl").write_text('{"turns": ["Hello", "And then?"], "expected": "Bye"}')
    cli("setup", "--name", "A", "--cases", "a.jsonl")
    ran = cli("run", "--suite", "A", "--judge", "exact", "--json").json
    assert len(ran["trials"][0]["transcript"]) == 4
    assert ran == cli("report", "--run-id", ran["run_id"], "--json").json
    written = Path(f"reports/benchmark-{ran['run_id']}.md").read_text("utf-8")
    assert written.strip() == cli("report", "--run-id", ran["run_id"]).out.strip()
