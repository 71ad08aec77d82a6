"""What a run depends on that is not in the database: keys, addresses and a team's own code."""

import platform
import subprocess
from collections.abc import Iterable, Mapping

from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE, ToolEntry, unchanged
from sip_bench.core.records import Run, Variant
from sip_bench.core.records.targets import spells_out_code
from sip_bench.core.settings import Settings
from sip_bench.core.text import fingerprint
from sip_bench.llm.providers import Model, usable_model
from sip_bench.processes.code_hash import code_stamp, load_function
from sip_bench.runs.metrics import frozen
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.domain import Domain
from sip_bench.targets.external import entry_of


def git_commit(settings: Settings) -> str | None:
    """Of the project's folder, with `-dirty` after it if tracked files have changed."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        found = subprocess.run(
            command, cwd=settings.folder, capture_output=True, text=True, timeout=10, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return found.stdout.strip()


def environment_hash(ws: Workspace, run: Run) -> str:
    target, judges = ws.domain(run).target(run.variant), [metric.judge for metric in run.metrics]
    models = [*target.models(run.variant), *(judge.model for judge in judges if judge.model)]
    addresses = [Model.named(name, ws.settings).provider.base_url(ws.settings) for name in models]
    tools = [] if run.outputs_from else _tool_entries(run.variant, ws.settings)
    addresses += [load_function(entry, ws.settings) for entry in tools if not entry.callable]
    if not (target.external or tools or any(judge.external for judge in judges)):
        return fingerprint(addresses, None)
    # Only a clean commit says what the code is; otherwise it is known by where it lies.
    commit = git_commit(ws.settings)
    clean = commit and not commit.endswith("-dirty")
    return fingerprint(
        addresses, commit if clean else (commit, platform.node(), ws.settings.folder)
    )


def agent_stamp(ws: Workspace, run: Run) -> str | None:
    """Stand for the code of the run's agent, if it has one. None if that code cannot be seen."""
    settings = ws.side_of(run).settings
    return code_stamp(entry_of(run.variant, settings), settings) if run.variant.agent else ""


def _tool_entries(variant: Variant, settings: Settings) -> list[ToolEntry]:
    functions = ((name, handler.function) for name, handler in variant.tool_handlers.items())
    return [unchanged(settings.project.tools, name, known) for name, known in functions if known]


def check_target(ws: Workspace, run: Run) -> None:
    """That this process has the keys, and the entries, to answer with."""
    if run.outputs_from is None:
        target = ws.domain(run).target(run.variant)
        for name in target.models(run.variant):
            usable_model(ws.settings, name)
        if target.external:
            entry_of(run.variant, ws.settings)
        _tool_entries(run.variant, ws.settings)


def check_names(settings: Settings, domains: Mapping[str, Domain]) -> None:
    for domain in domains.values():
        taken = {
            "targets": [target.name for target in domain.targets],
            "judges": domain.judges.without_model,
        }
        for table, names in taken.items():
            for name in getattr(settings.project, table).keys() & names:
                raise InputError(
                    f'One of the built-in {table} is named "{name}". Rename yours in {FILE}.'
                )


def refuse_unnamed_code(names: Iterable[str | None]) -> None:
    """For the dashboard and for other workers, which run only what the project file names."""
    for name in names:
        if name and spells_out_code(name):
            raise InputError(
                f"A URL, function or command runs only from the command line, or by a name that "
                f"{FILE} gives it. Use `sip-benchmark run` or `resume`, or add it to that file."
            )


def code_of(run: Run) -> list[str | None]:
    return [None if run.outputs_from else run.variant.target, *(m.judge.name for m in run.metrics)]


def can_serve(ws: Workspace, run: Run) -> bool:
    """Whether this process would give the run's trials what its owner gives them."""
    try:
        refuse_unnamed_code(code_of(run))
        check_target(ws, run)
        alike = run.environment_hash == environment_hash(ws, run)
        return alike and run.metrics == frozen(ws, run.metrics)
    except InputError:
        return False
