"""Queries on jobs."""

from sip_bench.core.errors import InputError
from sip_bench.core.records import Job, JobKind, Json, Status
from sip_bench.store.balances import LOST_CALLS
from sip_bench.store.database import Database, as_json
from sip_bench.store.leases import ABANDONED, ATTENDED_RUN, LIVE_LEASES

_WORST_FIRST = [Status.RUNNING, Status.QUEUED, Status.STOPPED, Status.CANCELLED, Status.COMPLETE]

_JOBS = f"""
    select jobs.*, paid.*, lost.*, id in (select job_id from {LIVE_LEASES} as live) as attended,
           (select coalesce(json_agg(run order by number), '[]') from (
                select id, number, status, stop_reason as cause, finished_at,
                       {ATTENDED_RUN} as attended
                from runs where job_id = jobs.id
           ) as run) as runs,
           (select array[count(outcome), count(*)] from trials
            where run_id in (select id from runs where job_id = jobs.id) and not of_baseline
           ) as trials
    from jobs, lateral (
        select coalesce(sum(calls), 0) as calls,
               case when sum(unpriced_calls) > 0 then null
                    else round(coalesce(sum(spent_usd), 0)::numeric, 10) end as cost_usd
        from tallies where job_id = jobs.id
    ) as paid, lateral (
        select coalesce(sum(calls), 0) as lost_calls, coalesce(sum(usd), 0) as lost_usd
        from {LOST_CALLS} as each where job_id = jobs.id
    ) as lost
"""


def add(db: Database, job: Job) -> None:
    """Store a job, unless it is stored already."""
    db.query(
        """insert into jobs select * from json_populate_record(null::jobs, %(job)s)
           on conflict do nothing""",
        job=as_json(job.model_dump(mode="json") | {"stop_wanted": False}),
    )


def find(db: Database, job_id: str | None) -> Job:
    if job := get(db, job_id):
        return job
    raise InputError(f'There is no job "{job_id}". It may have been deleted with its suite.')


def get(db: Database, job_id: str | None) -> Job | None:
    rows = db.query(f"{_JOBS} where id = %(id)s", id=job_id)
    return _job(rows[0]) if rows else None


def unfinished(db: Database, key: str) -> str | None:
    """Give the id of the job that this same request began and did not finish."""
    rows = db.query("select id from jobs where key = %(key)s and status <> 'complete'", key=key)
    return rows[0]["id"] if rows else None


def newest_first(db: Database, suite_id: str | None = None, limit: int | None = None) -> list[Job]:
    """List the jobs of a suite, or all jobs, whether they are under way, finished or failed."""
    rows = db.query(
        f"""{_JOBS} where %(suite)s::text is null or suite_id = %(suite)s
            order by created_at desc limit %(limit)s""",
        suite=suite_id,
        limit=limit,
    )
    return [_job(row) for row in rows]


def count_attended(db: Database) -> int:
    return int(db.query(f"select count(distinct job_id) from {LIVE_LEASES} as live")[0]["count"])


def _job(row: Json) -> Job:
    state = _state(row)
    if row["kind"] == JobKind.RUNS and row["runs"]:
        states = sorted(map(_state, row["runs"]), key=lambda s: _WORST_FIRST.index(s["status"]))
        ends = [run["finished_at"] for run in row["runs"]]
        state = states[0] | {
            "progress": {"Trials": row["trials"]},
            "finished_at": max(ends) if all(ends) else None,
        }
    return Job(**row | state, run_ids=[run["id"] for run in row["runs"]])


def _state(row: Json) -> Json:
    """A process that dies cannot say so, and its work still looks active in the table."""
    if Status(row["status"]).active and not row["attended"]:
        return {"status": Status.STOPPED, "cause": ABANDONED}
    return {"status": row["status"], "cause": row["cause"]}


def set_caps(db: Database, job_id: str, max_cost: float | None, max_calls: int | None) -> None:
    db.update("jobs", job_id, max_cost=max_cost, max_calls=max_calls)


def add_or_extend(db: Database, job: Job) -> None:
    """Store a job of runs, or add its estimate to the stored job that the runs join.

    A setup that is joined becomes the job of those runs, so that one bill and cap cover both.
    """
    with db.transaction():
        db.query(
            """update jobs set (kind, title, subject_id, max_cost)
                             = (%(kind)s, %(title)s, %(subject_id)s, %(max_cost)s)
               where id = %(id)s and kind = 'setup'""",
            **dict(job),
        )
        db.query(
            """update jobs set expected_calls = expected_calls + %(expected_calls)s,
                      expected_usd = expected_usd + %(expected_usd)s,
                      expected_tokens = expected_tokens + %(expected_tokens)s,
                      unpriced_models = unpriced_models || %(unpriced_models)s::text[]
               where id = %(id)s""",
            **dict(job),
        )
        add(db, job)


def setup_of(db: Database, suite_id: str) -> str | None:
    """Give the id of the job that made a suite, unless runs have joined it."""
    rows = db.query(
        "select id from jobs where suite_id = %(id)s and kind = 'setup' order by created_at",
        id=suite_id,
    )
    return rows[-1]["id"] if rows else None


def expect(db: Database, job_id: str, usd: float | None, tokens: int) -> None:
    """Replace the estimate that the job's default caps follow."""
    db.update("jobs", job_id, expected_usd=usd, expected_tokens=tokens)


def add_unpriced(db: Database, job_id: str, model: str, tokens: int) -> None:
    """Cap the tokens of a model that the estimate did not foresee."""
    db.query(
        """update jobs set unpriced_models = unpriced_models || %(model)s::text,
                  expected_tokens = expected_tokens + %(tokens)s
           where id = %(id)s and %(model)s <> all(unpriced_models)""",
        id=job_id,
        model=model,
        tokens=tokens,
    )


def never_priced(db: Database, job_id: str) -> list[str]:
    """Name the models and agents for which none of the job's calls has shown a cost."""
    rows = db.query(
        """select model from tallies where job_id = %(id)s
           group by model having sum(unpriced_calls) = sum(calls) and sum(spent_usd) = 0""",
        id=job_id,
    )
    return [row["model"] for row in rows]


def attach(db: Database, job_id: str, suite_id: str | None, subject_id: str) -> None:
    """Record what the job has made."""
    db.update("jobs", job_id, suite_id=suite_id, subject_id=subject_id)


def projection(db: Database, job_id: str, fewest_trials: int = 1) -> float | None:
    """Work out what the whole job will cost, going by the trials that have ended."""
    [row] = db.query(
        """select count(*) as total, count(outcome) as ended,
                  sum(usd) filter (where outcome is not null) as usd,
                  bool_or(unknown) filter (where outcome = 'scored') as unknown,
                  (select coalesce(sum(cost_usd), 0) from calls
                   where job_id = %(id)s and run_id is null) as other_usd
           from trials, lateral (
               select coalesce(sum(cost_usd), 0) as usd, count(cost_usd) < count(*) as unknown
               from calls
               where trials.outcome is not null and not reused
               and (run_id, case_id, repeat) = (trials.run_id, trials.case_id, trials.repeat)
           ) as paid
           where run_id in (select id from runs where job_id = %(id)s) and not of_baseline""",
        id=job_id,
    )
    if row["ended"] < fewest_trials or row["unknown"]:
        return None
    return float(row["other_usd"] + row["usd"] * row["total"] / row["ended"])


def start(db: Database, job_id: str) -> None:
    db.update("jobs", job_id, status="running", cause=None, stop_wanted=False, finished_at=None)


def report(db: Database, job_id: str, progress: dict[str, tuple[int, int]]) -> bool:
    """Store the job's progress, and say whether it may go on."""
    rows = db.query(
        "update jobs set progress = %(progress)s where id = %(id)s returning stop_wanted",
        id=job_id,
        progress=as_json(progress),
    )
    return bool(rows) and not rows[0]["stop_wanted"]


def ask_to_stop(db: Database, job_id: str) -> None:
    db.update("jobs", job_id, stop_wanted=True)


def end(db: Database, job_id: str, status: Status, cause: str | None = None) -> None:
    db.query(
        """update jobs set status = %(status)s, cause = %(cause)s, finished_at = now()
           where id = %(id)s""",
        id=job_id,
        status=status,
        cause=cause,
    )
