"""Queries on runs."""

from collections.abc import Sequence

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Run, Status
from sip_bench.store.database import Database, as_json
from sip_bench.store.leases import ABANDONED, ATTENDED_RUN

_RUNS = f"select *, {ATTENDED_RUN} as attended from runs"


def add(db: Database, run: Run, case_ids: Sequence[str]) -> None:
    """Store a run with all of its trials, in the order in which they are to be worked."""
    with db.transaction():
        db.insert("runs", [run.model_dump()])
        db.query(
            """insert into trials (run_id, case_id, repeat, position)
               select %(run)s, case_id, repeat, position
               from unnest(%(cases)s::text[]) with ordinality as plan (case_id, position),
                    generate_series(0, %(repeats)s::integer - 1) as repeat
               order by position, repeat""",
            run=run.id,
            cases=list(case_ids),
            repeats=run.repeats,
        )


def find(db: Database, reference: str) -> Run:
    """By id or by the start of one."""
    rows = db.query(f"{_RUNS} where starts_with(id, %(start)s)", start=reference)
    if not rows or not reference:
        raise InputError(f'There is no run "{reference}". `sip-benchmark list` shows them all.')
    if len(rows) > 1:
        ids = ", ".join(row["id"] for row in rows)
        raise InputError(f'"{reference}" fits several runs. Give one of their ids: {ids}.')
    return _run(rows[0])


def newest_first(db: Database, suite_id: str | None = None) -> list[Run]:
    """Without the many small runs of a prompt search."""
    chosen = "" if suite_id is None else "and suite_id = %(suite)s"
    rows = db.query(
        f"{_RUNS} where not (try_out and search_id is not null) {chosen} order by number desc",
        suite=suite_id,
    )
    return [_run(row) for row in rows]


def tries(db: Database, run: Run) -> int:
    """How many candidates its baseline has had, or how often its suite's unseen cases were used."""
    if run.confirms:
        alike = "unseen and baseline_id is not null and number <= (select number from own)"
    else:
        alike = """confirms is null and outputs_from is null and not try_out and (
                       baseline_id = (select baseline_id from own)
                       or id in (select others.run_id from baseline_files as others
                                 join baseline_files as its using (content)
                                 where its.run_id = %(id)s)
                   )"""
    [row] = db.query(
        f"""with own as (select * from runs where id = %(id)s)
            select count(*) from runs where suite_id = %(suite)s and {alike}""",
        id=run.id,
        suite=run.suite_id,
    )
    return max(1, int(row["count"]))


def last_confirmation(db: Database, run_id: str) -> Run | None:
    """Its candidate's side."""
    rows = db.query(
        f"{_RUNS} where confirms = %(id)s and baseline_id is not null order by number desc limit 1",
        id=run_id,
    )
    return _run(rows[0]) if rows else None


def active(db: Database) -> list[Run]:
    rows = db.query(f"{_RUNS} where status in ('queued', 'running') order by number")
    return [_run(row) for row in rows if row["attended"]]


def _run(row: Json) -> Run:
    if Status(row["status"]).active and not row["attended"]:
        row |= {"status": Status.STOPPED, "stop_reason": ABANDONED}
    return Run(**row)


def reopen(db: Database, run: Run) -> None:
    """Queue it again, with what may have changed since it stopped."""
    changed = "notes, variant, metrics, environment_hash, rescored_id"
    db.query(
        f"""update runs set status = 'queued', queued_at = now(), stop_reason = null,
                   finished_at = null,
                   ({changed}) = (select {changed} from json_populate_record(null::runs, %(run)s))
            where id = %(id)s""",
        id=run.id,
        run=as_json(run),
    )


def start(db: Database, run_id: str) -> None:
    db.query(
        "update runs set status = 'running' where id = %(id)s and status = 'queued'", id=run_id
    )


def end(
    db: Database, run_id: str, to: Status, reason: str | None = None, *, early: bool = False
) -> bool:
    """The first ending stands, so a cancelled run is not marked complete a moment later."""
    ended = db.query(
        """update runs set status = %(to)s, stop_reason = %(reason)s, finished_at = now(),
                  stopped_early = stopped_early or %(early)s
           where id = %(id)s and status in ('queued', 'running') returning id""",
        id=run_id,
        to=to,
        reason=reason,
        early=early,
    )
    return bool(ended)


def settle_baseline(db: Database, run: Run, *, eligible: bool) -> None:
    """A run that started with no baseline becomes it, or takes the one that has come since."""
    with db.transaction():
        [suite] = db.query(
            "select baseline_id from suites where id = %(id)s for no key update", id=run.suite_id
        )
        if suite["baseline_id"] is None and eligible:
            db.query("update runs set became_baseline = true where id = %(id)s", id=run.id)
            db.query(
                "update suites set baseline_id = %(run)s where id = %(id)s",
                run=run.id,
                id=run.suite_id,
            )
        elif suite["baseline_id"] not in (run.id, run.outputs_from):
            db.query(
                """update runs set baseline_id = %(baseline)s
                   where id = %(id)s and baseline_id is null and not became_baseline""",
                baseline=suite["baseline_id"],
                id=run.id,
            )


def keep_baseline_file(db: Database, run_id: str, name: str, content: bytes) -> None:
    db.insert("baseline_files", [{"run_id": run_id, "name": name, "content": content}])


def baseline_file(db: Database, run_id: str) -> tuple[str, bytes] | None:
    """Its name and its content."""
    rows = db.query("select name, content from baseline_files where run_id = %(run)s", run=run_id)
    return (rows[0]["name"], rows[0]["content"]) if rows else None
