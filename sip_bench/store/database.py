"""Connections to whichever PostgreSQL is in use. All of our objects are in one schema."""

import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import psycopg
import tenacity
from procrastinate.exceptions import ConnectorException
from psycopg import sql
from psycopg.abc import Buffer
from psycopg.rows import dict_row, scalar_row, tuple_row
from psycopg.types.json import Json as JsonParameter
from psycopg.types.json import JsonDumper
from psycopg.types.string import StrDumperUnknown
from psycopg_pool import ConnectionPool
from pydantic import BaseModel

from sip_bench.core.errors import DatabaseDown, DatabaseLost, InputError
from sip_bench.core.records import Json
from sip_bench.core.secrecy import own_keys, without_keys
from sip_bench.core.settings import Settings
from sip_bench.core.text import one_line, storable
from sip_bench.store import poolers
from sip_bench.store.embedded import embedded_server
from sip_bench.store.migrate import USE_SCHEMA, migrate

Connection = psycopg.Connection[Json]
Result = TypeVar("Result")
CONNECT_SECONDS = 10
_FRESH_SECONDS = 0.5
RESTART_SECONDS = 60
"""How long work waits for a database that has stopped answering."""

# The pool warns at every reconnection; a failure that lasts reaches the user as one message.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
_STREAMED_ROWS = 100
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class Database:
    def __init__(self, conninfo: Callable[[], str], *, embedded: bool = False) -> None:
        self.conninfo = conninfo
        self.embedded = embedded
        self.keys: list[str] = []
        """Our own keys, which are hidden in whatever is written."""
        self._current: ContextVar[Connection | None] = ContextVar("transaction", default=None)
        self._last_used: WeakKeyDictionary[Connection, float] = WeakKeyDictionary()
        self.pool: ConnectionPool[Connection] = ConnectionPool(
            conninfo,
            kwargs={"autocommit": True, "row_factory": dict_row, "client_encoding": "UTF8"},
            configure=self._configure,
            check=self._check_if_idle,
            min_size=1,
            max_size=8,
            timeout=CONNECT_SECONDS,
            open=True,
        )

    def _configure(self, connection: Connection) -> None:
        """Keys are hidden by the connection's own adapters, so no query or copy can miss it."""
        database = self

        class TextWithoutKeys(StrDumperUnknown):
            def dump(self, text: str) -> Buffer | None:
                return super().dump(without_keys(text, database.keys))

        class JsonWithoutKeys(JsonDumper):
            def dump(self, value: Any) -> Buffer | None:
                written = super().dump(value)
                if written is None or not database.keys:
                    return written
                return str(without_keys(bytes(written).decode(), database.keys)).encode()

        connection.adapters.register_dumper(str, TextWithoutKeys)
        connection.adapters.register_dumper(JsonParameter, JsonWithoutKeys)
        connection.execute(USE_SCHEMA)

    def _check_if_idle(self, connection: Connection) -> None:
        """A check costs a round trip, and one that was used a moment ago has not gone stale."""
        if time.monotonic() - self._last_used.get(connection, 0) > _FRESH_SECONDS:
            ConnectionPool.check_connection(connection)
        self._last_used[connection] = time.monotonic()

    def close(self) -> None:
        self.pool.close()

    def version(self) -> str:
        return str(self.query("show server_version")[0]["server_version"])

    def connect(self) -> Connection:
        """Open a connection of the caller's own, for holding a lock."""
        with lost_connection_stops():
            connection = _connect(self.conninfo())
            self._configure(connection)
            return connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Every query in the block is kept, or none is."""
        with self._connection() as connection, connection.transaction():
            token = self._current.set(connection)
            try:
                yield connection
            finally:
                self._current.reset(token)

    def query(self, statement: str, **parameters: Any) -> list[Json]:
        with self._connection() as connection:
            cursor = connection.execute(statement, storable(parameters))
            return [] if cursor.rownumber is None else cursor.fetchall()

    def tuples(self, statement: str, **parameters: Any) -> list[tuple[Any, ...]]:
        """Give plain rows, which are quicker to make when there is one for each trial."""
        with self._connection() as connection:
            cursor = connection.cursor(row_factory=tuple_row)
            return cursor.execute(statement, storable(parameters)).fetchall()

    def records(
        self, shape: Callable[..., Result], statement: str, **parameters: Any
    ) -> list[Result]:
        """Make records row by row, so that a large run is never in memory twice.

        A row comes as one JSON object, which is read in half the time that its columns take.
        """
        statement = f"select row_to_json(record)::text from ({statement}) as record"
        with self._connection() as connection:
            cursor = connection.cursor(row_factory=scalar_row)
            rows = cursor.stream(statement, storable(parameters), size=_STREAMED_ROWS)
            return [shape(**json.loads(row)) for row in rows]

    def insert(self, table: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Add rows that share their keys. Records, dicts and lists go into `json` columns."""
        rows = list(rows)
        if not rows:
            return
        statement = sql.SQL("insert into {} ({}) values ({})").format(
            sql.Identifier(table),
            sql.SQL(", ").join(map(sql.Identifier, rows[0])),
            sql.SQL(", ").join(sql.Placeholder() * len(rows[0])),
        )
        values = [[_column_value(value) for value in row.values()] for row in rows]
        with self._connection() as connection:
            connection.cursor().executemany(statement, values)

    def update(self, table: str, row_id: str, /, **fields: Any) -> None:
        columns = ", ".join(f"{name} = %({name})s" for name in fields)
        values = {name: _column_value(value) for name, value in fields.items()}
        self.query(f"update {table} set {columns} where id = %(id)s", id=row_id, **values)

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if current := self._current.get():
            yield current
        else:
            with lost_connection_stops(), self.pool.connection() as connection:
                yield connection


@contextmanager
def open_database(settings: Settings) -> Iterator[Database]:
    """Open and migrate the team's server if POSTGRES_URL is set, or else the embedded one."""
    url = settings.get("POSTGRES_URL")
    with ExitStack() as stack:
        conninfo = partial(str, url) if url else stack.enter_context(embedded_server(settings.home))
        try:
            with _connect(conninfo()) as connection:
                if url and poolers.is_pooled(connection):
                    with _connect(url) as other:
                        poolers.refuse_shared_sessions(connection, other)
                migrate(connection, settings.home)
        except psycopg.Error as error:
            cause = settings.redact(one_line(str(error).partition("\n")[0])).rstrip(".")
            raise InputError(
                f"The database at POSTGRES_URL cannot be used: {cause}. "
                "Correct the setting, or unset it to use the embedded database."
                if url
                else f"The embedded database cannot be used: {cause}. "
                f"See {settings.home / 'postgres' / 'server.log'}."
            ) from None
        database = Database(conninfo, embedded=url is None)
        database.keys = own_keys(settings)
        stack.callback(database.close)
        with lost_connection_stops():  # A query that came sooner would open a second connection.
            database.pool.wait(CONNECT_SECONDS)
        yield database


@contextmanager
def lost_connection_stops() -> Iterator[None]:
    try:
        yield
    except (psycopg.OperationalError, ConnectorException) as error:
        reason = error if isinstance(error, psycopg.Error) else error.__cause__
        cause = (isinstance(reason, psycopg.Error) and reason.diag.message_primary) or "no answer"
        raise DatabaseLost(
            f"The database failed ({cause}). All that was stored is safe: try again when it is up."
        ) from error


def retry_on_disconnect(work: Callable[[], Result]) -> Result:
    """Do something that is safe to repeat, waiting out a restart of the database."""
    try:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(DatabaseLost),
            stop=tenacity.stop_after_delay(RESTART_SECONDS),
            wait=tenacity.wait_fixed(0.2),
            reraise=True,
        )(work)
    except DatabaseLost as error:
        raise DatabaseDown(str(error)) from None


def as_json(value: Any) -> JsonParameter | None:
    """Make a parameter for a `json` column, which unlike `jsonb` keeps the order of keys."""
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json")
    return None if value is None else JsonParameter(value, _dumps)


def _column_value(value: Any) -> Any:
    return as_json(value) if isinstance(value, BaseModel | dict | list) else storable(value)


def _dumps(value: Any) -> str:
    """Clean the text, which is quicker than a walk through the value. Only NUL is escaped in it."""
    text = _encode(value)
    return _encode(storable(value)) if r"\u0000" in text else str(storable(text))


def _connect(conninfo: str) -> Connection:
    return psycopg.connect(
        conninfo, autocommit=True, row_factory=dict_row, connect_timeout=CONNECT_SECONDS
    )
