"""What a job has spent, and what its workers have set aside for their calls in flight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from sip_bench.core.errors import Stopped
from sip_bench.core.records import Job
from sip_bench.store.database import Database, as_json
from sip_bench.store.leases import LIVE_LEASES

Kind = tuple[str, str]
"""A step and a model. Calls of one kind have like prices."""

_IS_LIVE = f"coalesce(lease in (select token from {LIVE_LEASES} as live), false)"
LOST_CALLS = f"""(
    select job_id, holds.calls, coalesce(holds.calls * nullif(max_usd, 0), guessed_usd) as usd
    from holds left join tallies using (job_id, step, model) where not {_IS_LIVE}
)"""


class Hold(NamedTuple):
    """The money that is set aside for one call in flight."""

    step: str
    model: str
    reserved_usd: float
    guessed_usd: float
    may_pass_cap: bool


@dataclass
class Balance:
    """A job's account as one of its workers sees it."""

    job: Job
    max_prices: dict[Kind, float]
    calls: int
    spent_usd: float
    """Calls that were lost, or whose cost is unknown, count at the highest price of their kind."""
    unpriced_tokens: int
    others_calls: int
    """The other workers' calls in flight."""
    others_usd: float
    others_may_pass_cap: bool
    is_my_turn: bool
    """No other worker has waited longer for room."""


def read(db: Database, job_id: str, lease: UUID | None = None) -> Balance:
    rows = db.query(
        f"""select jobs.*, others.*,
                   coalesce(paid.calls, 0) + coalesce(lost.calls, 0) as calls,
                   coalesce(paid.usd, 0) + coalesce(lost.usd, 0) as spent_usd,
                   coalesce(paid.tokens, 0) as unpriced_tokens, coalesce(prices, '[]') as prices,
                   coalesce(%(me)s = (
                       select token from {LIVE_LEASES} as live
                       where job_id = %(job)s and waiting_since is not null
                       order by waiting_since limit 1
                   ), true) as is_my_turn
            from jobs, lateral (
                select sum(calls) as calls, sum(spent_usd + unpriced_calls * max_usd) as usd,
                       sum(tokens) filter (where model = any(unpriced_models))::bigint as tokens,
                       json_agg(json_build_array(step, model, max_usd)) as prices
                from tallies where job_id = %(job)s
            ) as paid, (
                select sum(calls) as calls, sum(usd) as usd from {LOST_CALLS} as each
                where job_id = %(job)s
            ) as lost, (
                select coalesce(sum(calls), 0) as others_calls,
                       coalesce(sum(reserved_usd), 0) as others_usd,
                       coalesce(bool_or(may_pass_cap), false) as others_may_pass_cap
                from holds where job_id = %(job)s and lease is distinct from %(me)s and {_IS_LIVE}
            ) as others
            where id = %(job)s""",
        job=job_id,
        me=lease,
    )
    if not rows:
        raise Stopped("The job was deleted.")
    row = rows[0]
    prices = {(step, model): usd for step, model, usd in row["prices"]}
    figures = {name: row[name] for name in Balance.__annotations__.keys() & row.keys()}
    return Balance(job=Job(**row), max_prices=prices, **figures)


def lock(db: Database, job_id: str) -> None:
    """Until the transaction ends, no other worker sets money aside for this job."""
    db.query("select from jobs where id = %(job)s for no key update", job=job_id)


def set_waiting(db: Database, lease: UUID, *, waiting: bool) -> None:
    db.query(
        """update leases set waiting_since = case when %(waiting)s then clock_timestamp() end
           where token = %(lease)s""",
        lease=lease,
        waiting=waiting,
    )


def hold(db: Database, job_id: str, lease: UUID | None, holds: Sequence[Hold]) -> None:
    """Replace what a lease holds. With no lease, add these calls as lost.

    This need only outlive our own process, so nobody waits for the disk.
    """
    db.query(
        """with released as (delete from holds where job_id = %(job)s and lease = %(lease)s),
           held as (
               insert into holds
               select %(job)s, %(lease)s, step, model, count(*), sum(reserved_usd),
                      sum(guessed_usd), bool_or(may_pass_cap)
               from json_populate_recordset(null::holds, %(holds)s)
               where exists (select from jobs where id = %(job)s) group by step, model
           )
           select set_config('synchronous_commit', 'off', true)""",
        job=job_id,
        lease=lease,
        holds=as_json([each._asdict() for each in holds]),
    )
