"""What else may be using the database: a pooler's other clients, or an older release."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from sip_bench.store import migrate
from tests.browser.dashboard import free_port
from tests.sums import by_skill, wait_until, write_sums

PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
needs_pgbouncer = pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is not installed")


@contextmanager
def pgbouncer(url, *settings):
    server, port = conninfo_to_dict(url), free_port()
    kept = ("host", "port", "user", "password", "dbname")
    target = " ".join(f"{name}='{server[name]}'" for name in kept if name in server)
    lines = ["[databases]", f"pooled = {target}", "[pgbouncer]", "listen_addr = 127.0.0.1"]
    lines += [f"listen_port = {port}", "unix_socket_dir =", "auth_type = any", *settings]
    pooled = make_conninfo(host="127.0.0.1", port=port, user="anyone", dbname="pooled")

    def is_up():
        with suppress(psycopg.OperationalError), psycopg.connect(pooled):
            return True

    with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
        Path(file.name).write_text("\n".join(lines))
        user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if user:
            shutil.chown(file.name, user)
        with subprocess.Popen([PGBOUNCER, "-q", file.name], user=user) as process:
            try:
                wait_until(is_up, process)
                yield pooled
            finally:
                process.kill()


@needs_pgbouncer
@pytest.mark.parametrize("in_turn", [0, 1])
def test_a_pooler_in_transaction_mode_is_refused_before_anything_is_set(
    in_turn, new_database, cli, monkeypatch
):
    settings = ["pool_mode = transaction", f"server_round_robin = {in_turn}"]
    with pgbouncer(new_database(), *settings) as url:
        with psycopg.connect(url) as one, psycopg.connect(url) as other:
            one.execute("select"), other.execute("select")  # The pool now holds two connections.
        monkeypatch.setenv("POSTGRES_URL", url)
        refused = cli("list")
        assert (refused.status, "pooler in transaction mode" in refused.err) == (2, True)
        assert "failed Database: POSTGRES_URL leads to a pooler" in cli("doctor").out
        with psycopg.connect(url) as one, psycopg.connect(url) as other:
            for client in (one, other):
                assert "sip_bench" not in client.execute("show search_path").fetchone()[0]
            assert one.execute("select to_regnamespace('sip_bench')").fetchone() == (None,)


@needs_pgbouncer
def test_a_run_works_through_a_pooler_in_session_mode(new_database, models, cli, monkeypatch):
    models.answer = by_skill
    with pgbouncer(new_database(), "pool_mode = session") as url:
        monkeypatch.setenv("POSTGRES_URL", url)
        cli("setup", "--name", "sums", "--cases", write_sums(4))
        report = cli("run", "--suite", "sums", "--judge", "number", "--json").json
    assert report["counts"]["scored"] == 4


@pytest.mark.parametrize(
    ("at_work", "words"),
    [
        (f"select pg_advisory_lock({migrate.LOCK_CLASS}, 7)", "has a run in flight"),
        ("set application_name = 'sip-bench worker 7 on build'", "worker 7 on build"),
    ],
)
def test_the_schema_is_not_changed_under_an_older_release(at_work, words, db, cli, monkeypatch):
    scripts = [*migrate.migrations(), "create table newer ()"]
    monkeypatch.setattr(migrate, "migrations", lambda: scripts)
    with db.connect() as older:
        older.execute(at_work)
        refused = cli("list")
        assert (refused.status, words in refused.err) == (2, True)
        assert db.query("select to_regclass('newer') as found") == [{"found": None}]
        older.execute("select pg_advisory_unlock_all(); reset application_name")
        assert cli("list").status == 0
    assert db.query("select from newer") == []
