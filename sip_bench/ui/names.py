"""What runs and suites are called on a page: never by their ids."""

from collections import Counter
from collections.abc import Iterable

from sip_bench.api import runs, suites
from sip_bench.core.text import one_line
from sip_bench.runs.workspace import Workspace
from sip_bench.ui.controls import as_controls


def of_runs(ws: Workspace) -> dict[str, str]:
    """Each run's name by its id, newest first."""
    return _numbered((run.id, run.suite_id, run.label) for run in runs.newest_first(ws))


def of_suites(ws: Workspace) -> dict[str, str]:
    return _numbered((suite.id, "", suite.name) for suite in suites.newest_first(ws))


def _numbered(newest_first: Iterable[tuple[str, str, str]]) -> dict[str, str]:
    """A name that an earlier one of its group has gets a number, which then stays."""
    seen: Counter[tuple[str, str]] = Counter()
    names = {}
    for key, group, given in reversed(list(newest_first)):
        name = one_line(given)
        seen[group, name] += 1
        names[key] = name if seen[group, name] == 1 else f"{name} (#{seen[group, name]})"
    return dict(reversed(names.items()))


def reworded(ws: Workspace, message: str) -> str:
    """Word a message for a page, which calls a run by its name."""
    message = as_controls(message)
    for run_id, name in of_runs(ws).items():
        message = message.replace(f" ({run_id})", "").replace(run_id, f"“{name}”")
    return message
