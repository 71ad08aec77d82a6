"""Reading runs that have ended: reports, comparisons, and their wording."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from sip_bench.api.runs import file_named
from sip_bench.api.workspace import DOMAINS, opened
from sip_bench.core.errors import InputError
from sip_bench.core.records import Run, Scale
from sip_bench.experiments.outcome import run_report
from sip_bench.reports.report import Report
from sip_bench.runs.baselines import check_allowances
from sip_bench.runs.guards import held_to
from sip_bench.runs.options import RunOptions
from sip_bench.runs.result_files import only_one, read_all
from sip_bench.runs.results import load_results, open_results
from sip_bench.runs.results import revision as stored_revision
from sip_bench.runs.tries import held_against
from sip_bench.runs.workspace import Workspace
from sip_bench.store import runs
from sip_bench.verdicts import gates
from sip_bench.verdicts.comparison import THRESHOLD, Comparison, compare_all
from sip_bench.verdicts.results import Results


def results(ws: Workspace, run: Run, beside: Results | None = None) -> Results:
    """Its answers are read when they are needed, so the workspace has to stay open."""
    return open_results(ws.db, run, beside)


def revision(ws: Workspace, run: Run) -> str:
    return stored_revision(ws.db, run)


def report(ws: Workspace, run_id: str, threshold: float = THRESHOLD) -> Report:
    return run_report(ws, runs.find(ws.db, run_id), threshold)


def comparing(comparison: Comparison) -> Report:
    return Report(DOMAINS[comparison.candidate.suite.kind], comparison.candidate, comparison)


def compare_references(
    references: Sequence[str],
    *,
    scale: Scale | None = None,
    threshold: float = THRESHOLD,
    gate: str | None = None,
    goal: str | None = None,
    margin: float | None = None,
    guards: Sequence[str] = (),
    musts: Sequence[str] = (),
    allow: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> list[Report]:
    """The first against each of the rest. The database is opened only if one of them is in it.

    Each is a run's id or a file. A file of several variants is given alone, or as FILE#NUMBER.
    """
    with ExitStack() as stack:
        ws, sides, stored = None, [], []
        for reference in references:
            path, _, column = reference.rpartition("#")
            if not (column.isdecimal() and path) or os.path.exists(reference):  # noqa: PTH110
                path, column = reference, ""
            if file := file_named(path, encoding):
                found = read_all(file, DOMAINS, scale, columns=columns)
                if column and not (found := found[int(column) - 1 : int(column)]):
                    raise InputError(f"{file.name} has no variant {column}.")
                sides += [only_one(file.name, found)] if references[1:] else found
            else:
                ws = ws or stack.enter_context(opened())
                stored.append(runs.find(ws.db, reference))
                sides.append(load_results(ws.db, held_against(ws, stored[-1], stored[0])))
    if len(sides) < 2:
        raise InputError("A comparison needs a baseline and at least one candidate. Give both.")
    before, *after = [held_to(side, guards, musts) for side in sides]
    if guards:
        check_allowances(before, before.run)
    asked = RunOptions(goal=goal, margin=margin, allow=allow)
    after = [_decided_by(asked, side) for side in after]
    compared = compare_all(before, after, threshold=threshold)
    for each in compared:
        gates.check_enough(gate, each.pairing.after, each.clusters)
    return list(map(comparing, compared))


def _decided_by(asked: RunOptions, side: Results) -> Results:
    """A run keeps its tries and its rivals. Its step in Holm's procedure was for its own goal."""
    own = side.rule
    changes = asked.rule(own).model_dump(include={"goal", "margin", "allow"})
    if (changes["goal"], changes["margin"]) != (own.goal, own.margin):
        changes["step"] = 1
    return replace(side, run=side.run.with_rule(**changes))
