"""Queries on the ledger of calls."""

from collections import Counter
from typing import Any

from sip_bench.core.records import Adjustment, Call, CallOrigin, Json, Record, Run, Spend, Trial
from sip_bench.core.records.traces import REPLAYABLE
from sip_bench.store.database import Database, as_json

_COLUMNS = ", ".join(Call.model_fields)


class UsualCall(Record):
    cost_usd: float | None
    latency_ms: float
    inner_calls: float
    inner_prompt_tokens: int | None
    inner_completion_tokens: int | None


def total(column: str) -> str:
    """SQL for a sum that is unknown if any of its parts is."""
    return f"case when count({column}) = count(*) then sum({column}) end"


def add(db: Database, new: list[Call]) -> None:
    db.query(
        f"""with added as (
                insert into calls ({_COLUMNS})
                select {_COLUMNS} from json_populate_recordset(null::calls, %(calls)s)
                on conflict (token) do nothing
                returning job_id, step, model, reused, cost_usd,
                          coalesce(cost_usd, assumed_usd, 0) as usd,
                          coalesce(prompt_tokens, 0)::bigint + coalesce(completion_tokens, 0)
                          as tokens
            )
            insert into tallies as old
            select job_id, step, model, count(*), count(*) - count(cost_usd),
                   sum(tokens), sum(usd), max(usd)
            from added where job_id is not null and not reused
            group by job_id, step, model order by job_id, step, model
            on conflict (job_id, step, model) do update set
                calls = old.calls + excluded.calls,
                unpriced_calls = old.unpriced_calls + excluded.unpriced_calls,
                tokens = old.tokens + excluded.tokens,
                spent_usd = old.spent_usd + excluded.spent_usd,
                max_usd = greatest(old.max_usd, excluded.max_usd)""",
        calls=as_json([_row(call) for call in new]),
    )


def _row(call: Call) -> Json:
    names = [adjustment.name for adjustment in call.adjustments]
    return dict(call) | {
        "token": str(call.token),
        "parent": call.parent and str(call.parent),
        "adjustments": names,
    }


def _call(adjustments: list[str], **row: Any) -> Call:
    return Call(**row, adjustments=[Adjustment[name] for name in adjustments])


def copy_answers(db: Database, source_id: str, run_id: str) -> None:
    """Give a run another's calls for the cases that it has, but for the judges', as reused."""
    changed = {"run_id": "%(run)s", "reused": "true"}
    # The new tokens follow from the old, so that a copied call still names its parent.
    changed |= {link: f"md5({link} || %(run)s::text)::uuid" for link in ("token", "parent")}
    changed["job_id"] = "(select job_id from runs where id = %(run)s)"
    values = ", ".join(changed.get(column, column) for column in Call.model_fields)
    db.query(
        f"""insert into calls ({_COLUMNS}) select {values} from calls
            where run_id = %(source)s and role = 'variant'
            and case_id in (select case_id from trials where run_id = %(run)s) order by id""",
        run=run_id,
        source=source_id,
    )


def replayable(
    db: Database, origin: CallOrigin, key: str, *, any_run: bool, served: str | None = None
) -> list[Call]:
    """The tries at this very request: the run's own, else its baseline's, else the latest run's.

    With no run, those of any setup. An invalid try counts where it decides a variant's failure:
    in the run itself, and in any run whose successes are replayed. Asking again for only the
    failures would make any variant look better. With `served`, other runs' calls count only if
    that snapshot served them.
    """
    found = db.records(
        _call,
        """with baseline as (
               select baseline_id as id from runs where id = %(run_id)s
               and exists (select from trials where run_id = baseline_id and outcome = 'scored')
           )
           select * from calls
           where key = %(key)s and case_id = %(case_id)s and repeat = %(repeat)s
           and contest_id is not distinct from %(contest_id)s
           and (role not in ('explain', 'grow') or suite_id = %(suite_id)s)
           and (role <> 'reflection' or job_id = %(job_id)s)
           and (run_id is not distinct from %(run_id)s or %(any_run)s and run_id is not null)
           and (%(served)s::text is null or served_model = %(served)s or run_id = %(run_id)s)
           and (error is null or role = 'variant' and (run_id = %(run_id)s or exists (
               select from trials where run_id = calls.run_id and outcome = 'scored'
           )))
           order by run_id = %(run_id)s desc, run_id in (table baseline) desc,
                    max(id) over (partition by run_id) desc, id""",
        key=key,
        any_run=any_run,
        served=served,
        **dict(origin),
    )
    return [call for call in found if call.run_id == found[0].run_id]


def earlier_draw(db: Database, run: Run, case_id: str, repeat: int, step: str) -> Call | None:
    """A valid call of this step and case: the trial's own, else the baseline's, else the latest."""
    rows = db.query(
        """select calls.* from calls join runs on runs.id = run_id
           where runs.suite_id = %(suite)s and case_id = %(case)s and step = %(step)s
           and error is null and (run_id <> %(run)s or repeat = %(repeat)s)
           order by run_id = %(run)s desc, run_id is not distinct from %(baseline)s desc,
                    runs.number desc, repeat = %(repeat)s desc, calls.id
           limit 1""",
        suite=run.suite_id,
        run=run.id,
        baseline=run.baseline_id,
        case=case_id,
        repeat=repeat,
        step=step,
    )
    return _call(**rows[0]) if rows else None


def of_trial(db: Database, run_id: str, trial: Trial) -> list[Call]:
    return db.records(
        _call,
        """select * from calls where run_id = %(run)s and case_id = %(case)s
           and repeat = %(repeat)s and role <> 'baseline_judge' order by id""",
        run=run_id,
        case=trial.case_id,
        repeat=trial.repeat,
    )


def spend(db: Database, *, run_id: str | None = None, suite_id: str | None = None) -> list[Spend]:
    """What a run, or a suite's setup, paid for."""
    rows = db.query(
        f"""select role, step, model, count(*) as calls, count(*) filter (where reused) as reused,
                   {total("prompt_tokens")} as prompt_tokens,
                   {total("completion_tokens")} as completion_tokens,
                   {total("case when reused then 0 else cost_usd end")} as cost_usd,
                   {total("cost_usd")} as full_cost_usd,
                   json_agg(served_model) filter (where served_model is not null) as served
            from calls where run_id = %(run)s or suite_id = %(suite)s
            group by role, step, model order by min(id)""",
        run=run_id,
        suite=suite_id,
    )
    return [Spend(**row | {"served": Counter(row["served"])}) for row in rows]


def last_served(db: Database, model: str, job_id: str | None = None) -> str | None:
    """Name the snapshot that served the latest live call to a model, in this job or in any."""
    rows = db.query(
        """select served_model from calls
           where model = %(model)s and served_model is not null and not reused
           and job_id = coalesce(%(job)s, job_id) order by id desc limit 1""",
        model=model,
        job=job_id,
    )
    return rows[0]["served_model"] if rows else None


def reported_cost(db: Database, agent: str, suite_id: str) -> bool | None:
    """Say whether an agent's latest unrecorded answer in this suite, if any, told its cost."""
    rows = db.query(
        """select cost_usd is not null as told from calls join runs on runs.id = run_id
           where model = %(agent)s and error is null and runs.suite_id = %(suite)s
           and variant ->> 'record' is distinct from 'true' order by calls.id desc limit 1""",
        agent=agent,
        suite=suite_id,
    )
    return rows[0]["told"] if rows else None


def cost_of(db: Database, run_id: str) -> float | None:
    [row] = db.query(
        f"""select case when count(*) = 0 then 0 else {total("cost_usd")} end as cost
            from calls where run_id = %(run)s and not reused""",
        run=run_id,
    )
    return None if row["cost"] is None else round(float(row["cost"]), 10)


def max_prices(db: Database, run_id: str) -> dict[tuple[str, str], float]:
    """Give the highest cost so far of each step and model in a run."""
    rows = db.query(
        """select step, model, max(coalesce(cost_usd, assumed_usd, 0)) as cost
           from calls where run_id = %(run)s group by step, model""",
        run=run_id,
    )
    return {(row["step"], row["model"]): row["cost"] for row in rows}


def adjustments(db: Database, run_id: str) -> list[tuple[str, Adjustment]]:
    """What had to be changed in the run's requests before each model would take them."""
    rows = db.query(
        """select distinct model, json_array_elements_text(adjustments) as name
           from calls where run_id = %(run)s and not reused and adjustments::text <> '[]'
           order by model, name""",
        run=run_id,
    )
    return [(row["model"], Adjustment[row["name"]]) for row in rows]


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


def usual(
    db: Database, step: str, model: str, suite_id: str, *, recorded: bool
) -> UsualCall | None:
    """The average of the latest such calls in this suite's runs, each with its inner calls."""
    [row] = db.query(
        f"""select count(*) as calls, avg(latency_ms) as latency_ms, avg(made) as inner_calls,
                   {total("usd")} / count(*) as cost_usd,
                   round({total("prompt")} / count(*)) as inner_prompt_tokens,
                   round({total("completion")} / count(*)) as inner_completion_tokens
            from (
                select latency_ms, made, prompt, completion,
                       cost_usd + case when made = 0 then 0 else inner_usd end as usd
                from calls, lateral (
                    select count(*) as made, {total("cost_usd")} as inner_usd,
                           {total("prompt_tokens")} as prompt,
                           {total("completion_tokens")} as completion
                    from calls as inner_call where parent = calls.token
                ) as within
                where step = %(step)s and model = %(model)s and not reused
                and run_id in (select id from runs where suite_id = %(suite)s)
                and (made > 0 or not %(recorded)s) order by id desc limit 200
            ) as latest""",
        step=step,
        model=model,
        suite=suite_id,
        recorded=recorded,
    )
    return UsualCall(**row) if row["calls"] else None
