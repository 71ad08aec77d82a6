"""Cases from a file. A target is given the input and the variables, and never the truth."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import Case, Expectation, Json, Prompt, Question
from sip_bench.core.text import count, fingerprint
from sip_bench.suites import case_layouts, promptfoo, promptfoo_files
from sip_bench.suites.assertions import read_checks
from sip_bench.suites.case_columns import LABELS, ROLES, CaseColumns, is_asked, sort_columns
from sip_bench.suites.case_inputs import after_history, read_input, readable, with_images
from sip_bench.suites.case_previews import case_row, cautions, giveaways
from sip_bench.suites.multiple_choice import MultipleChoice, read_choices
from sip_bench.suites.truth_columns import holds_questions
from sip_bench.tables.columns import name_key
from sip_bench.tables.documents import decoded
from sip_bench.tables.files import File
from sip_bench.tables.limits import LONGEST_ID
from sip_bench.tables.preview import SAMPLE_ROWS, Preview
from sip_bench.tables.reader import read_table
from sip_bench.tables.rows import FileTable, Layout, Row, cell_text, listed, quoted

EXPORT_FORMAT = "sip-bench-suite"


@dataclass(frozen=True)
class CaseOptions:
    show: Sequence[str] = ()
    """Columns that a target is given, though they look like truth."""
    withhold: Sequence[str] = ()
    """Columns that a target is not given."""
    skip_unsupported: bool = False
    """Go on without those features of promptfoo's that we lack."""


@dataclass(frozen=True)
class CaseFile:
    cases: list[Case]
    preview: Preview
    prompts: dict[str, Prompt] = field(default_factory=dict)
    """The prompts that come with the cases, for their suite."""


def read_cases(
    file: File, columns: Mapping[str, str] | None = None, options: CaseOptions | None = None
) -> CaseFile:
    """`columns` gives a header for a role, where the usual names do not find the right one."""
    chosen = columns or {}

    def fit(headers: Sequence[str]) -> int:
        hints = (promptfoo.is_assertion(h) or holds_questions(h) for h in headers)
        return ROLES.fit(headers, chosen) + any(hints)

    layout = Layout(fit, (), _flatten, case_layouts.missing_header)
    table = promptfoo_files.linked_tests(file, layout) or read_table(file, layout)
    return cases_in(promptfoo_files.with_linked_texts(table, file), chosen, options, file.folder)


def _flatten(record: Json, around: Json) -> Json:
    if around.get("format") == EXPORT_FORMAT:
        raise InputError(
            "This is an exported suite. Import it on the Suites page, or with `setup`."
        )
    if "providers" in around and not isinstance(around.get("tests"), list):
        raise InputError("This promptfoo configuration lists no tests. Give the file of its tests.")
    if isinstance(record.get("vars"), dict) or "assert" in record:
        return promptfoo.as_columns(record, around)
    return record


def cases_in(
    table: FileTable,
    chosen: Mapping[str, str],
    options: CaseOptions | None = None,
    folder: Path | None = None,
) -> CaseFile:
    """`folder` holds the images that the cases name."""
    options = options or CaseOptions()
    table = case_layouts.one_case_per_row(table, chosen)
    read, columns = _read(table, chosen, options, folder)
    # Only the cases show that a column, whatever its name, holds their answers.
    if telling := giveaways(read.cases, columns):
        options = replace(options, withhold=[*options.withhold, *telling])
        read, _ = _read(table, chosen, options, folder)
    return read


def _read(
    table: FileTable, chosen: Mapping[str, str], options: CaseOptions, folder: Path | None
) -> tuple[CaseFile, CaseColumns]:
    table, columns = sort_columns(table, chosen, options.show, options.withhold)
    preview = Preview.of(table, columns.roles)
    preview.given, preview.withheld = columns.variables, columns.withheld
    with preview.attached_to_errors():
        _check_header(table, chosen)
        _check_input(table, chosen, columns)
        choices, notes = read_choices(table.rows, columns.variables, columns.roles["expected"])
        reader = _RowReader(columns, folder)
        cases = _distinct(table, preview, map(reader.case, table.rows, choices))
        preview.unsupported = list(reader.lacking)
        notes += promptfoo.lacking_notes(table, reader.lacking, skip=options.skip_unsupported)
        if not cases:
            raise InputError(
                f"{table.name} holds no cases: no row has an input. Its columns are "
                f"{listed(table.headers)}. Choose the input's column "
                f"({option('column', 'input=HEADER')})."
            )
    preview.notes += [*cautions(cases, table.headers, columns), *notes]
    preview.found = count(len(cases), "case")
    preview.sample = [*map(case_row, cases[:SAMPLE_ROWS])]
    return CaseFile(cases, preview), columns


def _check_header(table: FileTable, chosen: Mapping[str, str]) -> None:
    if chosen or ROLES.fit(table.headers, {}) or table.unit == "entry":
        return
    for header in table.headers:
        if re.fullmatch(r"[\d.,-]+|.*[?.!]|(\S+ ){4,}.*", header):
            raise InputError(
                f"{table.name} seems to have no header: it starts with {quoted(header)}. "
                "Add a first row that names the columns, such as input and expected. "
                f"If that is the header, choose the input's column "
                f"({option('column', 'input=HEADER')})."
            )


def _check_input(table: FileTable, chosen: Mapping[str, str], columns: CaseColumns) -> None:
    if not (columns.has_input or "input" in chosen) and (
        named := [*filter(is_asked, table.headers)]
    ):
        raise InputError(
            f"{table.name} holds no cases: its input column, {quoted(named[0])}, is "
            "empty in every row. Fill it in, or choose another "
            f"({option('column', 'input=HEADER')})."
        )


def _distinct(table: FileTable, preview: Preview, read: Iterator[Case | None]) -> list[Case]:
    """`read` gives each row's case in turn."""
    cases: dict[str, Case] = {}
    first_seen: dict[str, int] = {}
    contents: set[str] = set()
    namesakes: Counter[str] = Counter()
    for row in table.rows:
        try:
            case = next(read)
        except InputError as error:
            raise table.error(row, str(error)) from None
        if case is None:
            preview.leave_out(row, "no input")
            continue
        if not row.text(preview.columns["id"]).strip():
            truth = case.truth | {"withheld": None}
            content = fingerprint(case.id, truth, case.category, case.cluster)
            if content in contents:
                preview.leave_out(row, "a repeat of another row")
                continue
            contents.add(content)
            namesakes[case.id] += 1
            if (nth := namesakes[case.id]) > 1:
                case = case.model_copy(update={"id": f"{case.id}-{nth}"})
        if case.id in cases:
            raise table.error(
                row,
                f"repeats the id {quoted(case.id)} of {table.unit} {first_seen[case.id]}. "
                "Give each case an id of its own.",
            )
        cases[case.id], first_seen[case.id] = case, row.number
    return list(cases.values())


@dataclass(frozen=True)
class _RowReader:
    columns: CaseColumns
    folder: Path | None
    lacking: dict[str, list[int]] = field(default_factory=dict)
    """The rows that use each feature of promptfoo's that we lack."""

    def case(self, row: Row, choice: MultipleChoice | None) -> Case | None:
        """An error's message goes on from the row's place, as in "Line 3 of cases.csv …"."""
        columns, roles, cells = self.columns, self.columns.roles, row.cells
        source = roles["turns"] if row.text(roles["turns"]) else roles["input"]
        cell = cells.get(source) if source else None
        question, answer = read_input(cell, turns=source == roles["turns"], folder=self.folder)
        values = {n: "" if cells[n] is None else cells[n] for n in columns.variables if n in cells}
        if source:
            values[source] = question.input
        if columns.rest_of_input and question.input and not (question.messages or question.turns):
            both = (question.input, row.text(columns.rest_of_input))
            question = Question(input="\n\n".join(text for text in both if text.strip()))
        if columns.history:
            question = after_history(cells.get(columns.history), question, self.folder)
        if source or roles["turns"]:
            if not (question.input.strip() or question.messages):
                return None
        elif not any(cell_text(v) for name, v in values.items() if name not in roles.values()):
            return None
        question = with_images(question, values.values())
        options = choice.options if choice else {}
        passages = [name for name in columns.passages if row.text(name).strip()]
        parts = {"variables": values, "options": options, "passages": passages}
        question = question.model_copy(update=parts)
        truth = self._truth(row, question, answer)
        if choice and choice.expected:
            truth = truth.model_copy(update={"expected": choice.expected})
        if len(row.label(roles["id"])) > LONGEST_ID:
            raise InputError(
                f"has an id of over {LONGEST_ID} characters. Choose another id column."
            )
        labels = {role: row.label(roles[role]) or None for role in LABELS}
        return new_case(question, truth, **labels)

    def _truth(self, row: Row, question: Question, answer: str | None) -> Expectation:
        roles = self.columns.roles
        checks = read_checks(row.text(roles["check"]))
        rubrics = [row.text(roles["rubric"])]
        if self.columns.from_promptfoo:
            asserted = promptfoo.expectations(row.cells)
            checks, rubrics = checks + asserted.checks, rubrics + asserted.rubrics
            for feature in dict.fromkeys(asserted.lacking):
                self.lacking.setdefault(feature, []).append(row.number)

        header = roles["expected"]
        cell = row.cells.get(header) if header else None
        expected = [cell_text(cell) or answer or ""]
        is_texts = isinstance(cell, list) and all(isinstance(item, str) for item in cell)
        if (spellings := case_layouts.spellings(decoded(cell), header or "")) is not None:
            expected = spellings
        elif isinstance(cell, list) and is_texts and all(c.name != "json" for c in checks):
            expected = cell
            # MT-Bench gives a reference for each turn, which are not alternatives to one another.
            is_reference = name_key(header or "").startswith("reference")
            if is_reference and len(cell) == len(question.turns) > 1:
                expected = cell[-1:]
                earlier = enumerate(cell[:-1], 1)
                rubrics += [f"A right answer to turn {n}: {text}" for n, text in earlier if text]
        return Expectation(
            expected=[text for text in expected if text.strip()],
            checks=checks,
            rubric="\n".join(filter(None, rubrics)) or None,
            withheld={name: row.cells[name] for name in self.columns.withheld if row.text(name)},
        )


def new_case(question: Question, truth: Expectation, **fields: Any) -> Case:
    """Unless `fields` say otherwise, its id and its text come from the question."""
    fields["id"] = fields.get("id") or input_id(question)
    fields["text"] = fields.get("text") or readable(question)
    asked, known = (part.model_dump(exclude_defaults=True) for part in (question, truth))
    return Case(input=asked, truth=known, **fields)


def input_id(question: Question) -> str:
    """The same however the headers are spelled, and whatever the case's truth and labels."""
    context = {
        name_key(name): cell_text(value)
        for name, value in question.variables.items()
        if value not in ("", question.input) and ROLES.role_of(name) not in LABELS
    }
    messages = [message.model_dump() for message in question.messages]
    return fingerprint(question.input, messages, question.turns, context)[:12]
