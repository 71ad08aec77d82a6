"""Queries on runs."""

from collections.abc import Sequence

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import Json, Run, Status
from sip_bench.store.database import Database, as_json
from sip_bench.store.leases import ABANDONED, ATTENDED_RUN

_RUNS = f"select *, {ATTENDED_RUN} as attended from runs"
_DECIDES = "experiment_id is not null"
"""It leaves out the many small runs of a prompt search."""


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


def find(db: Database, reference: str, suite_id: str | None = None) -> Run:
    """Find a run by its id or the start of it, by its label, or as `latest`."""
    for condition in (
        "id = %(text)s",
        f"%(text)s = 'latest' and {_DECIDES} and (confirms is null or baseline_id is not null)",
        f"label = %(text)s and {_DECIDES}",
        "starts_with(id, %(text)s) and %(text)s <> ''",
    ):
        rows = db.query(
            f"""{_RUNS} where {condition} and suite_id = coalesce(%(suite)s, suite_id)
                order by number desc""",
            text=reference,
            suite=suite_id,
        )
        if not rows:
            continue
        if condition.startswith("label") and len({row["suite_id"] for row in rows}) > 1:
            raise InputError(f'Several suites have a run "{reference}". Add {option("suite")}.')
        if condition.startswith("starts_with") and len(rows) > 1:
            ids = ", ".join(row["id"] for row in rows)
            raise InputError(f'"{reference}" fits several runs. Give one of their ids: {ids}.')
        return _run(rows[0])
    raise InputError(f'There is no run "{reference}". `sip-benchmark list` shows them all.')


def of_experiment(db: Database, experiment_id: str | None) -> list[Run]:
    """A baseline comes first, and the rest in the order in which they were planned."""
    rows = db.query(
        f"{_RUNS} where experiment_id = %(id)s order by replaces is null, number", id=experiment_id
    )
    return [_run(row) for row in rows]


def newest_first(db: Database, suite_id: str | None = None) -> list[Run]:
    chosen = f"{_DECIDES} and suite_id = coalesce(%(suite)s, suite_id)"
    rows = db.query(f"{_RUNS} where {chosen} order by number desc", suite=suite_id)
    return [_run(row) for row in rows]


def held_out_uses(db: Database, run: Run) -> int:
    """Count the confirmations on its suite's unseen cases, up to this one."""
    [row] = db.query(
        """select count(*) from runs where suite_id = %(suite)s and unseen
           and baseline_id is not null and number <= (select number from runs where id = %(id)s)""",
        id=run.id,
        suite=run.suite_id,
    )
    return max(1, int(row["count"]))


def confirmations(db: Database, suite_id: str) -> list[Run]:
    """Return the candidate's side of each of a suite's confirmations, oldest first."""
    rows = db.query(
        f"""{_RUNS} where suite_id = %(id)s and confirms is not null and baseline_id is not null
            order by number""",
        id=suite_id,
    )
    return [_run(row) for row in rows]


def keep_queued(db: Database, run_ids: Sequence[str]) -> None:
    """Show that runs which wait for their turn have not been abandoned."""
    statement = "update runs set queued_at = now() where id = any(%(ids)s) and status = 'queued'"
    db.query(statement, ids=list(run_ids))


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


def offer_baseline(db: Database, run: Run, *, replacing: bool) -> None:
    """Make a run the baseline if its suite has none or, if replacing, none that a person chose."""
    db.query(
        """with taken as (
               update suites set baseline_id = %(run)s where id = %(suite)s
               and (baseline_id is null or %(replacing)s and baseline_chosen_at = 'epoch')
               returning baseline_id
           ) update runs set became_baseline = true where id in (table taken)""",
        run=run.id,
        suite=run.suite_id,
        replacing=replacing,
    )


def replace_baseline(db: Database, run: Run) -> None:
    """Make a run its suite's baseline, if the one that it runs again still is."""
    db.query(
        """with taken as (
               update suites set baseline_id = %(run)s where baseline_id = %(old)s
               returning baseline_id
           ) update runs set became_baseline = true where id in (table taken)""",
        run=run.id,
        old=run.replaces,
    )


def hold_against(db: Database, run_ids: Sequence[str], baseline_id: str) -> None:
    db.query(
        "update runs set baseline_id = %(baseline)s, rescored_id = null where id = any(%(ids)s)",
        baseline=baseline_id,
        ids=list(run_ids),
    )


def take_suites_baseline(db: Database, run: Run) -> None:
    """A run that started with no baseline takes the one that has come since."""
    db.query(
        """update runs set baseline_id = suites.baseline_id from suites
           where runs.id = %(id)s and suites.id = suite_id and not became_baseline
           and suites.baseline_id not in (runs.id, coalesce(outputs_from, ''))""",
        id=run.id,
    )


def keep_baseline_file(db: Database, run_id: str, name: str, content: bytes) -> None:
    db.insert("baseline_files", [{"run_id": run_id, "name": name, "content": content}])


def baseline_file(db: Database, run_id: str) -> tuple[str, bytes] | None:
    """Its name and its content."""
    rows = db.query("select name, content from baseline_files where run_id = %(run)s", run=run_id)
    return (rows[0]["name"], rows[0]["content"]) if rows else None
