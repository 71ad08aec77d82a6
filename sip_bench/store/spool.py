"""Paid calls that a database of schema 3 may have waiting in files, to be upgraded with it."""

from contextlib import suppress
from pathlib import Path

import psycopg

from sip_bench.core.records import Json

SCHEMA = 3
_COLUMNS = """token, run_id, case_id, repeat, step, model, key, request, reply, error, cost_usd,
    prompt_tokens, completion_tokens, cached_tokens, reasoning_tokens, latency_ms, reused,
    adjustments"""


def take_in(connection: psycopg.Connection[Json], folder: Path) -> list[Path]:
    """Add the calls, and give their files. One of another database's run stays where it is."""
    taken = []
    for file in folder.glob("*.json"):
        # A kill may have cut the file short.
        with suppress(OSError, ValueError, psycopg.DataError, psycopg.IntegrityError):
            with connection.transaction():
                connection.execute(
                    f"""insert into calls ({_COLUMNS})
                        select {_COLUMNS} from json_populate_record(null::calls, %s)
                        on conflict (token) do nothing""",
                    [file.read_text("utf-8")],
                )
            taken.append(file)
    return taken


def remove(files: list[Path]) -> None:
    with suppress(OSError):
        for file in files:
            file.unlink()
        if files:
            files[0].parent.rmdir()
