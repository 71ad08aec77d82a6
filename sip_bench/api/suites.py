"""Making, editing, reading and deleting suites."""

from collections.abc import Mapping, Sequence
from typing import Any

from sip_bench.api.workspace import DOMAINS
from sip_bench.core.money import total_cost
from sip_bench.core.records import CallRole, Case, CaseSummary, Json, Run, Safeguards, Suite
from sip_bench.core.text import count, one_line
from sip_bench.runs import safeguards
from sip_bench.runs.queue import Queue
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls, runs
from sip_bench.store import suites as stored
from sip_bench.suites import export as exports
from sip_bench.suites import versions as versioning
from sip_bench.suites.case_files import CaseFile, CaseOptions, cases_in, read_cases
from sip_bench.suites.export import Export
from sip_bench.suites.versions import Destination
from sip_bench.tables.files import File
from sip_bench.tables.rows import FileTable, Row


def find(ws: Workspace, reference: str) -> Suite:
    return stored.find(ws.db, reference)


def newest_first(ws: Workspace) -> list[Suite]:
    return stored.newest_first(ws.db)


def versions(ws: Workspace, suite_id: str) -> list[Suite]:
    return stored.versions(ws.db, suite_id)


def of_run(ws: Workspace, run: Run) -> Suite:
    return stored.of_run(ws.db, run)


def cases(ws: Workspace, suite: Suite, ids: Sequence[str] | None = None) -> list[Case]:
    return stored.cases(ws.db, suite, ids)


def case_summaries(ws: Workspace, suite: Suite) -> list[CaseSummary]:
    return stored.case_summaries(ws.db, suite)


def categories(ws: Workspace, suite: Suite) -> list[str]:
    return stored.categories(ws.db, suite)


def search(
    ws: Workspace, suite: Suite, words: str, *, skip: int, most: int, held_out: bool = False
) -> tuple[list[CaseSummary], int]:
    return stored.search(ws.db, suite, words, skip=skip, most=most, held_out=held_out)


def save(
    ws: Workspace,
    /,
    to: Destination,
    cases: Sequence[Case],
    call_keys: Sequence[str] = (),
    **facts: Any,
) -> Suite:
    return versioning.save(ws.db, to, cases, call_keys, **facts)


def export(ws: Workspace, suite: Suite) -> str:
    return exports.export_suite(ws.db, suite)


def read_file(
    file: File, columns: Mapping[str, str], options: CaseOptions | None = None
) -> Export | CaseFile:
    export = None if file.parquet else exports.read_export(file, DOMAINS)
    return export or read_cases(file, columns, options)


def save_file(ws: Workspace, to: Destination, read: Export | CaseFile) -> Suite:
    if isinstance(read, CaseFile):
        return save(ws, to, read.cases, notes=read.preview.remarks, prompts=read.prompts)
    facts: dict[str, Any] = read.model_dump(
        include={"kind", "recipe", "notes", "fetched_at", "prompts"}
    )
    return save(
        ws, to._replace(description=to.description or read.description), read.cases, **facts
    )


def named(ws: Workspace, name: str) -> Suite | None:
    return stored.named(ws.db, one_line(name))


def free_name(ws: Workspace, name: str) -> str:
    return stored.free_name(ws.db, one_line(name))


def safeguards_of(ws: Workspace, suite: Suite) -> Safeguards:
    return stored.safeguards(ws.db, suite.id)


def remove_safeguard(ws: Workspace, suite: Suite, name: str) -> None:
    safeguards.remove(ws.db, suite.id, [name])


def save_messages(ws: Workspace, name: str, messages: list[str]) -> Suite:
    """Each message is a case with no expected answer. A repeated one counts once."""
    rows = [Row(n, {"input": text}) for n, text in enumerate(messages, 1) if text.strip()]
    made = cases_in(FileTable(name, "message", ["input"], rows), {}).cases if rows else []
    return save(ws, Destination(free_name(ws, name)), made)


def setup_spend(ws: Workspace, suite: Suite) -> tuple[int, float | None]:
    """How many model calls made it, and their cost."""
    spends = [s for s in calls.spend(ws.db, suite_id=suite.id) if s.role is CallRole.SETUP]
    return sum(each.calls for each in spends), total_cost(each.cost_usd for each in spends)


def fields(ws: Workspace, suite: Suite) -> Json:
    shown = ws.domain(suite).fields
    return {
        "benchmark_id": suite.id,
        **suite.model_dump(include={"name", "kind", "version", "case_count", "notes"}),
        "cost_usd": setup_spend(ws, suite)[1],
        "cases": [{"id": c.id, **shown(c), "held_out": c.held_out} for c in cases(ws, suite)],
    }


def deletion_question(ws: Workspace, suite: Suite) -> str:
    held = stored.holdings(ws.db, suite.id).items()
    things = ", ".join(count(number, noun) for noun, number in held if number)
    return f'Delete the suite "{suite.name}", with its {things}? This cannot be undone.'


def delete(ws: Workspace, suite: Suite) -> None:
    its_runs = runs.newest_first(ws.db, suite.id)
    stored.delete(ws.db, suite.id)
    for run in its_runs:
        Queue(ws.db, run.id).clear()
