"""What users stored with a release opens, whole, in every later one. Never remake a fixture."""

import json
import shutil
import zipfile
from pathlib import Path

import psycopg
import pytest
from procrastinate.schema import SchemaManager

from sip_bench.api.workspace import load_settings
from sip_bench.store import backup, migrate, side_by_side, votes
from tests.fakes.models import ModelServer
from tests.sums import by_skill
from tests.workspaces import workspace

FIXTURES = Path(__file__).parent / "fixtures"
BACKUP = FIXTURES / "database-v3.backup.zip"
REPORT = FIXTURES / "report-v1.json"
KILLED = FIXTURES / "database-v3-killed"
KILLED_RUNS_PORT = 18734
"""A call is replayed only for the address that it was sent to."""
STORED_PARTS = ["run_id", "run", "suite", "cases", "trials", "spend", "counts", "mean", "cost_usd"]


def stored_report():
    """Its variant has no options, so the fields that stood for them have nothing to keep."""
    report = json.loads(REPORT.read_text())
    variant = report["run"]["variant"]
    gone = ("definition", "own_personas", "persona_model", "skip_persona_regen")
    for name in gone:
        assert not variant.pop(name)
    run = report["run"]
    run |= {"metrics": [{"judge": run.pop("judge")}], "environment_hash": run.pop("surroundings")}
    for trial in report["trials"]:
        del trial["id"]
    return report


def holds(now, then):
    """A later release may add fields, but must keep each that held a value."""
    if isinstance(then, dict):
        return all(holds(now.get(name), value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_database_opens_whole_and_takes_new_runs(db, models, cli):
    assert cli("restore", BACKUP).status == 0
    with zipfile.ZipFile(BACKUP) as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
        rows = {table: archive.read(f"{table}.tsv").count(b"\n") for table in tables}
    assert all(rows.values())
    rows["labels"] = rows.pop("corrections") + rows.pop("confirmations")
    assert backup.contents(db).items() >= rows.items()

    then = stored_report()
    now = cli("report", "--run-id", then["run_id"], "--json").json
    assert [part for part in [*STORED_PARTS, "verdict"] if not holds(now[part], then[part])] == []
    for suite in cli("list", "--json").json["benchmarks"]:
        assert all(cli("report", "--run-id", run["run_id"]).status == 0 for run in suite["runs"])
    assert workspace(db).prompts.in_use("prompt").text == "gets-9 {{input}}"
    assert [vote.winner for vote in votes.of_contest(db, None)] == ["first"]
    [chat] = db.query("select id from side_by_sides")
    assert len(side_by_side.find(db, chat["id"]).answers) == 2
    assert cli("run", "--suite", "sums", "--json").json["counts"]["scored"] == 10


def test_the_json_report_opens_whole(cli):
    then, now = (
        stored_report(),
        cli("compare", REPORT, REPORT, "--format", "json").json,
    )
    assert [part for part in STORED_PARTS if not holds(now[part], then[part])] == []
    assert now["comparison"]["paired"] == 10


def test_an_adjustment_of_format_1_gets_its_name_or_is_kept_as_a_note(cli):
    known, unknown = "m refused the seed, so it ran without one.", "m did not like the seed."
    then = json.loads(REPORT.read_text()) | {"adjustments": [known, unknown]}
    Path("old.json").write_text(json.dumps(then))
    now = cli("compare", REPORT, "old.json", "--format", "json").json
    assert now["adjustments"] == [{"model": "m", "name": "no_seed"}]
    assert {known, unknown} <= {*now["notes"]}


@pytest.fixture
def killed_database(new_database, monkeypatch):
    """As the first release left it: 12 sums, a baseline, and a run killed with 4 calls spooled."""
    monkeypatch.setenv("POSTGRES_URL", url := new_database())
    with psycopg.connect(url) as connection:
        connection.execute(f"create schema sip_bench; {migrate.USE_SCHEMA}")
        connection.execute(SchemaManager.get_schema())
        connection.execute("create table migrations (number integer, applied_at timestamptz)")
        for script in migrate.migrations()[:3]:
            connection.execute(script)
        connection.execute("set session_replication_role = replica")
        connection.execute((KILLED / "data.sql").read_text("utf-8"))
    shutil.copytree(KILLED / "spool", load_settings().home / "spool")


def test_a_run_killed_halfway_resumes_without_paying_again_for_its_spool(
    killed_database, cli, monkeypatch
):
    killed, baseline = cli("list", "--json").json["benchmarks"][0]["runs"]
    assert (killed["status"], killed["counts"]["scored"]) == ("stopped", 8)
    assert (baseline["counts"]["failed"], baseline["mean"]) == (
        1,
        pytest.approx((3 * 9 + 8 * 3 + 1) / 12),
    )
    assert not (load_settings().home / "spool").exists()

    with ModelServer(KILLED_RUNS_PORT) as models:
        models.answer = by_skill
        monkeypatch.setenv("OPENROUTER_BASE_URL", models.url)
        monkeypatch.setenv("OPENROUTER_API_KEY", "local")
        report = cli("resume", "--run-id", killed["run_id"], "--json").json
    assert (report["verdict"], report["mean"], report["comparison"]["paired"]) == ("DEPLOY", 9, 12)
    assert (models.chats, report["cost_usd"]) == ([], pytest.approx(0.024))
    assert report["adjustments"] == [{"model": "x/gets-10", "name": "no_temperature"}]
    assert "unknown_judge" not in str(report["comparison"]["cautions"])


def test_the_first_releases_report_is_a_baseline_whose_answers_are_judged_again(db, models, cli):
    cli("restore", BACKUP)
    models.answer = by_skill
    report = cli("run", "--benchmark-id", "sums", "--baseline", REPORT, "--json").json
    assert (len(report["rescored_baseline_trials"]), report["comparison"]["paired"]) == (10, 10)
