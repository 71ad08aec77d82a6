"""Queries on trials and their scores."""

from collections.abc import Sequence

from sip_bench.records import Counts, Trial
from sip_bench.store.database import Database, as_json

_TRIALS = """
    select id, case_id, repeat, outcome, output, error, (
        select json_build_object('value', value, 'dimensions', dimensions) from scores
        where trial_id = trials.id order by scores.id desc limit 1
    ) as score from trials
"""
_OPEN = "(outcome is null or outcome = 'unscored')"


def of_run(db: Database, run_id: str) -> list[Trial]:
    rows = db.query(f"{_TRIALS} where run_id = %(run)s order by id", run=run_id)
    return [Trial(**row) for row in rows]


def open_ids(db: Database, run_id: str) -> list[int]:
    """The trials that are not yet scored or failed, in the run's order."""
    rows = db.query(f"select id from trials where run_id = %(run)s and {_OPEN} order by id", run=run_id)
    return [row["id"] for row in rows]


def still_open(db: Database, ids: Sequence[int]) -> list[Trial]:
    rows = db.query(f"{_TRIALS} where id = any(%(ids)s) and {_OPEN} order by id", ids=list(ids))
    return [Trial(**row) for row in rows]


def finish(db: Database, trial: Trial) -> None:
    """Store the outcome and the score in one statement, unless the trial has already ended."""
    db.query(
        f"""with ended as (
                update trials set outcome = %(outcome)s, output = %(output)s, error = %(error)s
                where id = %(id)s and {_OPEN} returning id
            )
            insert into scores (trial_id, value, dimensions)
            select id, %(value)s, %(dimensions)s from ended where %(scored)s""",
        id=trial.id,
        outcome=trial.outcome,
        output=as_json(trial.output),
        error=trial.error,
        scored=trial.score is not None,
        value=trial.score and trial.score.value,
        dimensions=as_json(trial.score and trial.score.model_dump()["dimensions"]),
    )


def counts(db: Database, run_id: str, *, active: bool) -> Counts:
    """Once a run has ended, the trials that it never reached count as unscored."""
    [row] = db.query(
        """select count(*) as total,
                  count(*) filter (where outcome = 'scored') as scored,
                  count(*) filter (where outcome = 'failed') as failed,
                  count(*) filter (
                      where outcome = 'unscored' or outcome is null and not %(active)s
                  ) as unscored
           from trials where run_id = %(run)s""",
        run=run_id,
        active=active,
    )
    return Counts(**row)


def case_scores(db: Database, run_id: str, lowest: float) -> dict[str, float | None]:
    """Each case's mean over its repeats, in the run's order. A failed trial scores `lowest`."""
    rows = db.query(
        """select case_id, avg(
                      case outcome when 'failed' then %(lowest)s when 'scored' then (
                          select value from scores
                          where trial_id = trials.id order by scores.id desc limit 1
                      ) end
                  ) as score
           from trials where run_id = %(run)s group by case_id order by min(id)""",
        run=run_id,
        lowest=float(lowest),
    )
    # Rounded, because a float average of equal scores can land a hair off the scale.
    return {row["case_id"]: row["score"] and round(row["score"], 12) for row in rows}
