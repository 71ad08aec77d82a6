"""What the score table and the grid need of every case, without loading any answer."""

from collections.abc import Sequence

from sip_bench.core.records import Outcome, Run
from sip_bench.store.database import Database


def repeats(
    db: Database, run_id: str
) -> tuple[dict[str, list[Outcome | None]], dict[str, list[float | None]]]:
    """Give the outcomes and the points of each case's repeats, in the run's order."""
    [row] = db.query(
        """select json_object_agg(case_id, outcomes order by first) as outcomes,
                  json_object_agg(case_id, points order by first) as points
           from (
               select case_id, min(id) as first, array_agg(outcome) as outcomes,
                      array_agg(points) as points
               from trials where run_id = %(run)s and not of_baseline group by case_id
           ) as by_case""",
        run=run_id,
    )
    return row["outcomes"] or {}, row["points"] or {}


def categories(db: Database, suite_id: str, version: int) -> dict[str, str | None]:
    """By case, in the suite's order."""
    [row] = db.query(
        """select json_object_agg(id, category order by position) as categories
           from cases where suite_id = %(suite)s and version = %(version)s""",
        suite=suite_id,
        version=version,
    )
    return dict(row["categories"])


def holding(db: Database, runs: Sequence[Run], words: str) -> set[str]:
    """The cases with these words in their id or input, or in an answer or error of these runs."""
    [row] = db.query(
        """select array(
               select id from cases
               where (suite_id, version) in (
                   select suite_id, suite_version from runs where id = any(%(runs)s)
               ) and strpos(lower(id || ' ' || text), lower(%(words)s)) > 0
               union
               select case_id from trials
               where run_id = any(%(runs)s) and not of_baseline
               and strpos(lower(concat(output #>> '{}', ' ', error)), lower(%(words)s)) > 0
           ) as ids""",
        runs=[run.id for run in runs],
        words=words,
    )
    return set(row["ids"])
