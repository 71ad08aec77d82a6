"""What a person is shown of the cases that were read, and what they should know of them."""

import re

from sip_bench.core.options import option
from sip_bench.core.records import Case, CaseSummary, Json
from sip_bench.core.records.questions import OPTION_COLUMN
from sip_bench.core.text import count
from sip_bench.judges.fitting import fitting_check
from sip_bench.judges.words import places
from sip_bench.prompts.templates import fold, placeholder
from sip_bench.suites import promptfoo
from sip_bench.suites.assertions import write_checks
from sip_bench.suites.case_columns import CaseColumns
from sip_bench.tables.rows import cell_text, listed

_CASES_SEARCHED = 200
_CHECK = re.compile(r"(?:not-)?i?(?:contains(?:-a\w+)?|equals|exact|regex|llm-rubric): ")


def cautions(cases: list[Case], headers: list[str], columns: CaseColumns) -> list[str]:
    notes = []
    others = _unsent(cases, columns)
    if columns.passages:
        notes.append(
            f"Sent with the question, unless a prompt has variables: {listed(columns.passages)}."
        )
    names = listed([*map(placeholder, others)])
    if not columns.has_input:
        user = ""
        if "goal" in map(fold, others):
            user = f" A simulated user ({option('user', 'MODEL')}) needs none."
        notes.append(f"No column is the input, so a run needs a prompt that uses {names}.{user}")
    elif others:
        notes.append(f"A model sees the other columns only if the run's prompt uses them: {names}.")
    if columns.withheld:
        notes.append(
            f"Kept for judges, and not shown to any target: {listed(columns.withheld)}. "
            f"If a target needs one, choose it among the columns it is given "
            f"({option('show', 'HEADER')})."
        )
    used = {*columns.variables, *columns.withheld, *columns.roles.values()}
    if unread := [h for h in headers if h not in used and not promptfoo.is_assertion(h)]:
        notes.append(f"Not read, and not shown to any target: {listed(unread)}.")
    return notes + _on_judging(cases, has_others=bool(others))


def giveaways(cases: list[Case], columns: CaseColumns) -> list[str]:
    """The columns beside a question, other than its passages, that hold most cases' answers."""
    if not columns.has_input:
        return []  # the columns are the question
    unsent = (header for header in _unsent(cases, columns) if header not in columns.shown)
    return [header for header in unsent if _holds_answers(header, cases)]


def _unsent(cases: list[Case], columns: CaseColumns) -> list[str]:
    """The columns that reach a model only through a prompt."""
    sent = {*columns.passages, columns.rest_of_input}
    if any("messages" in case.input for case in cases):
        sent.add(columns.history)
    if any("options" in case.input for case in cases):
        sent |= {header for header in columns.others if OPTION_COLUMN.fullmatch(header)}
    return [header for header in columns.others if header not in sent]


def _holds_answers(header: str, cases: list[Case]) -> bool:
    """Short answers, and those that the input holds too, prove nothing."""
    sample = cases[:_CASES_SEARCHED]
    holding, cells = 0, set()
    for case in sample:
        truth = case.expectation
        answers = [*truth.expected, *(c.value for c in truth.checks if c.value and not c.negated)]
        cell = cell_text(case.input.get("variables", {}).get(header)).casefold()
        asked = case.input.get("input", "").casefold()
        telling = (a for a in map(str.casefold, answers) if len(a) > 2 and a not in asked)
        holding += any(places(answer, cell) for answer in telling)
        cells.add(cell)
    # A cell that is the same for every case, such as a list of the labels, tells nothing.
    return 2 * holding > len(sample) and (len(cells) > 1 or len(sample) == 1)


def _on_judging(cases: list[Case], *, has_others: bool) -> list[str]:
    notes = []
    bare = [case.id for case in cases if not case.truth.keys() - {"withheld"}]
    if len(bare) == len(cases):
        note = "No case has an expected answer, so only a model or a function can judge them."
        if has_others:
            hint = option("column", "expected=HEADER")
            note += f" If a column holds the answers, choose it ({hint})."
        notes.append(note)
    elif bare:
        notes.append(f"Nothing is expected of {count(len(bare), 'case')}: {listed(bare, 5)}.")
    if both := [case.id for case in cases if {"checks", "rubric"} <= case.truth.keys()]:
        notes.append(
            f"Both checks and a rubric are given for {count(len(both), 'case')}: "
            f"{listed(both, 5)}. A run needs a model as its judge, which grades the answers "
            "that pass their checks."
        )
    if misplaced := [case.id for case in cases if _CHECK.match("".join(case.expectation.expected))]:
        notes.append(
            f"The expected answer looks like a check in {count(len(misplaced), 'case')}, but is "
            "taken as text. Checks belong in a column named check."
        )
    if (judge := fitting_check(cases[:_CASES_SEARCHED])) in ("choice", "math"):
        kind = "multiple choice" if judge == "choice" else "mathematics"
        hint = option("judge", judge)
        notes.append(f"These cases are {kind}, which the check {judge} scores ({hint}).")
    return notes


def case_row(case: CaseSummary) -> Json:
    """A case and its truth, as a person would read them in a table."""
    truth = case.expectation
    return {
        "Id": case.id,
        "Input": case.text,
        "Expected": " or ".join(truth.expected) or None,
        "Checks": write_checks(truth.checks) or None,
        "Rubric": truth.rubric,
        "Category": case.category,
        "Cluster": case.cluster,
        "Written by": truth.written_by,
    }
