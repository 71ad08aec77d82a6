"""Queries on suites, their versions and their cases."""

import itertools
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, CaseSummary, Json, Prompt, Run, Safeguards, Suite
from sip_bench.core.text import storable
from sip_bench.store import labels
from sip_bench.store.database import Database, as_json
from sip_bench.store.leases import LIVE_LEASES
from sip_bench.store.migrate import BRIEF_LOCKS

_VERSIONS = "select * from suites join suite_versions on suite_id = id"
_OF_VERSION = {"version", "case_count", "recipe", "notes", "fetched_at"}
_CASES = "from cases where suite_id = %(suite)s and version = %(version)s"
_SUMMARY = ", ".join(CaseSummary.model_fields)


def add(db: Database, suite: Suite, cases: Sequence[Case], call_keys: Sequence[str] = ()) -> Suite:
    """Store a new suite, or the next version of one, whole or not at all.

    It is given those of the setup calls that no suite has yet.
    """
    with db.transaction() as connection:
        if not db.query("select from suites where id = %(id)s for no key update", id=suite.id):
            db.insert("suites", [suite.model_dump(exclude=_OF_VERSION)])
        suite = suite.model_copy(update={"version": len(versions(db, suite.id)) + 1})
        db.insert(
            "suite_versions", [suite.model_dump(include=_OF_VERSION) | {"suite_id": suite.id}]
        )
        columns = "suite_id, version, position, id, text, category, cluster, held_out, input, truth"
        with connection.cursor().copy(f"copy cases ({columns}) from stdin") as copy:
            for position, case in enumerate(cases):
                labels = storable([case.id, case.text, case.category, case.cluster, case.held_out])
                content = as_json(case.input), as_json(case.truth)
                copy.write_row([suite.id, suite.version, position, *labels, *content])
        db.query(
            """update calls set suite_id = %(suite)s
               where key = any(%(keys)s) and suite_id is null and role = 'setup'""",
            suite=suite.id,
            keys=list(call_keys),
        )
    return suite


def describe(db: Database, suite_id: str, name: str, description: str) -> None:
    db.update("suites", suite_id, name=name, description=description)


def newest_first(db: Database) -> list[Suite]:
    """Each at its latest version."""
    latest = "version = (select max(version) from suite_versions where suite_id = id)"
    return db.records(Suite, f"{_VERSIONS} where {latest} order by created_at desc")


def named(db: Database, name: str) -> Suite | None:
    return next((suite for suite in newest_first(db) if suite.name == storable(name)), None)


def free_name(db: Database, name: str) -> str:
    """Return this name, with a number after it if a suite has it already."""
    taken = {suite.name for suite in newest_first(db)}
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


def lock_names(db: Database) -> None:
    """Keep others from making or renaming a suite until the transaction ends."""
    db.query(f"select pg_advisory_xact_lock({BRIEF_LOCKS}, 1)")


def versions(db: Database, suite_id: str) -> list[Suite]:
    """Oldest first."""
    return db.records(Suite, f"{_VERSIONS} where id = %(id)s order by version", id=suite_id)


def of_run(db: Database, run: Run) -> Suite:
    return versions(db, run.suite_id)[run.suite_version - 1]


def find(db: Database, reference: str) -> Suite:
    """By id, else by name, else by the start of an id."""
    suites, reference = newest_first(db), storable(reference)
    matches = (
        [suite for suite in suites if suite.id == reference]
        or [suite for suite in suites if suite.name == reference]
        or [suite for suite in suites if reference and suite.id.startswith(reference)]
    )
    if not matches:
        raise InputError(f'There is no suite "{reference}". `sip-benchmark list` shows them all.')
    if len(matches) > 1:
        ids = ", ".join(suite.id for suite in matches)
        raise InputError(f'"{reference}" fits several suites. Give one of their ids: {ids}.')
    return matches[0]


def cases(db: Database, suite: Suite, ids: Sequence[str] | None = None) -> list[Case]:
    chosen = "" if ids is None else "and id = any(%(ids)s)"
    statement = f"select * {_CASES} {chosen} order by position"
    return db.records(_case, statement, suite=suite.id, version=suite.version, ids=list(ids or ()))


def _case(text: str, input: Json, **fields: Any) -> Case:
    """A case's text is often its input and one of its variables too, and is held only once."""
    text = sys.intern(text)
    for values in (input, input.get("variables", {})):
        values |= {name: text for name, value in values.items() if value == text}
    return Case(text=text, input=input, **fields)


def case_summaries(db: Database, suite: Suite) -> list[CaseSummary]:
    statement = f"select {_SUMMARY} {_CASES} order by position"
    return db.records(_summary, statement, suite=suite.id, version=suite.version)


def _summary(id: str, text: str, **fields: Any) -> CaseSummary:
    """A run and its baseline share these texts, which saves memory and speeds up every pairing."""
    return CaseSummary(id=sys.intern(id), text=sys.intern(text), **fields)


def text_bytes(db: Database, run: Run) -> int:
    statement = f"select sum(octet_length(text)) as bytes {_CASES}"
    return int(db.query(statement, suite=run.suite_id, version=run.suite_version)[0]["bytes"])


def held_out_ids(db: Database, suite: Suite) -> set[str]:
    rows = db.query(f"select id {_CASES} and held_out", suite=suite.id, version=suite.version)
    return {row["id"] for row in rows}


def categories(db: Database, suite: Suite) -> list[str]:
    """Of the cases that are not held out."""
    rows = db.query(
        """select distinct category from cases where suite_id = %(id)s and version = %(version)s
           and category <> '' and not held_out order by category""",
        id=suite.id,
        version=suite.version,
    )
    return [row["category"] for row in rows]


def seen_texts(db: Database, texts: Sequence[str]) -> set[str]:
    """Return those of these cases' texts that an ordinary run of any suite has had."""
    rows = db.query(
        """select distinct text from cases
           where text in (select unnest(%(texts)s::text[])) and exists (
               select from runs join trials on run_id = runs.id
               where (runs.suite_id, suite_version, case_id) = (cases.suite_id, version, cases.id)
               and not unseen
           )""",
        texts=list(texts),
    )
    return {row["text"] for row in rows}


def search(
    db: Database, suite: Suite, words: str, *, skip: int, most: int, held_out: bool = False
) -> tuple[list[CaseSummary], int]:
    """A page of the cases that hold these words, and how many do in all."""
    rows = db.query(
        f"""select {_SUMMARY}, count(*) over () as matches {_CASES}
            and (%(held_out)s or not held_out)
            and strpos(lower(concat_ws(' ', id, text, category, cluster)), lower(%(words)s)) > 0
            order by position offset %(skip)s limit %(most)s""",
        suite=suite.id,
        version=suite.version,
        words=words,
        held_out=held_out,
        skip=skip,
        most=most,
    )
    return [CaseSummary(**row) for row in rows], rows[0]["matches"] if rows else 0


def set_baseline(db: Database, suite_id: str, run_id: str) -> None:
    db.query(
        """update suites set baseline_id = %(run)s, baseline_chosen_at = now()
           where id = %(id)s and baseline_id is distinct from %(run)s""",
        id=suite_id,
        run=run_id,
    )


def baseline_chosen_at(db: Database, suite_id: str) -> datetime:
    """When a person last chose its baseline. That is long ago if none ever has."""
    statement = "select baseline_chosen_at from suites where id = %(id)s"
    chosen: datetime = db.query(statement, id=suite_id)[0]["baseline_chosen_at"]
    return chosen


def texts(db: Database, run: Run, case_ids: Sequence[str]) -> list[str]:
    statement = f"select text {_CASES} and id in (select unnest(%(ids)s::text[]))"
    rows = db.query(statement, suite=run.suite_id, version=run.suite_version, ids=list(case_ids))
    return [row["text"] for row in rows]


def set_prompts(db: Database, suite_id: str, prompts: Mapping[str, Prompt]) -> None:
    db.update("suites", suite_id, prompts={n: prompt.model_dump() for n, prompt in prompts.items()})


def safeguards(db: Database, suite_id: str, *, lock: bool = True) -> Safeguards:
    """With the lock, nobody else can change them until the transaction ends."""
    statement = "select safeguards from suites where id = %(id)s"
    if lock:
        statement += " for no key update"
    return Safeguards(**db.query(statement, id=suite_id)[0]["safeguards"])


def set_safeguards(db: Database, suite_id: str, kept: Safeguards) -> None:
    db.update("suites", suite_id, safeguards=kept)


def holdings(db: Database, suite_id: str) -> dict[str, int]:
    """How many of each thing would be deleted with it."""
    [row] = db.query(
        """with its_runs as (select id from runs where suite_id = %(id)s),
                its_trials as (select id from trials where run_id in (table its_runs))
           select (select count(distinct id) from cases where suite_id = %(id)s) as "case",
                  (select count(*) from its_runs) as run,
                  (select count(*) from its_trials) as trial,
                  (select count(*) from calls
                   where suite_id = %(id)s or run_id in (table its_runs)) as "stored call",
                  (select count(*) from labels where input_hash in (
                       select input_hash from cases where suite_id = %(id)s
                       except select input_hash from cases where suite_id <> %(id)s
                   )) as label,
                  (select count(*) from votes join contests on contests.id = contest_id
                   where first_run_id in (table its_runs)) as vote""",
        id=suite_id,
    )
    return row


def delete(db: Database, suite_id: str) -> None:
    """Its cases, runs, trials, scores and calls go with it."""
    if db.query(
        f"""select from {LIVE_LEASES} as live join runs on runs.id = run_id
            where suite_id = %(id)s""",
        id=suite_id,
    ):
        raise InputError("A run of this suite is being worked on. Cancel it first.")
    with db.transaction():
        db.query("delete from suites where id = %(id)s", id=suite_id)
        labels.delete_orphans(db)
