"""Queries on the calls that recorded agents made."""

from sip_bench.core.records import CallOrigin, Record
from sip_bench.core.records.traces import REPLAYABLE
from sip_bench.store.calls import total
from sip_bench.store.database import Database


class UsualTurn(Record):
    """A recorded agent's model calls in one turn, added up."""

    calls: float
    prompt_tokens: int | None
    completion_tokens: int | None
    cost_usd: float | None


def drop_replies(db: Database, origin: CallOrigin) -> None:
    """Drop the whole replies of a trial's inner calls, which only an unfinished turn needs."""
    db.query(
        """update calls set key = '', extra = (
               select json_object_agg(part.key, value) from json_each(extra) as part
               where part.key <> %(name)s
           )
           where run_id = %(run_id)s and case_id = %(case_id)s and repeat = %(repeat)s
           and key <> '' and parent is not null""",
        name=REPLAYABLE,
        **dict(origin),
    )


def usual_turn(db: Database, step: str, agent: str, suite_id: str) -> UsualTurn | None:
    """The average of this agent's latest recorded turns in this suite's runs."""
    [row] = db.query(
        f"""with turns as (
                select token from calls
                where step = %(step)s and model = %(agent)s and not reused
                and run_id in (select id from runs where suite_id = %(suite)s)
                order by id desc limit 200
            )
            select count(distinct parent) as turns, count(*) as calls,
                   {total("prompt_tokens")} as prompt_tokens,
                   {total("completion_tokens")} as completion_tokens,
                   {total("cost_usd")} as cost_usd
            from calls where parent in (table turns)""",
        step=step,
        agent=agent,
        suite=suite_id,
    )
    if not (turns := row.pop("turns")):
        return None
    means = {name: None if whole is None else whole / turns for name, whole in row.items()}
    tokens = {name: n and round(n) for name, n in means.items() if name.endswith("_tokens")}
    return UsualTurn(**means | tokens)
