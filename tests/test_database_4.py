"""A database of schema 4 and its backup open whole. Never remake these fixtures.

They were made by running the release at 50c77de against a local model server. `PRINTED` holds what
its commands printed for the same database, and names the runs.
"""

import gzip
import json
import zipfile
from pathlib import Path

import psycopg
import pytest

from sip_bench.api.workspace import load_settings
from sip_bench.store import side_by_side, votes
from sip_bench.store.database import open_database
from tests.fakes.models import ModelServer, shape_of
from tests.sums import by_skill, sum_in

FIXTURES = Path(__file__).parent / "fixtures"
BACKUP = FIXTURES / "database-v4.backup.zip"
PRINTED = json.loads(gzip.decompress((FIXTURES / "database-v4.printed.json.gz").read_bytes()))
RUNS = PRINTED["runs"]
PORT = 18735
"""A call is replayed only for the address that it was sent to."""
RUN_FIELDS = ["label", "status", "counts", "mean", "pass_rate", "metrics", "try_out", "confirms"]
TRIAL_FIELDS = ["case_id", "repeat", "outcome", "score", "scores", "output", "transcript", "error"]
KEPT_TABLES = ["suites", "suite_versions", "cases", "runs", "trials", "scores", "calls", "drafts"]


@pytest.fixture
def old_database(new_database, monkeypatch):
    monkeypatch.setenv("POSTGRES_URL", url := new_database())
    with psycopg.connect(url) as connection:
        connection.execute(gzip.decompress((FIXTURES / "database-v4.sql.gz").read_bytes()))


def stored_parts(report):
    correction = [t["correction"] and t["correction"]["value"] for t in report["trials"]]
    return {
        **{name: report[name] for name in RUN_FIELDS},
        "metrics": {name: (m["role"], m["mean"]) for name, m in report["metrics"].items()},
        "trials": [[trial[name] for name in TRIAL_FIELDS] for trial in report["trials"]],
        "cases": [(case["id"], case["text"], case["truth"]) for case in report["cases"]],
        "corrections": correction,
        "paid": sorted((s["step"], s["model"], s["calls"]) for s in report["spend"]),
        "compared": report["comparison"] and report["comparison"]["paired"],
    }


def field_names(report):
    parts = {"": report, "comparison": report["comparison"] or {}, "trials": report["trials"][0]}
    return {f"{part}.{name}" for part, fields in parts.items() for name in fields}


def assert_rows_are_kept(db):
    with zipfile.ZipFile(BACKUP) as archive:
        then = {table: archive.read(f"{table}.tsv").count(b"\n") for table in KEPT_TABLES}
    assert {table: len(db.query(f"select from {table}")) for table in KEPT_TABLES} == then
    [chat] = side_by_side.newest_first(db)
    answers = [answer.response for answer in side_by_side.find(db, chat.id).answers]
    assert len(answers) == 2
    assert all(answer in json.dumps(PRINTED["side_by_side"]) for answer in answers)
    assert [vote.winner for vote in votes.of_contest(db, None)] == ["first"]
    assert len(votes.rulings(db, None)) == 1


def test_every_run_opens_with_what_it_stored(old_database, cli):
    def listing(printed):
        suites = printed["benchmarks"]
        return {suite["name"]: sorted(run["run_id"] for run in suite["runs"]) for suite in suites}

    assert listing(cli("list", "--json").json) == listing(PRINTED["list"])
    reports = {run: cli("report", "--run-id", run, "--json").json for run in PRINTED["reports"]}
    for run_id, then in PRINTED["reports"].items():
        assert stored_parts(reports[run_id]) == stored_parts(then), then["label"]
        assert field_names(then) - field_names(reports[run_id]) <= {"trials.id"}
    verdicts = [reports[RUNS[name]]["verdict"] for name in ("search", "own agent", "halfway")]
    assert verdicts == ["DEPLOY", "REJECT", "INCOMPLETE"]
    with open_database(load_settings()) as db:
        assert_rows_are_kept(db)


def test_the_backup_is_restored_and_its_promoted_prompt_is_run(db, models, cli):
    assert cli("restore", BACKUP, "--yes").status == 0
    assert_rows_are_kept(db)
    models.answer = by_skill
    report = cli("run", "--suite", "sums", "--model", "x/m", "--json").json
    corrected = [(t["case_id"], t["score"]) for t in report["trials"] if t["score"] != 9]
    assert (corrected, report["comparison"]["paired"]) == ([("c29", 6)], 18)  # a carried label
    assert {"right", "polite"} <= report["metrics"].keys()
    assert all("gets-10" in str(body) for body in models.chats if not shape_of(body))


def test_a_killed_run_and_a_capped_confirmation_resume(old_database, cli, monkeypatch):
    """The run was killed with 6 of 12 sums judged, and 2 more answered."""
    with ModelServer(PORT) as models:
        models.answer = by_skill
        monkeypatch.setenv("OPENROUTER_BASE_URL", models.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", "local")
        report = cli("resume", "--run-id", RUNS["halfway"], "--json").json
        answered = sorted(sum_in(body) for body in models.chats if not shape_of(body))
        assert (answered, len(models.chats)) == ([8, 9, 10, 11], 10)
        assert (report["verdict"], report["mean"], report["counts"]["scored"]) == ("DEPLOY", 9, 12)

        capped = RUNS["capped confirmation"]
        report = cli("resume", "--run-id", capped, "--max-cost", 5, "--json").json
    assert (report["status"], report["confirms"]) == ("complete", RUNS["no-worse"])
