"""Cases as rows of text that a person can type or change. A cell left alone changes nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.json_values import as_text
from sip_bench.core.records import Case, Expectation, Question
from sip_bench.prompts.templates import placeholder
from sip_bench.suites.assertions import read_checks, write_checks
from sip_bench.suites.case_columns import LABELS, ROLES
from sip_bench.suites.case_files import input_id, new_case
from sip_bench.suites.case_inputs import read_input, write_input
from sip_bench.suites.multiple_choice import options_in
from sip_bench.tables.documents import decoded
from sip_bench.tables.limits import LONGEST_ID
from sip_bench.tables.rows import cell_text

MOST_CASES = 2_000
FIELDS = ("input", "expected", "check", "rubric", "category", "cluster", "id")
Cells = dict[str, str]

_BLANK = Case(id="", text="", input={}, truth={})


def rows_of(cases: Sequence[Case]) -> list[Cells]:
    """Each further variable has a column too, named as a prompt would use it."""
    names = dict.fromkeys(
        name
        for case in cases
        for name, value in case.input.get("variables", {}).items()
        if value not in ("", case.input.get("input")) and ROLES.role_of(name) not in LABELS
    )
    headers = [*FIELDS, *map(placeholder, names)]
    return [{header: cells.get(header, "") for header in headers} for cells in map(_cells, cases)]


def cases_of(rows: Sequence[Mapping[str, str]], originals: Sequence[Case] = ()) -> list[Case]:
    """A row continues the original whose id it has. Empty rows are passed over."""
    by_id = {case.id: case for case in originals}
    cases: dict[str, Case] = {}
    for number, row in enumerate(rows, 1):
        if not any(text.strip() for text in row.values()):
            continue
        try:
            case = _edited(by_id.get(row["id"].strip(), _BLANK), row)
            if case.id in cases:
                raise InputError("repeats an earlier row's id or input. Give it an id of its own.")
        except InputError as error:
            raise InputError(f"Row {number} {error}") from None
        cases[case.id] = case
    return list(cases.values())


def _cells(case: Case) -> Cells:
    question, truth = case.question, case.expectation
    expected = as_text(truth.expected) if truth.expected[1:] else "".join(truth.expected)
    return {
        "input": write_input(question),
        "expected": expected,
        "check": write_checks(truth.checks),
        "rubric": truth.rubric or "",
        "category": case.category or "",
        "cluster": case.cluster or "",
        "id": case.id,
    } | {placeholder(name): cell_text(value) for name, value in question.variables.items()}


def _edited(case: Case, row: Mapping[str, str]) -> Case:
    before = _cells(case)
    changed = {header: text for header, text in row.items() if text != before.get(header, "")}
    old = case.question
    question = _question(old, changed)
    if not (question.input.strip() or question.messages or any(question.variables.values())):
        raise InputError("has no input. Type one, or delete the row.")
    own_id = row["id"].strip()
    if len(own_id) > LONGEST_ID:
        raise InputError(f"has an id of over {LONGEST_ID} characters. Shorten it.")
    # An id that came from the input follows it: another question must not pair with the old one.
    follows_input = not own_id or (
        own_id.partition("-")[0] == input_id(old) and input_id(old) != input_id(question)
    )
    return new_case(
        question,
        _truth(case.expectation, changed),
        id=None if follows_input else own_id,
        text=case.text if question == old else None,
        category=row["category"].strip() or None,
        cluster=row["cluster"].strip() or None,
    )


def _question(old: Question, changed: Cells) -> Question:
    question, variables = old, dict(old.variables)
    if "input" in changed:
        question, answer = read_input(changed["input"], turns=bool(old.turns))
        if answer is not None:
            raise InputError("has a chat that ends with the assistant. Move that to `expected`.")
        copies = [name for name, value in variables.items() if value and value == old.input]
        variables |= dict.fromkeys(copies or {"input"} - variables.keys(), question.input)
    for name in variables:
        if (role := ROLES.role_of(name)) in LABELS and role in changed:
            variables[name] = changed[role].strip()
    variables |= {header[2:-2]: text for header, text in changed.items() if header not in FIELDS}
    options = options_in(variables) if old.options else {}
    return question.model_copy(update={"variables": variables, "options": options})


def _truth(old: Expectation, changed: Cells) -> Expectation:
    update: dict[str, Any] = {}
    if "expected" in changed:
        cell = decoded(changed["expected"]) if len(old.expected) > 1 else changed["expected"]
        answers = map(cell_text, cell if isinstance(cell, list) else [cell])
        update["expected"] = [answer for answer in answers if answer.strip()]
    if "check" in changed:
        update["checks"] = read_checks(changed["check"])
    if "rubric" in changed:
        update["rubric"] = changed["rubric"].strip() or None
    return old.model_copy(update=update)
