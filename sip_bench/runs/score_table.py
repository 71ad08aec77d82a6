"""Loading a run's goal scores alone, for what must stay quick on large suites."""

from sip_bench.core.records import GOAL, Run
from sip_bench.store import grid
from sip_bench.store.database import Database
from sip_bench.verdicts.table import ScoreTable


def load_table(db: Database, run: Run) -> ScoreTable:
    """Its cases are in the order in which the run works them."""
    case_ids, outcomes, points = grid.points(db, run.id)
    return ScoreTable(run, case_ids, outcomes, {GOAL: points})
