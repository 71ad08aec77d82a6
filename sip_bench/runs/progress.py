"""Telling someone how far a run has come and what it will cost, whichever workers are doing it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sip_bench.core.errors import Stopped
from sip_bench.core.money import dollars
from sip_bench.core.records import Progress
from sip_bench.store import jobs, trials
from sip_bench.store.database import Database

log = logging.getLogger(__name__)

FEWEST_TRIALS = 10
"""So many trials must have ended before they correct an estimate."""
_EVERY_SECONDS = 0.5
_WORTH_SAYING = 1.5


class Outlook:
    """Corrects a job's estimate from its first trials, and again each time that they double."""

    def __init__(self, db: Database, job_id: str) -> None:
        self._db, self._job_id = db, job_id
        self._said = jobs.find(db, job_id).expected_usd or 0
        self._next_look = FEWEST_TRIALS

    def correct(self) -> None:
        job = jobs.find(self._db, self._job_id)
        ended, total = job.progress.get("Trials", (0, 0))
        if not self._next_look <= ended < total:
            return
        self._next_look = 2 * ended
        usd = jobs.projection(self._db, job.id)
        if usd and not self._said / _WORTH_SAYING <= usd <= self._said * _WORTH_SAYING:
            self._said = usd
            log.warning("Going by %s trials, it will cost %s in all.", ended, dollars(usd))


@contextmanager
def reported(db: Database, run_id: str, stage: str, progress: Progress) -> Iterator[None]:
    ended = threading.Event()

    def report() -> None:
        with suppress(Stopped):  # the run itself deals with a lost database or a closing process
            counts = trials.counts(db, run_id, active=True)
            progress(stage, counts.ended, counts.total)

    def keep_reporting() -> None:
        while not ended.wait(_EVERY_SECONDS):
            report()

    report()
    threading.Thread(target=keep_reporting, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
    report()
