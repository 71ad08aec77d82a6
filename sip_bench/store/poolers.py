"""Telling a pooler that shares server connections from one that gives each client its own."""

import psycopg

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json

Connection = psycopg.Connection[Json]


def is_pooled(connection: Connection) -> bool:
    """A pooler greets its client with a process id of its own making."""
    return _server_process(connection) != connection.info.backend_pid


def refuse_shared_sessions(one: Connection, other: Connection) -> None:
    """Our settings and locks would stay on a shared connection, and harm its other clients.

    A pooler hands out either its most recent connection, which two clients then share, or each in
    turn, so that one client gets several. This order of queries shows both, and sets nothing.
    """
    seen: dict[Connection, set[int]] = {one: set(), other: set()}
    for connection in (one, one, other, one, other, other):
        seen[connection].add(_server_process(connection))
    if len(seen[one]) > 1 or len(seen[other]) > 1 or seen[one] == seen[other]:
        raise InputError(
            "POSTGRES_URL leads to a pooler in transaction mode, where our settings and locks "
            "would pass to its other clients. Nothing was changed. Give the server's own "
            "address, or that of a pooler in session mode."
        )


def _server_process(connection: Connection) -> int:
    [row] = connection.execute("select pg_backend_pid()", prepare=False)
    return int(row["pg_backend_pid"])
