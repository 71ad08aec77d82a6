"""What the score table and the grid need of every case, without loading any answer."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from sip_bench.core.records import Outcome, Run
from sip_bench.core.records.columns import Column, Columns
from sip_bench.store.calls import total
from sip_bench.store.database import Database
from sip_bench.store.trials import ANSWERED

_OWN_TRIALS = "from trials where run_id = %(run)s and not of_baseline"
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}


def points(db: Database, run_id: str) -> tuple[list[str], list[Outcome | None], Column]:
    """Give each trial's case, outcome and points for the goal, in the run's order."""
    rows = db.tuples(f"select case_id, outcome, points {_OWN_TRIALS} order by id", run=run_id)
    return [r[0] for r in rows], [_OUTCOMES.get(r[1]) for r in rows], [r[2] for r in rows]


def columns(db: Database, run_id: str) -> Columns:
    """Give the figures of a run's trials, in the run's order. Some may have no stored length.

    The rows are matched here, since a join on tables that have no statistics yet can take minutes.
    """
    own = f"select case_id, id, repeat, outcome, answer_length {_OWN_TRIALS} order by id"
    rows, given = db.tuples(own, run=run_id), defaultdict[str, dict[int, float]](dict)
    scores = f"""select trial_id, metric, value from scores
                 where trial_id = any(array(select id {_OWN_TRIALS})) order by trial_id, metric"""
    for trial_id, metric, value in db.tuples(scores, run=run_id):
        given[metric][trial_id] = value
    spend = f"""select case_id, repeat, {total("cost_usd")},
                       sum(latency_ms) filter (where parent is null)
                from calls where run_id = %(run)s and role = 'variant' and {ANSWERED}
                group by case_id, repeat"""
    paid = {row[:2]: row[2:] for row in db.tuples(spend, run=run_id)}
    cases, ids, repeats, outcomes, lengths = zip(*rows, strict=True) if rows else [()] * 5
    spent = [paid.get(key, (0.0, None)) for key in zip(cases, repeats, strict=True)]
    return Columns(
        ids=ids,
        case_ids=list(map(sys.intern, cases)),  # As in the cases, which speeds up every pairing.
        outcomes=list(map(_OUTCOMES.get, outcomes)),
        given={name: list(map(values.get, ids)) for name, values in given.items()},
        costs=[cost for cost, _ in spent],
        latencies=[latency for _, latency in spent],
        lengths=lengths,
    )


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
