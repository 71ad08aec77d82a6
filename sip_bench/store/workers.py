"""Which workers are on duty. Each keeps a connection open under its name."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sip_bench.store.database import Database, lost_connection_stops

_PREFIX = "sip-bench worker "


@contextmanager
def on_duty(db: Database) -> Iterator[Callable[[], object]]:
    """Gives a call that raises if the connection has been lost."""
    name = f"{_PREFIX}{os.getpid()} on {socket.gethostname()}"
    with lost_connection_stops(), db.connect() as connection:
        connection.execute("select set_config('application_name', %s, false)", [name])
        yield lambda: connection.execute("select")


def names(db: Database) -> list[str]:
    rows = db.query(
        """select application_name from pg_stat_activity
           where datname = current_database() and starts_with(application_name, %(prefix)s)
           order by backend_start""",
        prefix=_PREFIX,
    )
    return [row["application_name"].removeprefix(_PREFIX) for row in rows]
