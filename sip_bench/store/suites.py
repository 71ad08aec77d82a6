"""Queries on suites and their cases."""

from collections.abc import Sequence

from sip_bench.errors import InputError
from sip_bench.records import Case, CaseSummary, Suite
from sip_bench.store.database import Database
from sip_bench.store.seats import LIVE_SEATS


def add(db: Database, suite: Suite, cases: Sequence[Case], call_keys: Sequence[str] = ()) -> None:
    """Store a suite whole or not at all, and give it the setup calls that no suite has yet."""
    with db.transaction():
        db.insert("suites", [dict(suite)])
        db.insert(
            "cases",
            ({**dict(case), "suite_id": suite.id, "position": n} for n, case in enumerate(cases)),
        )
        db.query(
            """update calls set suite_id = %(suite)s
               where key = any(%(keys)s) and suite_id is null and run_id is null""",
            suite=suite.id,
            keys=list(call_keys),
        )


def newest_first(db: Database) -> list[Suite]:
    return [Suite(**row) for row in db.query("select * from suites order by created_at desc")]


def find(db: Database, reference: str) -> Suite:
    """By id, else by name, else by the start of an id."""
    suites = newest_first(db)
    matches = (
        [suite for suite in suites if suite.id == reference]
        or [suite for suite in suites if suite.name == reference]
        or [suite for suite in suites if reference and suite.id.startswith(reference)]
    )
    if not matches:
        raise InputError(f'There is no suite "{reference}". `sip-benchmark list` shows them all.')
    if len(matches) > 1:
        ids = ", ".join(suite.id for suite in matches)
        raise InputError(f'"{reference}" fits several suites. Give one of their ids: {ids}.')
    return matches[0]


def cases(db: Database, suite_id: str, ids: Sequence[str] | None = None) -> list[Case]:
    chosen = "" if ids is None else "and id = any(%(ids)s)"
    rows = db.query(
        f"select * from cases where suite_id = %(suite)s {chosen} order by position",
        suite=suite_id,
        ids=list(ids or ()),
    )
    return [Case(**row) for row in rows]


def case_summaries(db: Database, suite_id: str) -> list[CaseSummary]:
    rows = db.query(
        """select id, text, truth, category, cluster from cases
           where suite_id = %(suite)s order by position""",
        suite=suite_id,
    )
    return [CaseSummary(**row) for row in rows]


def set_baseline(db: Database, suite_id: str, run_id: str) -> None:
    db.query("update suites set baseline_id = %(run)s where id = %(id)s", id=suite_id, run=run_id)


def delete(db: Database, suite_id: str) -> None:
    """Its cases, runs, trials, scores and calls go with it."""
    if db.query(
        f"""select from {LIVE_SEATS} as live join runs on runs.id = run_id
            where suite_id = %(id)s""",
        id=suite_id,
    ):
        raise InputError("A run of this suite is being worked on. Cancel it first.")
    db.query("delete from suites where id = %(id)s", id=suite_id)
