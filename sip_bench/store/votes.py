"""Queries on people's votes and a judge's rulings."""

from collections.abc import Sequence

from sip_bench.core.records.votes import Match, Ruling, Vote
from sip_bench.store.database import Database, as_json

# With no contest given, those of all side-by-sides: their contenders are models, and so add up.
_CHOSEN = """contest_id in (
    select id from contests
    where id = %(contest)s or %(contest)s::text is null and side_by_side_id is not null
)"""


def add_contest(db: Database, contest_id: str, first_run_id: str, second_run_id: str) -> None:
    db.query(
        """insert into contests (id, first_run_id, second_run_id)
           values (%(id)s, %(first)s, %(second)s) on conflict do nothing""",
        id=contest_id,
        first=first_run_id,
        second=second_run_id,
    )


def salt(db: Database, contest_id: str) -> str:
    [row] = db.query("select salt::text from contests where id = %(id)s", id=contest_id)
    return str(row["salt"])


def add(db: Database, new: Sequence[Vote]) -> None:
    """A person's first vote on a pair stands, so a double click counts once."""
    columns = ", ".join(Vote.model_fields)
    db.query(
        f"""insert into votes ({columns})
            select {columns} from json_populate_recordset(null::votes, %(votes)s)
            where contest_id in (select id from contests) on conflict do nothing""",
        votes=as_json([vote.model_dump() for vote in new]),
    )


def undo(db: Database, contest_id: str, voter: str) -> None:
    """Take back what this person did last, which is several votes if they chose a best answer."""
    db.query(
        """delete from votes where (contest_id, voter, created_at) = (
               select contest_id, voter, created_at from votes
               where contest_id = %(contest)s and voter = %(voter)s order by id desc limit 1
           )""",
        contest=contest_id,
        voter=voter,
    )


def rename_voter(db: Database, old: str, new: str) -> None:
    """Where both have voted on a pair, the vote under the new name stands."""
    if old == new:
        return
    with db.transaction():
        db.query(
            """delete from votes where voter = %(old)s and (contest_id, case_id, first, second) in (
                   select contest_id, case_id, first, second from votes where voter = %(new)s
               )""",
            old=old,
            new=new,
        )
        db.query("update votes set voter = %(new)s where voter = %(old)s", old=old, new=new)


def count_by(db: Database, voter: str) -> int:
    [row] = db.query("select count(*) from votes where voter = %(voter)s", voter=voter)
    return int(row["count"])


def of_contest(db: Database, contest_id: str | None) -> list[Vote]:
    rows = db.query(f"select * from votes where {_CHOSEN} order by id", contest=contest_id)
    return [Vote(**row) for row in rows]


def replace_ruling(db: Database, match: Match, judge: str, ruling: Ruling | None) -> None:
    """With no new one the old one still goes: it may come from another prompt."""
    with db.transaction():
        db.query(
            """delete from rulings where (contest_id, case_id, first, second, judge)
               = (%(contest_id)s, %(case_id)s, %(first)s, %(second)s, %(judge)s)""",
            **dict(match),
            judge=judge,
        )
        db.insert("rulings", [dict(ruling)] if ruling else [])


def rulings(db: Database, contest_id: str | None) -> list[Ruling]:
    rows = db.query(
        f"select * from rulings where {_CHOSEN} order by judge, contest_id, case_id, first, second",
        contest=contest_id,
    )
    return [Ruling(**row) for row in rows]


def judging_cost(db: Database, contest_id: str | None, judge: str) -> float | None:
    """A total with an unknown part is unknown."""
    [row] = db.query(
        f"""select case when count(cost_usd) = count(*) then sum(cost_usd) end as cost from calls
            where {_CHOSEN} and role = 'pairwise_judge' and model = %(judge)s""",
        contest=contest_id,
        judge=judge,
    )
    return None if row["cost"] is None else float(row["cost"])
