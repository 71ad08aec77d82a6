"""An empty, migrated database for each test, at a small part of the price of a new one.

A short run starts seven server processes, which each have to read the catalogue afresh.
So, as behind a pooler in session mode, a closed connection's process is reset and used again.
"""

import secrets
from contextlib import contextmanager, suppress

import psycopg
from psycopg import pq
from psycopg.conninfo import make_conninfo
from psycopg.rows import tuple_row

_MOST_USES = 40
"""Deleted rows stay in the files, and would slow later tests."""
_MOST_SPARE = 30
_SCHEMA = """select (select count(*) from pg_depend), (select count(*) from sip_bench.migrations)"""
_EMPTY = """
    set session_replication_role = replica;
    do $$ declare name text; begin
        for name in select tablename from pg_tables
                    where schemaname = 'sip_bench' and tablename not like 'migrations%' loop
            execute format('delete from sip_bench.%I', name);
        end loop;
    end $$;
    select setval(seqrelid, seqstart, false) from pg_sequence
"""


class Databases:
    def __init__(self, server, template):
        self._server, self._template = server, template
        self._name, self._spare = None, []

    @contextmanager
    def lend(self, monkeypatch):
        """Gives the connection string. A database whose schema a test has changed is dropped."""
        if self._name is None:
            self._create()
        self._recycle_connections(monkeypatch)
        yield self._url
        spare = [each.backend_pid for each in self._spare]
        self._own.execute(
            """select pg_terminate_backend(pid) from pg_stat_activity
               where datname = %s and pid <> all(%s) and pid <> pg_backend_pid()""",
            [self._name, spare],
        )
        self._uses += 1
        if self._uses == _MOST_USES or self._own.execute(_SCHEMA).fetchone() != self._schema:
            self.drop()
        else:
            self._own.execute(_EMPTY)

    def _create(self):
        self._name, self._uses = f"test_{secrets.token_hex(6)}", 0
        self._url = make_conninfo(self._server, dbname=self._name)
        with psycopg.connect(self._server, autocommit=True) as admin:
            admin.execute(f"create database {self._name} template {self._template}")
        self._own = psycopg.connect(self._url, autocommit=True)
        self._schema = self._own.execute(_SCHEMA).fetchone()

    def drop(self):
        if self._name:
            name, self._name = self._name, None
            self._own.close()
            self._spare.clear()
            with psycopg.connect(self._server, autocommit=True) as admin:
                admin.execute(f"drop database {name} with (force)")

    def _recycle_connections(self, monkeypatch):
        plain, waiting = psycopg.Connection, psycopg.AsyncConnection
        connect, close = plain.connect.__func__, plain.close
        connect_async, close_async = waiting.connect.__func__, waiting.close

        def take(kind, url, row_factory=tuple_row, **_):
            with suppress(IndexError):
                return kind(self._spare.pop(), row_factory) if url == self._url else None

        def keep(connection):
            session = connection.pgconn
            idle = session.transaction_status == pq.TransactionStatus.IDLE
            if idle and session.db.decode() == self._name and len(self._spare) < _MOST_SPARE:
                connection.pgconn = pq.PGconn.connect_start(b"closed")
                if session.exec_(b"discard all").status == pq.ExecStatus.COMMAND_OK:
                    self._spare.append(session)

        def connect_again(kind, url="", **options):
            connection = take(kind, url, **options) or connect(kind, url, **options)
            connection.autocommit = options.get("autocommit", False)
            return connection

        async def connect_again_async(kind, url="", **options):
            connection = take(kind, url, **options) or await connect_async(kind, url, **options)
            await connection.set_autocommit(options.get("autocommit", False))
            return connection

        monkeypatch.setattr(plain, "connect", classmethod(connect_again))
        monkeypatch.setattr(waiting, "connect", classmethod(connect_again_async))
        monkeypatch.setattr(plain, "close", lambda each: keep(each) or close(each))
        monkeypatch.setattr(waiting, "close", lambda each: keep(each) or close_async(each))
