"""Queries on trials and their scores."""

from collections.abc import Sequence
from typing import NamedTuple

from sip_bench.core.records import Counts, Json, Run, Scale, Status, Trial
from sip_bench.core.records.transcripts import UNFINISHED
from sip_bench.privacy import detector
from sip_bench.store import labels
from sip_bench.store.calls import total
from sip_bench.store.database import Database, as_json

_OPEN = "(trials.outcome is null or trials.outcome = 'unscored')"
_OWN = "trials.run_id = %(run)s and not trials.of_baseline"
_ITS_CALLS = """(calls.run_id, calls.case_id, calls.repeat)
                = (trials.run_id, trials.case_id, trials.repeat)"""
_ANSWER = "id, case_id, repeat, output, transcript, extra"
_CLEAN = f"(clean_by = {detector.REVISION})"
_DIALOGUE = f"""case when {_CLEAN} and json_array_length(transcript)
                     <= case transcript -> 0 ->> 'role' when 'system' then 3 else 2 end
                then '[]' else transcript end as transcript"""
"""A plain question and a clean answer only repeat the case and the output."""
ANSWERED = (
    "(parent is null or exists (select from calls as agents where agents.token = calls.parent))"
)
"""The calls of an agent that was interrupted are on the bill, but are no part of its answer."""
_INNER_CALLS = """json_agg(
    json_build_object(
        'step', step, 'model', model, 'served_model', served_model, 'error', calls.error,
        'prompt_tokens', prompt_tokens, 'completion_tokens', completion_tokens,
        'cached_tokens', cached_tokens, 'reasoning_tokens', reasoning_tokens,
        'cost_usd', cost_usd, 'latency_ms', latency_ms, 'reply', calls.extra -> 'reply',
        'messages', calls.extra -> 'messages', 'replaced', calls.extra -> 'replaced',
        'first_token_ms', calls.extra -> 'first_token_ms'
    ) order by (select id from calls as agents where agents.token = calls.parent),
               (calls.extra ->> 'number')::integer
) filter (where parent is not null)"""


class DueTrial(NamedTuple):
    trial: Trial
    of_baseline: bool
    fresh: bool
    """It has yet to make any call."""


def of_run(
    db: Database, run_id: str, *, of_baseline: bool = False, transcripts: bool = True
) -> list[Trial]:
    answer = _ANSWER if transcripts else _ANSWER.replace("transcript", _DIALOGUE)
    condition = "run_id = %(run)s and of_baseline = %(side)s"
    return _trials(db, condition, answer, run=run_id, side=of_baseline)


def suspects(db: Database, run_id: str) -> frozenset[int]:
    """Give the trials that today's detector did not find clean when they were stored."""
    rows = db.tuples(f"select id from trials where {_OWN} and {_CLEAN} is not true", run=run_id)
    return frozenset(trial_id for (trial_id,) in rows)


def notable(db: Database, run: Run) -> list[Trial]:
    """Give the trials that have no score, are not known to be clean, or may have a label."""
    condition = f"""{_OWN} and (
        (outcome = 'scored' and {_CLEAN}) is not true or case_id in (
            select cases.id from cases join labels using (input_hash)
            where (suite_id, version) = (%(suite)s, %(version)s)
        )
    )"""
    return _trials(db, condition, run=run.id, suite=run.suite_id, version=run.suite_version)


def with_transcript(db: Database, trial: Trial) -> Trial:
    [row] = db.query("select transcript from trials where id = %(id)s", id=trial.id)
    return Trial(**dict(trial) | row)


def of_cases(
    db: Database, run_id: str, case_ids: Sequence[str], *, of_baseline: bool = False
) -> list[Trial]:
    chosen = "run_id = %(run)s and of_baseline = %(side)s and case_id = any(%(cases)s)"
    return _trials(db, chosen, run=run_id, side=of_baseline, cases=list(case_ids))


def _trials(
    db: Database, condition: str, answer: str = _ANSWER, /, **parameters: object
) -> list[Trial]:
    return db.records(
        Trial,
        f"""select {answer}, outcome, error, latency_ms, coalesce(inner_calls, '[]') as calls,
                   case when calls is null then 0 else cost_usd end as cost_usd,
                   (select coalesce(json_object_agg(
                        metric, json_build_object('value', value, 'dimensions', dimensions)
                        order by metric
                    ), '{{}}') from scores where trial_id = id) as scores,
                   {labels.in_force()} as label
            from trials left join lateral (
                select count(*) as calls, {total("cost_usd")} as cost_usd,
                       sum(latency_ms) filter (where parent is null) as latency_ms,
                       {_INNER_CALLS} as inner_calls
                from calls where role = 'variant' and {_ITS_CALLS} and {ANSWERED}
                having count(*) > 0
            ) as spend on true
            where {condition} order by id""",
        **parameters,
    )


def due_ids(db: Database, run_id: str, *, cases: int | None, attempts: int) -> list[int]:
    """Of the first `cases`, the trials that are still open after fewer than so many attempts."""
    rows = db.query(
        f"""select id from trials
            where run_id = %(run)s and {_OPEN} and attempts < %(attempts)s
            and position <= coalesce(%(cases)s, position) order by position, id""",
        run=run_id,
        cases=cases,
        attempts=attempts,
    )
    return [row["id"] for row in rows]


def still_open(db: Database, run_id: str, ids: Sequence[int]) -> list[DueTrial]:
    rows = db.query(
        f"""select {_ANSWER}, error, of_baseline,
                   not exists (select from calls where {_ITS_CALLS}) as fresh
            from trials where id = any(%(ids)s) and run_id = %(run)s and {_OPEN} order by id""",
        ids=list(ids),
        run=run_id,
    )
    return [DueTrial(Trial(**row), row["of_baseline"], row["fresh"]) for row in rows]


def finish(db: Database, ended: list[Trial], scale: Scale) -> None:
    """Store outcomes and scores in one statement. A trial that has already ended stays as it is."""
    db.query(
        f"""with ended as (
                update trials
                set (outcome, output, transcript, extra, error, clean_by, answer_length) = (
                        new.outcome, new.output, new.transcript, new.extra, new.error,
                        new.clean_by, new.answer_length
                    ),
                    points = coalesce({labels.in_force("labels.value", "new")}, new.points),
                    attempts = attempts + 1
                from json_to_recordset(%(trials)s) as new (
                    id bigint, outcome text, output json, transcript json, extra json, error text,
                    clean_by smallint, answer_length integer, points float, scores json
                )
                where trials.id = new.id and trials.id = any(%(ids)s) and {_OPEN}
                returning new.id, new.scores
            )
            insert into scores (trial_id, metric, value, dimensions)
            select id, key, (value ->> 'value')::float, value -> 'dimensions'
            from ended, json_each(ended.scores)
            on conflict (trial_id, metric) do update
            set value = excluded.value, dimensions = excluded.dimensions""",
        trials=as_json([_ended_row(trial, scale) for trial in ended]),
        ids=[trial.id for trial in ended],
    )


def _ended_row(trial: Trial, scale: Scale) -> Json:
    """Each answer is scanned once, here, so that no verdict has to read a clean one."""
    clean_by = None if any(detector.find_within(trial.said)) else detector.REVISION
    derived = {"points": trial.points(scale), "answer_length": trial.answer_length}
    return trial.model_dump() | derived | {"clean_by": clean_by}


def add_answers(
    db: Database, run_id: str, given: Sequence[Trial], scale: Scale, *, of_baseline: bool
) -> None:
    """Give a run another's answers and failures, for the cases that it has, to be judged.

    A trial that acted before it failed stays open, since a must has yet to see what it did.
    """
    kept = {"case_id", "repeat", "output", "transcript", "extra", "error"}
    rows = [
        trial.model_dump(include=kept)
        | (
            {"outcome": trial.outcome, "points": trial.points(scale)}
            if trial.outcome == "failed" and UNFINISHED not in trial.extra
            else {}
        )
        for trial in given
    ]
    columns = "output, transcript, extra, error, clean_by, outcome, points"
    db.query(
        f"""insert into trials (run_id, of_baseline, position, case_id, repeat, {columns})
            select %(run)s, %(side)s, own.position, case_id, repeat, {columns}
            from json_populate_recordset(null::trials, %(given)s)
            join (select distinct case_id, position from trials where {_OWN}) as own using (case_id)
            on conflict (run_id, case_id, repeat, of_baseline) do update
            set ({columns}) = (excluded.{columns.replace(", ", ", excluded.")})
            where trials.output is null""",
        run=run_id,
        side=of_baseline,
        given=as_json(rows),
    )


def reopen(db: Database, run_id: str, *, scored_too: bool) -> None:
    """Let its open trials be tried afresh. With `scored_too`, every answer is judged again."""
    db.query(
        f"""with reopened as (
                update trials set attempts = 0, outcome = null, points = null
                where run_id = %(run)s and ({_OPEN} or %(all)s and outcome = 'scored') returning id
            )
            delete from scores where trial_id in (table reopened)""",
        run=run_id,
        all=scored_too,
    )


def any_open(db: Database, run_id: str) -> bool:
    return bool(
        db.query(f"select from trials where run_id = %(run)s and {_OPEN} limit 1", run=run_id)
    )


def drop_after(db: Database, run_id: str, cases: int) -> None:
    db.query("delete from trials where run_id = %(run)s and position > %(n)s", run=run_id, n=cases)


def counts(db: Database, run_id: str, *, active: bool) -> Counts:
    """Once a run has ended, the trials that it never reached count as unscored."""
    [row] = db.query(
        f"""select count(*) as total,
                   count(*) filter (where outcome = 'scored') as scored,
                   count(*) filter (where outcome = 'failed') as failed,
                   count(*) filter (
                       where outcome = 'unscored' or outcome is null and not %(active)s
                   ) as unscored
            from trials where {_OWN}""",
        run=run_id,
        active=active,
    )
    return Counts(**row)


def revision(db: Database, run: Run) -> str:
    """Changes whenever a trial or a call of the run does, or any label."""
    if run.status is Status.COMPLETE:  # Nothing more is stored unless it is reopened.
        return f"{run.finished_at} {labels.revision(db)}"
    [row] = db.query(
        """select count(outcome) as ended, sum(attempts) as attempts,
                  (select count(*) from calls where run_id = %(run)s) as calls
           from trials where run_id = %(run)s""",
        run=run.id,
    )
    return f"{row} {labels.revision(db)}"
