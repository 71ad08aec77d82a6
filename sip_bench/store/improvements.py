"""Queries on explanations, drafts of new cases, and searches for a prompt."""

from sip_bench.core.records import Json, Record
from sip_bench.store.calls import total
from sip_bench.store.database import Database, as_json


class SearchSpend(Record):
    """What one of a search's runs paid for or, with no run, its rewrites."""

    run_id: str | None
    trials: int
    calls: int
    cost_usd: float | None
    known_cost_usd: float
    """With what is assumed for replies that gave no counts."""


def keep_explanation(db: Database, key: str, run_id: str, content: Record) -> None:
    db.query(
        """insert into explanations values (%(key)s, %(run)s, %(content)s)
           on conflict (key) do update set content = excluded.content""",
        key=key,
        run=run_id,
        content=as_json(content),
    )


def explanations(db: Database, run_id: str) -> dict[str, Json]:
    """By key."""
    return dict(db.tuples("select key, content from explanations where run_id = %(id)s", id=run_id))


def keep_draft(db: Database, draft_id: str, suite_id: str, content: Record) -> None:
    _keep(db, "drafts", draft_id, suite_id, content)


def drafts(db: Database, suite_id: str) -> list[Json]:
    return _newest_first(db, "drafts", suite_id)


def take_draft(db: Database, draft_id: str) -> bool:
    """False if someone else has taken it."""
    return bool(db.query("delete from drafts where id = %(id)s returning id", id=draft_id))


def forget_writing(db: Database, suite_id: str) -> None:
    """Its calls stay in the ledger, and are no longer replayed."""
    db.query("update calls set key = '' where suite_id = %(id)s and role = 'grow'", id=suite_id)


def keep_search(db: Database, search_id: str, suite_id: str, content: Record) -> None:
    _keep(db, "searches", search_id, suite_id, content)


def searches(db: Database, suite_id: str) -> list[Json]:
    return _newest_first(db, "searches", suite_id)


def search_spend(db: Database, search_id: str) -> list[SearchSpend]:
    return db.records(
        SearchSpend,
        f"""select run_id,
                   (select count(outcome) from trials where run_id = calls.run_id) as trials,
                   count(*) as calls, {total("cost_usd")} as cost_usd,
                   coalesce(sum(coalesce(cost_usd, assumed_usd)), 0) as known_cost_usd
            from calls where not reused and (
                run_id = any(array(select id from runs where job_id = %(id)s))
                or run_id is null and job_id = %(id)s
            ) group by run_id""",
        id=search_id,
    )


def has_run(db: Database, run_id: str) -> bool:
    return bool(db.query("select from runs where id = %(id)s", id=run_id))


def hold_against(db: Database, run_id: str, baseline_id: str) -> None:
    db.update("runs", run_id, baseline_id=baseline_id)


def _keep(db: Database, table: str, name: str, suite_id: str, content: Record) -> None:
    db.query(
        f"""insert into {table} (id, suite_id, content) values (%(id)s, %(suite)s, %(content)s)
            on conflict (id) do update set content = excluded.content""",
        id=name,
        suite=suite_id,
        content=as_json(content),
    )


def _newest_first(db: Database, table: str, suite_id: str) -> list[Json]:
    statement = f"select content from {table} where suite_id = %(suite)s order by created_at desc"
    return [row["content"] for row in db.query(statement, suite=suite_id)]
