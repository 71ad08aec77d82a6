from pathlib import Path

import pytest

from sip_bench.store import suites
from tests.fakes.youtube import YouTubeServer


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


def test_a_suite_is_exported_deleted_and_imported_again(db, cli, models):
    Path("cases.csv").write_text("question,answer\nCafé?,007", "utf-8")
    first = cli("setup", "--name", "A", "--cases", "cases.csv", "--json").json
    assert first["cases"][0].items() >= {"input": "Café?", "expected": ["007"]}.items()
    assert cli("export", "--benchmark-id", "A", "--output", "a.json").status == 0
    assert cli("run", "--benchmark-id", "A", "--judge", "exact").status == 0

    asked = cli("delete", "--benchmark-id", "A")
    assert (asked.status, len(suites.newest_first(db))) == (2, 1)
    assert "1 case, 1 run, 1 trial" in asked.err
    assert cli("delete", "--benchmark-id", "A", "--yes").status == 0
    assert suites.newest_first(db) == []

    assert (
        cli("setup", "--name", "A", "--cases", "a.json", "--json").json["cases"] == first["cases"]
    )
    assert cli("export", "--benchmark-id", "A").out == Path("a.json").read_text("utf-8")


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
