"""Queries on the ledger of calls."""

from sip_bench.records import Call, Record, Run
from sip_bench.store.database import Database


class Spend(Record):
    """The calls of one step and model. A total with an unknown part is unknown."""

    step: str
    model: str
    calls: int
    reused: int
    prompt_tokens: int | None
    completion_tokens: int | None
    cost_usd: float | None


class TrialSpend(Record):
    """What the variant's own calls took in one trial, reused ones included and the judge's not."""

    cost_usd: float | None = 0
    latency_ms: float | None = None


def _total(column: str) -> str:
    return f"case when count({column}) = count(*) then sum({column}) end"


def add(db: Database, call: Call) -> None:
    db.insert("calls", [dict(call)])


def replayable(db: Database, run_id: str | None, case_id: str, repeat: int, key: str) -> Call | None:
    """A valid reply to this very request, in this run or, with no run, in any setup."""
    rows = db.query(
        """select * from calls
           where key = %(key)s and run_id is not distinct from %(run)s
           and case_id = %(case)s and repeat = %(repeat)s and error is null
           order by id limit 1""",
        key=key,
        run=run_id,
        case=case_id,
        repeat=repeat,
    )
    return Call(**rows[0]) if rows else None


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
    return Call(**rows[0]) if rows else None


def of_trial(db: Database, run_id: str, case_id: str, repeat: int) -> list[Call]:
    rows = db.query(
        """select * from calls
           where run_id = %(run)s and case_id = %(case)s and repeat = %(repeat)s order by id""",
        run=run_id,
        case=case_id,
        repeat=repeat,
    )
    return [Call(**row) for row in rows]


def spend(db: Database, *, run_id: str | None = None, suite_id: str | None = None) -> list[Spend]:
    """What a run, or a suite's setup, paid for."""
    rows = db.query(
        f"""select step, model, count(*) as calls, count(*) filter (where reused) as reused,
                   {_total("prompt_tokens")} as prompt_tokens,
                   {_total("completion_tokens")} as completion_tokens,
                   {_total("case when reused then 0 else cost_usd end")} as cost_usd
            from calls where run_id = %(run)s or suite_id = %(suite)s
            group by step, model order by min(id)""",
        run=run_id,
        suite=suite_id,
    )
    return [Spend(**row) for row in rows]


def spend_by_trial(db: Database, run_id: str) -> dict[tuple[str, int], TrialSpend]:
    rows = db.query(
        f"""select case_id, repeat, {_total("cost_usd")} as cost_usd, sum(latency_ms) as latency_ms
            from calls where run_id = %(run)s and step <> 'judge' group by case_id, repeat""",
        run=run_id,
    )
    return {(row["case_id"], row["repeat"]): TrialSpend(**row) for row in rows}


def adjustments(db: Database, run_id: str) -> list[str]:
    """What had to be changed in the run's requests before their models would take them."""
    rows = db.query(
        """select distinct json_array_elements_text(adjustments) as note
           from calls where run_id = %(run)s and not reused order by note""",
        run=run_id,
    )
    return [row["note"] for row in rows]


def usual_tokens(db: Database, step: str, model: str) -> tuple[int, int] | None:
    """The mean prompt and completion tokens of the latest such calls."""
    [row] = db.query(
        """select avg(prompt_tokens) as prompt, avg(completion_tokens) as completion from (
               select prompt_tokens, completion_tokens from calls
               where step = %(step)s and model = %(model)s
               and prompt_tokens is not null and completion_tokens is not null
               order by id desc limit 200
           ) as latest""",
        step=step,
        model=model,
    )
    return None if row["prompt"] is None else (round(row["prompt"]), round(row["completion"]))
