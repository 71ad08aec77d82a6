"""Numbered migrations, each applied once and recorded."""

from importlib.resources import files
from pathlib import Path

import psycopg
from procrastinate.schema import SchemaManager

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.store import spool

USE_SCHEMA = "set search_path to sip_bench"
LOCK_CLASS = 0x53697042
"""The first half of our advisory lock keys ("SipB"), which keeps them apart from a team's own."""
BRIEF_LOCKS = LOCK_CLASS + 2
"""The class of those that last for one transaction, and so are never taken for a lease."""
_OLDEST_SERVER = 15
_FIRST_QUEUE_SCRIPT = "03.04.00_50_post_add_retry_failed_job_procedure.sql"
"""The last of procrastinate's migrations in a database of schema 3, which does not list them."""


def migrations() -> list[str]:
    """Give the SQL of each migration, oldest first. A released one is never edited."""
    folder = files("sip_bench.store") / "migrations"
    scripts = sorted(folder.iterdir(), key=lambda script: script.name)
    return [script.read_text("utf-8") for script in scripts]


def migrate(connection: psycopg.Connection[Json], home: Path | None = None) -> None:
    if connection.info.server_version < _OLDEST_SERVER * 10_000:
        raise InputError(f"POSTGRES_URL must point to PostgreSQL {_OLDEST_SERVER} or newer.")
    scripts, spooled = migrations(), []
    with connection.transaction():
        connection.execute("select pg_advisory_xact_lock(%s, 0)", [LOCK_CLASS])
        connection.execute(USE_SCHEMA)
        applied = _applied(connection)
        if applied > len(scripts):
            raise InputError(
                f"This database is from a newer Sip Bench (schema {applied}; this release knows "
                f"{len(scripts)}). Upgrade Sip Bench. Nothing was changed."
            )
        if 0 < applied < len(scripts):
            _refuse_while_in_use(connection)
        _migrate_queue(connection, new=applied == 0)
        if home and applied == spool.SCHEMA:
            spooled = spool.take_in(connection, home / "spool")
        apply(connection, after=applied, up_to=len(scripts))
    spool.remove(spooled)


def apply(connection: psycopg.Connection[Json], *, after: int, up_to: int) -> None:
    for number, script in enumerate(migrations()[after:up_to], start=after + 1):
        connection.execute(script)
        connection.execute("insert into migrations (number) values (%s)", [number])


def _refuse_while_in_use(connection: psycopg.Connection[Json]) -> None:
    """Only an older release can be at work on an older schema, and a migration would crash it."""
    locks = connection.execute(
        """select from pg_locks where locktype = 'advisory' and classid in (%s, %s) and objid <> 0
           and database = (select oid from pg_database where datname = current_database())""",
        [LOCK_CLASS, LOCK_CLASS + 1],  # those of runs, and those of searches
    )
    if locks.rowcount:
        raise InputError(
            "An older Sip Bench has a run in flight on this database, and the upgrade would break "
            "it. Nothing was changed. Wait for its end, or cancel it with that release."
        )
    workers = connection.execute(
        """select application_name from pg_stat_activity
           where datname = current_database()
           and starts_with(application_name, 'sip-bench worker')"""
    )
    if worker := workers.fetchone():
        raise InputError(
            "A dashboard or worker of an older Sip Bench is using this database "
            f"({worker['application_name']}), and the upgrade would break it. "
            "Nothing was changed. Stop it first."
        )


def _applied(connection: psycopg.Connection[Json]) -> int:
    # `create schema if not exists` needs a right that the owner of a ready schema may lack.
    if not connection.execute("select from pg_namespace where nspname = 'sip_bench'").rowcount:
        connection.execute("create schema sip_bench")
    connection.execute(
        "create table if not exists migrations"
        " (number integer primary key, applied_at timestamptz not null default now())"
    )
    return connection.execute("select from migrations").rowcount


def _migrate_queue(connection: psycopg.Connection[Json], *, new: bool) -> None:
    """procrastinate ships its migrations, but nothing that applies them."""
    folder = Path(SchemaManager.get_migrations_path())
    scripts = sorted(script.name for script in folder.glob("*.sql"))
    connection.execute("create table if not exists migrations_of_queue (script text primary key)")
    [row] = connection.execute('select max(script collate "C") from migrations_of_queue')
    due = [name for name in scripts if name > (row["max"] or _FIRST_QUEUE_SCRIPT)]
    if new:
        connection.execute(SchemaManager.get_schema())
    for name in due:
        if not new:
            connection.execute((folder / name).read_text("utf-8"))
        connection.execute("insert into migrations_of_queue values (%s)", [name])
