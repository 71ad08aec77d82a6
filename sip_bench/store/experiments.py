"""Queries on experiments, and on the tries that they count as."""

from collections.abc import Sequence
from datetime import datetime

from sip_bench.core.errors import InputError
from sip_bench.core.records import DecisionRule, Experiment, Record
from sip_bench.store.database import Database
from sip_bench.store.leases import ATTENDED_RUN
from sip_bench.store.migrate import BRIEF_LOCKS

_HAS_BASELINE = "(baseline_id is not null or runs.id in (select run_id from baseline_files))"


class Try(Record):
    """One candidate's run, which gave scores that no earlier one had."""

    run_id: str
    experiment_id: str
    rule: DecisionRule
    try_out: bool
    baseline: str
    """A run's id, or the MD5 hash of a baseline that came as a file."""
    merge_base: str | None
    created_at: datetime


def add(db: Database, experiment: Experiment) -> None:
    db.insert("experiments", [experiment.model_dump()])


def find(db: Database, experiment_id: str | None) -> Experiment:
    statement = "select * from experiments where id = %(id)s"
    if found := db.records(Experiment, statement, id=experiment_id):
        return found[0]
    raise InputError(f'There is no experiment "{experiment_id}". Its suite may have been deleted.')


def newest_first(
    db: Database, suite_id: str | None = None, limit: int | None = None
) -> list[Experiment]:
    """Confirmations are left out, since each is part of the experiment whose winner it runs."""
    return db.records(
        Experiment,
        """select * from experiments where (%(suite)s::text is null or suite_id = %(suite)s)
           and not exists (
               select from runs where experiment_id = experiments.id and confirms is not null
           ) order by created_at desc limit %(limit)s""",
        suite=suite_id,
        limit=limit,
    )


def last_of_request(db: Database, request: str | None) -> Experiment | None:
    statement = "select * from experiments where request = %(request)s order by created_at desc"
    return next(iter(db.records(Experiment, statement, request=request)), None)


def lock(db: Database, experiment_id: str | None) -> None:
    """Make its runs end one after another, so that the last one knows that it is the last."""
    db.query("select from experiments where id = %(id)s for no key update", id=experiment_id)


def lock_tries(db: Database) -> None:
    """Keep two experiments that start at once from counting as the same try."""
    db.query(f"select pg_advisory_xact_lock({BRIEF_LOCKS}, 2)")


def tries_on(db: Database, texts: Sequence[str]) -> list[Try]:
    """Return the tries so far that had over half of these cases, in any suite, oldest first."""
    return db.records(
        Try,
        f"""with fresh as (
                select distinct on (coalesce(scores_hash, id)) * from runs
                where {_HAS_BASELINE} and (
                    status in ('queued', 'running') and {ATTENDED_RUN}
                    or exists (select from trials where run_id = runs.id and outcome = 'scored')
                ) order by coalesce(scores_hash, id), number
            ), case_sets as (
                select distinct suite_id, suite_version,
                       case when unseen or try_out then id end as partial_run
                from fresh
            ), sharing as (
                select * from case_sets where %(cases)s < 2 * (
                    select count(distinct text) from cases
                    where (cases.suite_id, version) = (case_sets.suite_id, suite_version)
                    and text in (select unnest(%(texts)s::text[]))
                    and case when partial_run is null then not held_out
                        else id in (select case_id from trials where run_id = partial_run) end
                )
            )
            select fresh.id as run_id, experiment_id, rule, try_out, merge_base,
                   experiments.created_at, coalesce(
                       (select md5(content) from baseline_files where run_id = fresh.id),
                       baseline_id
                   ) as baseline
            from fresh join experiments on experiments.id = experiment_id join sharing
                on (sharing.suite_id, sharing.suite_version) = (fresh.suite_id, fresh.suite_version)
                and partial_run is not distinct from case when unseen or try_out then fresh.id end
            order by fresh.number""",
        texts=list(set(texts)),
        cases=len(set(texts)),
    )


def hash_scores(db: Database, run_id: str) -> DecisionRule | None:
    """Store a hash of a run's scores and its baseline's, as it judged them again if it did.

    Return the rule of the first run of another experiment that had the very same scores.
    """
    [own] = db.query(
        """update runs as own set scores_hash = (
               select md5(string_agg(line, ' ' order by line)) from (
                   (select distinct on (is_own, case_id, repeat)
                           concat_ws(':', is_own, md5(text), repeat, outcome, value) as line
                    from trials join runs on runs.id = run_id
                    join cases on (cases.suite_id, version, cases.id)
                                = (runs.suite_id, runs.suite_version, case_id)
                    left join scores on trial_id = trials.id and metric = 'score',
                    lateral (select run_id = own.id and not of_baseline as is_own) as side
                    where run_id = own.id or run_id = own.baseline_id and not of_baseline
                    order by is_own, case_id, repeat, of_baseline desc)
                   union all select md5(content) from baseline_files where run_id = own.id
               ) as lines
           ) where id = %(id)s returning scores_hash, experiment_id""",
        id=run_id,
    )
    rows = db.query(
        """select rule from runs where scores_hash = %(scores_hash)s
           and experiment_id <> %(experiment_id)s order by number limit 1""",
        **own,
    )
    return DecisionRule(**rows[0]["rule"]) if rows else None


def set_rule(db: Database, run_id: str, rule: DecisionRule) -> None:
    db.update("runs", run_id, rule=rule)
