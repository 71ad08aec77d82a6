"""The first release kept each paid call in a file until it was committed. These are its last."""

import json
from contextlib import suppress
from pathlib import Path

from psycopg.errors import ForeignKeyViolation

from sip_bench.core.records import Adjustment, Call, CallRole
from sip_bench.store import calls
from sip_bench.store.database import Database


def import_leftover_calls(db: Database, home: Path) -> None:
    """A call whose run is not here keeps its file: the run may be in another database."""
    for file in (home / "spool").glob("*.json"):
        with suppress(OSError, ForeignKeyViolation):
            with suppress(ValueError):  # a kill may have cut the file short
                calls.add(db, [_call(file.read_text())])
            file.unlink()
    with suppress(OSError):
        (home / "spool").rmdir()


def _call(text: str) -> Call:
    fields = json.loads(text)
    of_run = CallRole.JUDGE if fields["step"] == "judge" else CallRole.VARIANT
    adjustments = [Adjustment.from_note(note)[1] for note in fields["adjustments"]]
    role = of_run if fields["run_id"] else CallRole.SETUP
    return Call(**fields | {"role": role, "job_id": fields["run_id"], "adjustments": adjustments})
